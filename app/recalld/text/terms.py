"""The terms by which a text is indexed and searched."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import Stemmer

_STOP_WORDS_TEXT = """
a about above after again against all also am an and any are aren't as at be because been before being below between
both but by can can't cannot could couldn't did didn't do does doesn't doing don't down during each few for from further
had hadn't has hasn't have haven't having he her here hers herself him himself his how i if in into is isn't it its
itself just me more most my myself no nor not of off on once only or other our ours ourselves out over own same she
should shouldn't so some such than that the their theirs them themselves then there these they this those through to too
under until up us very was wasn't we were weren't what when where which while who whom whose why will with won't would
wouldn't you your yours yourself yourselves
"""
STOP_WORDS = frozenset(_STOP_WORDS_TEXT.split())
LONGEST_TERM = 100
_CLOSING = ".!。！ \t\r\n"

# Thai, Lao, Burmese, Khmer, kana and Han put no spaces between words; Hangul joins its particles to them.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# `\w` leaves out combining marks, which are the accents of decomposed text and the vowels of Indic scripts.
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0xE00)) if unicodedata.category(mark).startswith("M"))
# Atomic groups, since a possessive repeat of a group matches wrongly before Python 3.11.5.
_PART = rf"[^\W_{_UNSPACED}](?>(?:[^\W_{_UNSPACED}]|[{_MARKS}\u00ad])*)"
_TOKEN = re.compile(
    rf"(?P<word>{_PART}(?>(?:(?:[-.'’@/]|_++|::){_PART})*)(?:(?:\+\+|#)(?![a-zA-Z]))?)"
    rf"|(?P<unspaced>[{_UNSPACED}]++)"
    r"|[\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff]"
)
_PARTS = re.compile(rf"{_PART}(?>(?:['’]{_PART})*)(?:\+\+|#)?")
_PLAIN_COMPOUND = re.compile(r"[^\d_.@:]*")
_CLITIC = re.compile(r"^(?:[cdjlmnst]|qu)'(?=\w{3})|'(?:s|m|d|ll|re|ve)$")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad]")
_STEMMERS = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi", "TAMIL": "tamil"}

Located = tuple[str, int, int]
"""A term, and the start and end of the text that it came from."""


def terms(text: str) -> list[str]:
    """Return the stems in order, without stop words. An identifier such as `node.js` gives itself and its parts."""
    return [term for term, _, _ in located_terms(text)]


def located_terms(text: str) -> Iterator[Located]:
    """Yield each term with its start and end in the text."""
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        if token.lastgroup == "unspaced":
            yield from _character_grams(token[0], start)
        elif token[0].isalnum() or token.lastgroup is None:
            if term := _stem(token[0][:LONGEST_TERM]):
                yield term, start, end
        else:
            yield from _compound(token[0], start)


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script that does not set its words apart."""
    return bool(_UNSPACED_CHARACTER.match(character))


def word_count(text: str) -> int:
    """Return about how many words a text has. In a script without spaces, two characters count as one."""
    spaced, unspaced = _UNSPACED_CHARACTER.subn(" ", text)
    return len(spaced.split()) + unspaced // 2


def _character_grams(run: str, start: int) -> Iterator[Located]:
    """Yield every pair of characters, and each Han character, since one alone can be a word."""
    for at, character in enumerate(run):
        if len(run) == 1 or "\u3400" <= character <= "\u9fff":
            yield _folded(character), start + at, start + at + 1
        if at + 1 < len(run):
            yield _folded(run[at : at + 2]), start + at, start + at + 2


def _compound(word: str, start: int) -> Iterator[Located]:
    if not _PLAIN_COMPOUND.fullmatch(word):
        yield _CLITIC.sub("", _folded(word[:LONGEST_TERM])), start, start + len(word)
    for part in _PARTS.finditer(word):
        if len(part[0]) == len(word) and not _PLAIN_COMPOUND.fullmatch(word):
            return
        if term := _stem(part[0][:LONGEST_TERM]):
            yield term, start + part.start(), start + part.end()


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """Return the word's stem, or an empty string for a stop word."""
    word = _CLITIC.sub("", _folded(word))
    if not word or word in STOP_WORDS:
        return ""
    language = _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0], "english")
    # A stemmer must not be shared between threads, and a new one is cheap. Russian endings need their accents.
    stem = Stemmer.Stemmer(language, 0).stemWord
    return str(stem(_unaccented(word)) if language == "english" else _unaccented(stem(word)))


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("’", "'")


def _unaccented(word: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word))


def word_starts(typed: str) -> Callable[[str], bool]:
    """Return a test of whether each typed word starts a word of a text, whatever their case and accents."""
    words = [token[0] for token in _TOKEN.finditer(_plain(typed))] or _plain(typed).split()
    # In a script without spaces, a word may start anywhere.
    start = rf"(?:(?<![^\W_{_UNSPACED}])|(?![^\W_{_UNSPACED}]))"
    patterns = [re.compile(start + re.escape(word)) for word in dict.fromkeys(words)]

    def matches(text: str) -> bool:
        plain = _plain(text)
        return all(word in plain for word in words) and all(pattern.search(plain) for pattern in patterns)

    return matches


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", _unaccented(_folded(text)))


def is_identical(one: str, other: str) -> bool:
    """Whether two texts are the same but for spacing and closing punctuation."""
    return one.rstrip(_CLOSING).split() == other.rstrip(_CLOSING).split()


_WORD = re.compile(r"[^\s.,;:!?'’\"¿？。]+")


def normal_form(question: str) -> str:
    """Return the question in lower case and without punctuation."""
    return " ".join(_WORD.findall(question.casefold())) or question


def mentioned(stems: Iterable[str], text: str) -> set[str]:
    """Return those of the stems that the text holds."""
    # Stemming the text would cost a tenth of a query for each result.
    folded = text.casefold()
    return {stem for stem in stems if stem.removesuffix("i") in folded}
