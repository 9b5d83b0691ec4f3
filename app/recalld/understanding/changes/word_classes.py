"""The words of a memory and their classes. They still tell something where its grammar was misread."""

from functools import lru_cache
from typing import NamedTuple

from recalld.understanding.statements.lexicon import BEINGS, CUES, POLES, RIVAL_FAMILIES, TIMES, UNITS, VERBS, term_of
from recalld.understanding.statements.tokens import OPEN, is_english, tokenize

_CLASSES = {
    "ending": VERBS["ending"] | VERBS["ceasing"],
    "reassigning": VERBS["reassigning"] | VERBS["exchanging"],
    "starting": frozenset({"start", "begin", "buy", "add", "try", "join"}),
}
_WORDS = (
    dict.fromkeys(("off", "out", "up", "down", "back", "over", "away", "up to", "down to", "back to"), "particle")
    | dict.fromkeys(("to", "over to", "into", "from"), "direction")
    | dict.fromkeys(("anymore", "any more", "any longer"), "ended")
    | {"new": "new", "still": "still"}
    | CUES
    | dict.fromkeys(("lately", "recently", "currently", "finally", "actually", "right now", "at the moment"), "recency")
)


class Wording(NamedTuple):
    terms: tuple[str, ...]
    """Of all words, in order."""
    content: frozenset[str]
    names: frozenset[str]
    """What may tell one thing from another: words with a capital, and numbers."""
    classes: dict[str, tuple[str, ...]]
    """By term. A family is written "family:drink"."""
    is_english: bool

    def classes_beyond(self, other: "Wording") -> set[str]:
        """Those of the words that the other lacks."""
        return {name for term, names in self.classes.items() if term not in other.classes for name in names}


@lru_cache(maxsize=256)
def wording_of(text: str) -> Wording:
    tokens = tokenize(text, (0, len(text)))
    content = (each.term for each in tokens if each.tag in OPEN and each.word not in TIMES and each.word not in UNITS)
    names = frozenset(each.term for each in tokens if each.capital or each.tag == "number")
    classes = {each.term: _classes(each.word, each.tag, each.verb, each.form, each.family) for each in tokens}
    return Wording(tuple(token.term for token in tokens), frozenset(content), names, classes, is_english(tokens))


@lru_cache(maxsize=1024)
def _classes(word: str, tag: str, verb: str, form: str, family: str) -> tuple[str, ...]:
    found = (
        tag in ("name", "number", "negation") and tag,
        term_of(word) in BEINGS and "being",
        term_of(word) in POLES and "pole",
        word in TIMES and "time",
        form in ("past", "participle") and "past",
        family and f"{'rival' if family in RIVAL_FAMILIES else 'family'}:{family}",
        _WORDS.get(word),
        *(name for name, verbs in _CLASSES.items() if verb in verbs),
    )
    return tuple(name for name in found if name)
