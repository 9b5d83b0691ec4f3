"""Secrets that are given in answer to a question: "What is your password?" "Hunter4!xyz"."""

import re

from recalld.text.secrets.labels import NAMES
from recalld.text.secrets.languages import ENGLISH, LANGUAGES, Language
from recalld.text.secrets.rule import mark
from recalld.text.secrets.values import Expected, Sort, redact_expected

OPEN_TURNS = 4
"""How many turns may pass before the answer comes, or is given again."""

_CLOSING_CHARACTERS = 300  # A turn that wants an answer ends with its question.
_SENTENCE = re.compile(r"(?:[^.!?\n。！？؟।]|\.(?=\w))+[?？؟]?")
_QUESTION_MARKS = ("?", "？", "؟")
_MARKUP = re.compile(r"\[redacted [a-z ]{1,20}\]|[*`]")
_SENT_CODE = (
    r"(?:\d|four|six|eight)[ -]digit code|code(?= (?:that )?(?:(?:we|i)(?:['’]ve)? )?(?:just )?(?:sent|texted))"
)
_NAMES = {**NAMES, "code": f"{NAMES['code']}|{_SENT_CODE}"}
_NAMED = {sort: re.compile(names, re.IGNORECASE) for sort, names in _NAMES.items()}
_HINTS = (
    *{name for each in LANGUAGES for name in (*each.password_names, *each.code_names)},
    *("code", "key", "secret", "token", "card"),
)
# After the name, any other word makes it part of another thing's name, as in "password manager".
_NAME_ENDS = (
    r"s?(?: ?(?:[^\w\s'’-]|$)| (?:please|so|and|or|here|below|again|now|first|that|which|we|i|you|in|with|be|is|was"
    r"|sent|texted|por|y|e|et|und|ein|bitte|en|in|door|i|и|s['’]il|{of})\b)"
)
_ONLY_THE_NAME = re.compile(
    r"\W*(?:(?:and|now|your|the|new|old|current|wi-?fi|account|y|e|et|und|tu|su|sua|votre|ihre?|deine?|je|uw|ваш) )*"
)
_PROMPT_ENDS = re.compile(r"(?:,? please\W*| ?[:：?？؟]\s*)", re.IGNORECASE)
_WHICH = re.compile(r"\b(?:what|which) (?:new )?$", re.IGNORECASE)
_IS_CHOSEN = re.compile(r" (?:do|did|would|should|will|shall) (?:you|i|we) (?:like|want|use|set|choose|pick|try)\b")
_NOT_ASKING = re.compile(
    r"(?:\b(?:never|not|cannot|nunca|no|não|jamais|ne|nie|niemals|non|nooit|не|لا)|n['’]t|不要|请勿|請勿"
    r"|\b(?:when|whenever|after|before|once|did|how (?:do|can|to))(?: you| i| we)?)(?: ever)? ?$",
    re.IGNORECASE,
)
_ABOUT_IT = re.compile(r"\b(?:an?|about|wrong|with|why|how|when|where|if|whether|of|way|to)\b(?! new)", re.IGNORECASE)
_AGAIN = re.compile(r"\b(?:again|once more|repeat|retry|re-?enter|re-?type)\b", re.IGNORECASE)


class _Asking:
    """How one language asks for what a sentence names."""

    def __init__(self, language: Language) -> None:
        self._is_english = language is ENGLISH
        edge, between = ("", r"[^,，]{0,8}") if language.joins_words else (r"(?<!\w)", r"(?:[ -][\w'’-]+){0,5}[ -]\w*")
        self._before = re.compile(rf"{edge}(?:{language.asks_before})(?P<between>{between})$", re.IGNORECASE)
        after = rf"(?:{language.asks_after})" if language.joins_words else rf" (?:\S+ )?(?:{language.asks_after})(?!\w)"
        self._after = re.compile(after, re.IGNORECASE)
        self._name_ends = re.compile(_NAME_ENDS.format(of=language.of), re.IGNORECASE)

    def asks(self, before: str, after: str) -> bool:
        if self._after.match(after):
            return True
        request = self._before.search(before)
        if not request or not self._name_ends.match(after) or _NOT_ASKING.search(before, 0, request.start()):
            return False
        return not (self._is_english and _ABOUT_IT.search(request["between"]))


_ASKINGS = tuple(map(_Asking, LANGUAGES))


class Dialogue:
    """Follows the turns of one chat, and redacts those that answer a question for a secret."""

    def __init__(self) -> None:
        self._asked: list[Sort] = []
        self._turns_since = 0
        self._given: dict[str, str] = {}

    @property
    def is_waiting(self) -> bool:
        """Whether the turns so far bear on the next one."""
        return bool(self._asked or self._given)

    def redact(self, text: str) -> tuple[str, list[str]]:
        """Take the next turn. Return it with a mark in place of each secret, and the kind of each."""
        kinds = []
        given, self._given = self._given, {}
        for value, kind in given.items():  # A reply often reads the answer back.
            text, count = re.subn(rf"(?a)(?<!\w){re.escape(value)}(?!\w)", mark(kind), text)
            kinds += [kind] * count
        for sort in self._asked:
            expected = Expected(sort, certain=not self._turns_since)
            text, values = redact_expected(text, expected)
            kinds += [expected.kind] * len(values)
            self._given |= {value: expected.kind for value in values if not value.isalpha()}
        self.follow(text)
        return text, kinds

    def follow(self, text: str) -> None:
        """Take the next turn, which needs no redaction."""
        closing = text[-_CLOSING_CHARACTERS:]
        self._turns_since += bool(text.strip())
        if asked := _asked_for(closing):
            self._asked, self._turns_since = asked, 0
        elif self._turns_since >= OPEN_TURNS or (self._turns_since > 1 and _asks_something_else(closing)):
            self._asked = []


def _asks_something_else(text: str) -> bool:
    return any(each in text for each in _QUESTION_MARKS) and not _AGAIN.search(text)


def _asked_for(text: str) -> list[Sort]:
    lowered = text.lower()
    if not any(hint in lowered for hint in _HINTS):
        return []
    asked: list[Sort] = []
    is_last_question = True
    for sentence in reversed(_SENTENCE.findall(_MARKUP.sub("", text))):
        is_question = sentence.endswith(_QUESTION_MARKS)
        # "Enter your password" before another question is a step in some instructions.
        if is_question or is_last_question:
            asked += (sort for sort, name in _NAMED.items() if any(map(_is_asked, name.finditer(sentence))))
        is_last_question = is_last_question and not is_question
    return list(dict.fromkeys(asked))


def _is_asked(name: re.Match[str]) -> bool:
    before, after = name.string[max(name.start() - 100, 0) : name.start()], name.string[name.end() :]
    if _ONLY_THE_NAME.fullmatch(before.lower()) and _PROMPT_ENDS.fullmatch(after):
        return True
    if _WHICH.search(before) and _IS_CHOSEN.match(after):
        return True
    return any(asking.asks(before, after) for asking in _ASKINGS)
