"""What an English question asks for: which sort of answer, and whether one thing or several."""

import re

from recalld.domain.question import Sort
from recalld.text.dates import has_time_expression
from recalld.text.terms import terms
from recalld.understanding.words.lexicon import VERB_FORMS

REQUESTING = frozenset(terms("please remind send show give tell get find pull look remember know hey thanks"))
"""Terms that ask for an answer and say nothing about it."""

_LONGEST = 300
_NEAR = r"(?:what|which)(?:'s| is| was)?(?: (?:the|my|our))?(?: [\w']+){0,2}?"
_SORTS: list[tuple[Sort, re.Pattern[str]]] = [
    ("time", re.compile(rf"\bwhen\b|\blong ago\b|\b{_NEAR} (?:day|date|month|year)\b|\b(?:what|which) time\b")),
    ("amount", re.compile(rf"\bhow (?:much|many|long|old|far|big|often)\b|\b{_NEAR} (?:number|price|cost|size)\b")),
    ("place", re.compile(rf"\bwhere\b|\b{_NEAR} (?:address|city|country|town|room)\b")),
    ("person", re.compile(r"\bwho(?:m|se)?\b")),
    ("reason", re.compile(r"\bwhy\b")),
    ("way", re.compile(r"\bhow (?:do|does|did|can|should|to)\b")),
]
_THING = re.compile(r"what (?:do|does|did|has|have|(?:is|was|are|were) \w+ \w+ing)\b")
_OF_THE_PAST = re.compile(r"\b(?:wh\w+|how)\b[^.?!]{0,40}\b(?:did|was|were)\b|^(?:did|was|were)\b")
_FOR_A_VALUE = re.compile(r"(?:wh(?:at|en|ere|ich|o|ose)|how (?:much|many|long|old|far|big))\b")
_NEGATION = re.compile(r"n't\b|\b(?:not|never|cannot)\b")
_PLURAL = r"\b(?!(?:does|news|series|always|yes)\b)(?:[a-z]{2,}[^\Wsui]s|children|people)\b(?!')"
_SEVERAL = re.compile(
    r"\b(?:all|every\w*|any\w*|some|each|both|else|list|summar\w+|overview|ideas?|suggest|recommend|how many)\b"
    r"|\b(?:tell me|know|remember|say|said) about\b|\b(?:what|which|who)(?: \w+)? (?:are|were)\b(?! we| you)"
    r"|\bwho (?:(?:do|did) (?:i|we)|(?!is|was)\w+ (?:on|in|at|for|with|to))\b"
    r"|\b(?:what|which|who|where)(?: \w+){0,2} (?:have|has) \w+ (?:ever )?(?:been|\w+ed|\w+en)\b"
    r"|\bwhat(?:'s| is) (?:on|in)\b|\b(?:what|which)(?: \w+)? (?:should|could|can|might)\b|\b(?:kind|sort|type)s? of\b"
    rf"|\b(?:what|which) (?:\w+ )?{_PLURAL} (?:do|does|did|have|has|am|is|can|will)\b"
)
_ONE = re.compile(
    r"\b(?:when|where|which|how (?:much|long|old|far))\b"
    r"|\b(?:what|who)(?:'s| (?:\w+ )?(?:is|was))\b(?! (?:he|she|it|i)\b)"
    r"|\b(?:what|who|why|how)\b.{0,60}\b(?:the|that)\b"
)
_REFERENCE = re.compile(
    r"(?:(?:please|can you|could you) )?(?:(?:remind|send|show|give|tell|get) me(?: of| about)? |"
    r"(?:find|open|pull up|look up|about|remember) )?(?:the|that|my|our) "
)
_SENTENCE = re.compile(r"\b(?:i|i'm|we|you|is|am|are|was|has|have)\b")
_YES_OR_NO = re.compile(r"(?:do|does|did|is|are|am|was|were|have|has|should|will)\b")
_HAS_PLACE = re.compile(
    r"\b(?:in|at|on|to|by|with|near|behind|under|inside|from|next to) (?!\d+\w* [A-Z][a-z]+$|\w+day)"
)
_HAS_NAME = re.compile(r"\b(?!(?:I|My|Our|The|We|An?)\b)[A-Z]")
_HAS_AMOUNT = re.compile(r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|half)\b")
_HAS_CLOCK = re.compile(r"\d[:.]\d\d|\d ?[ap]m\b|\b(?:at|on) (?:\d|noon|midnight)|\b\w+days?\b", re.IGNORECASE)


def sort_of(question: str) -> Sort | None:
    plain = _plain(question)
    return next((sort for sort, form in _SORTS if form.search(plain)), None)


def ask_for_the_same_sort(one: str, other: str) -> bool:
    """False only where they plainly differ: "What is her number?" may be "How do I call her?"."""
    sorts = {sort_of(one), sort_of(other)}
    if None not in sorts:
        return len(sorts) == 1
    wants_a_thing = any(sort_of(each) is None and _THING.match(_plain(each)) for each in (one, other))
    return not (wants_a_thing and sorts & {"time", "place", "person"})


def is_negated(question: str) -> bool:
    return bool(_NEGATION.search(_plain(question)))


def looks_back(question: str) -> bool:
    """ "Where did I work in May?" does. "I moved in May, plan my commute" does not."""
    return bool(_OF_THE_PAST.search(_plain(question)))


def asks_for_a_value(question: str) -> bool:
    """ "When does it leave?" does. "Does it leave at nine?" and "How do I get there?" do not."""
    return bool(_FOR_A_VALUE.match(_plain(question)))


def is_noun(word: str) -> bool:
    """False for a word that is known as a verb, unless it is the bare form, as "order" is."""
    return VERB_FORMS.get(word, ("", "base"))[1] == "base"


def seeks_one(question: str) -> bool:
    """ "When is the meeting?" and "meeting with Sam" do. "What do I like?" and "plan my dinner" do not."""
    plain = _plain(question)
    if _SEVERAL.search(plain) or _YES_OR_NO.match(plain):
        return False
    if _ONE.search(plain):
        return True
    if re.search(_PLURAL, plain):
        return False
    is_phrase = not _SENTENCE.search(plain) and not re.search(r"\b(?:what|who|how|my|me)\b", plain)
    return bool(_REFERENCE.match(plain)) or (is_phrase and 1 < len(plain.split()) < 7)


def may_answer(text: str, sort: Sort | None) -> bool:
    """Whether the text has anything of the sort that is asked for."""
    match sort:
        case "time":
            return has_time_expression(text) or bool(_HAS_CLOCK.search(text))
        case "amount":
            return bool(_HAS_AMOUNT.search(text))
        case "place":
            return bool(_HAS_PLACE.search(text))
        case "person":
            return bool(_HAS_NAME.search(text))
        case _:
            return True


def _plain(question: str) -> str:
    return question[-_LONGEST:].strip().lower().replace("’", "'")


_CUES = {
    "when": r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|date|day|time)\b|\bmany (?:day|week|month|year)s\b",
    "personal": r"\b(?:i|my|me|we|our)\b",
    "assistant": r"\b(?<!\bcan )(?<!could )(?<!would )(?<!will )(?<!thank )(?<!\bdo )(?<!\bare )your?\b",
    "past": r"\b(?:did|was|were|had|been|(?:have|has) (?:i|we|you|he|she|they)|said|told|so far|[a-z]{3,20}ed)\b",
}
_THE_USER = re.compile(
    r"\b(?:(?:the )?user['’]s|(does|did|is|was|has|can|should|would|will|about|for|to) the user(?!['’-]))\b",
    re.IGNORECASE,
)
_SAID_OF_ME = {"does": "do I", "is": "am I", "has": "have I", "about": "about me", "for": "for me", "to": "to me"}
_PATTERNS = {cue: re.compile(pattern) for cue, pattern in _CUES.items()}


def in_first_person(text: str) -> str:
    """An agent asks about "the user", who said "I"."""
    return _THE_USER.sub(lambda found: _SAID_OF_ME.get(found[1].lower(), f"{found[1]} I") if found[1] else "my", text)


def cues_in(lowered: str) -> frozenset[str]:
    return frozenset(cue for cue, pattern in _PATTERNS.items() if pattern.search(lowered))
