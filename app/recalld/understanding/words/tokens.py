"""Cuts a sentence into words and tags each with its class."""

import re
from dataclasses import dataclass
from functools import lru_cache

from recalld.domain.records import Span
from recalld.understanding.words import lexicon
from recalld.understanding.words.lexicon import FAMILIES, NUMBERS, TAGS, VERB_FORMS, term_of

OPEN = frozenset({"word", "name"})
AUXILIARY = frozenset({"be", "have", "do", "modal"})

_TOKEN = re.compile(
    r"""(?<!\w)"[^"]*+"|“[^“”]*+”|`[^`]*+`"""
    r"|(?i:\w++ ['’] ?(?:[mtsd]|ve|re|ll)|(?:do|does|did|is|ca|wo|have)n t|i (?:m|ve))\b(?!['’-])"
    r"|(?:[$€£¥₹#@/]|(?<!\w)[-+](?=\d))?\w++(?>(?:(?:[-.'’@/+&]|://|(?<=\d):(?=\d)|,(?=\d{3}\b))\w++)*)"
    r"(?:[%#]|\++|(?<=\b[A-FO])-(?![\w-])|(?<=\bAB)-)?"
    r"|(?<=s)['’](?= \w)|[,;:?()–—=&<>≤≥]|(?<=\s)-(?=\s)"
)
_LOOSE_APOSTROPHE = re.compile(r"[ ']+")
_CLITIC = re.compile(r"(.+?)(n't|'(?:m|re|ve|ll|d|s))")
_NUMBER = re.compile(r"[-+$€£¥₹]?\d[\d,.:/-]*+[a-z%]{0,4}(?:/\w+)?\+?")
_TAKES_IS = frozenset({"he", "she", "it", "that", "there", "here", "what", "who", "where", "how", "everything"})
_AUXILIARY_FORMS = {"was": "past", "were": "past", "had": "past", "did": "past", "been": "participle"}
_AUXILIARY_FORMS |= {"is": "s", "has": "s", "does": "s", "being": "ing", "having": "ing", "doing": "ing"}
_LONGEST_WORD = 200
_PHRASES = {phrase for phrase in (*TAGS, *lexicon.SYNONYMS, *lexicon.PHRASES, *FAMILIES) if " " in phrase}
_PHRASE_STARTS = {phrase.rsplit(" ", cut)[0] for phrase in _PHRASES for cut in range(1, phrase.count(" ") + 1)}

Entry = tuple[str, str, str, str, str, str, bool]


@dataclass(slots=True)
class Token:
    start: int
    end: int
    word: str
    """In lower case, contractions written out."""
    tag: str
    """A closed class of `lists/grammar.toml`, or word, name, number, genitive or punctuation."""
    verb: str
    """The base form, if the word can be a verb."""
    form: str
    """base, s, past, participle, ing or any; guessed from the ending for an unknown word."""
    term: str
    family: str
    capital: bool


def tokenize(text: str, span: Span) -> list[Token]:
    tokens: list[Token] = []
    shouted = text[span[0] : span[1]].isupper()
    for match in _TOKEN.finditer(text, *span):
        start, end = match.span()
        if match[0] == "No" and text[end : end + 2] == ". " and not text[end + 2 : end + 3].isdigit():
            continue
        opening = shouted or not tokens or tokens[-1].word == ":"
        for first, last, entry in _entries(match[0][:_LONGEST_WORD], opening):
            tokens.append(Token(start + first, start + last if last else end, *entry))
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if _is_adverb(before, token, after):
            token.tag = "adverb"
        elif token.tag == "genitive" and _is_has(tokens, after):
            token.word, token.tag, token.verb, token.form = "has", "have", "have", "s"
    return _with_phrases(tokens)


def _is_has(tokens: list[Token], after: Token) -> bool:
    """ "Mum's moved to Cork", but "Mum's painted vase is old"."""
    is_participle = after.word in ("been", "got") or (bool(after.verb) and after.form in ("past", "participle"))
    return is_participle and not any(each.form == "s" and each.tag in AUXILIARY for each in tokens[:40])


def _is_adverb(before: Token, token: Token, after: Token) -> bool:
    """An unlisted one, between a subject and its verb: "I easily forget"."""
    looks_it = token.tag == "word" and not token.verb and (token.word.endswith("ly") or token.word == "first")
    looks_it = looks_it or (token.word == "since" and before.tag == "have")
    return (
        looks_it and bool(after.verb) and before.tag in ("pronoun", "modal", "have") and token.word not in lexicon.TIMES
    )


def _with_phrases(tokens: list[Token]) -> list[Token]:
    joined, at = [], 0
    while at < len(tokens):
        token, length = tokens[at], 1
        if token.word in _PHRASE_STARTS and (found := _longest_phrase(tokens, at)):
            phrase, length = found
            token = Token(token.start, tokens[at + length - 1].end, *_entry(phrase, token.capital, True))
        joined.append(token)
        at += length
    return joined


def _longest_phrase(tokens: list[Token], at: int) -> tuple[str, int] | None:
    phrase, found = tokens[at].word, None
    for length, token in enumerate(tokens[at + 1 : at + 6], 2):
        phrase = f"{phrase} {token.word}"
        if phrase in _PHRASES:
            found = phrase, length
        if phrase not in _PHRASE_STARTS:
            break
    is_passive = found and found[0] == "used to" and at and tokens[at - 1].tag == "be"
    return None if is_passive else found


@lru_cache(maxsize=4096)
def _entries(written: str, opening: bool) -> tuple[tuple[int, int, Entry], ...]:
    """The words in one run of letters, with their offsets; an end of 0 is the end of the run."""
    word, capital = written.lower().replace("’", "'"), not written.islower() and written.lower() != written
    if written[0] in '"“`':
        inner = word.strip('"“”`.,!')
        return ((0, 0, (inner, "name", "", "", term_of(inner), "quotation", True)),)
    word = _LOOSE_APOSTROPHE.sub("'", word)
    if word in lexicon.SPELLINGS and (opening or not written.isupper()):
        return tuple((0, 0, _entry(part, False, True)) for part in lexicon.SPELLINGS[word].split())
    if word == "'":
        return ((0, 0, _entry("'s", False, True)),)
    if clitic := _CLITIC.fullmatch(word):
        host, ending = clitic.groups()
        full = "is" if ending == "'s" and host in _TAKES_IS else lexicon.CONTRACTIONS.get(ending, ending)
        return (0, len(host), _entry(host, capital, opening)), (len(host), 0, _entry(full, False, True))
    return ((0, 0, _entry(word, capital, opening)),)


def _entry(word: str, capital: bool, opening: bool) -> Entry:
    tag = _tag(word, capital, opening)
    if tag in AUXILIARY:
        return word, tag, word if tag == "modal" else tag, _AUXILIARY_FORMS.get(word, "base"), word, "", False
    if tag == "number":
        return word, tag, "", "", _number(word), "", False
    if tag not in OPEN:
        return (
            word,
            tag,
            {"like": "like", "using": "use"}.get(word, ""),
            "ing" if word == "using" else "base",
            word,
            "",
            False,
        )
    verb, form = ("", "") if tag == "name" else VERB_FORMS.get(word) or ("", _guessed_form(word))
    family = _family(word, capital and not (opening and verb))
    return word, tag, verb, form, term_of(word), family, capital


def _tag(word: str, capital: bool, opening: bool) -> str:
    if word == "'s":
        return "genitive"
    if word == "may" and capital and not opening:
        return "word"
    if word in NUMBERS or _NUMBER.fullmatch(word) or all(part in NUMBERS for part in word.split("-")):
        return "number"
    if (
        capital
        and not opening
        and word != "i"
        and word not in lexicon.TIMES
        and word not in ("the", "not", "never", "always", "must")
    ):
        return "name"
    return TAGS.get(word) or ("punctuation" if word in ",;:?()–—=-" else "word")


def _number(word: str) -> str:
    if word[0].isalpha():
        return str(sum(NUMBERS[part] for part in word.split("-")))
    return word.replace(",", "")


def _guessed_form(word: str) -> str:
    if len(word) > 4 and word.endswith(("ed", "ing")) and word not in lexicon.NOT_PROGRESSIVE:
        return "past" if word.endswith("ed") else "ing"
    return "s" if len(word) > 2 and word[-1] == "s" and word[-2] not in "sui" else ""


def _family(word: str, capital: bool) -> str:
    return (capital and FAMILIES.get(word.capitalize(), FAMILIES.get(word.upper()))) or FAMILIES.get(word, "")
