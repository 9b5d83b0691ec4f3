"""The common attributes of `words/frames.toml`, and the phrases of a predicate that give them."""

from collections.abc import Iterator
from dataclasses import dataclass

from recalld.understanding.statements.lexicon import RIVAL_FAMILIES, entries, load, term_of
from recalld.understanding.statements.phrases import Phrase

_SORTS = ("states", "changes", "endings", "hints")
_NEVER_A_NAME = RIVAL_FAMILIES - {"car", "bank"} | {"programming", "department", "school"}


@dataclass(frozen=True, slots=True)
class Frame:
    attribute: str
    single: bool
    personal: bool
    """A speaker's "we" speaks for the speaker."""
    verb: str
    takes: frozenset[str]

    def accepts(self, phrase: Phrase) -> bool:
        if phrase.kind == "quality" and self.single:
            return False
        if phrase.kind in ("when", "pointer", "clause"):
            return phrase.kind == "when" and self.attribute == "birthday"
        if not self.takes or phrase.family in self.takes:
            return phrase.kind != "measure" or bool(self.takes)
        if self.attribute == "address" and phrase.role == "to":
            return phrase.kind == "name" and phrase.tokens[0].tag == "number"
        if self.attribute == "salary":
            return phrase.kind == "measure" and phrase.tokens[0].dimension in ("money", "count")
        if self.attribute == "employer":
            return phrase.kind == "name" or (
                phrase.role == "at"
                and phrase.head not in ("home", "desk")
                and phrase.determiner != "my"
                and phrase.kind != "measure"
            )
        if phrase.kind == "bare" and len(phrase.tokens) > 2 and not phrase.listed:
            return False
        return phrase.kind in self.takes and not (self.attribute == "home" and phrase.family in _NEVER_A_NAME)


@dataclass(frozen=True, slots=True)
class FrameMatch:
    frame: Frame
    sort: str
    phrase: Phrase | None


_table = load("frames")
FRAMES = {
    name: Frame(
        name, "single" in row, "personal" in row, row.get("verb", "be"), frozenset(row.get("takes", "").split())
    )
    for name, row in _table.items()
}
BY_NOUN = {
    frozenset(map(term_of, noun.split())): FRAMES[name]
    for name, row in _table.items()
    for noun in entries(row.get("nouns", ""))
}


OPENINGS = {
    term_of(noun): "I " + entries(row["states"])[0].replace(":", " ")
    for row in _table.values()
    if "single" in row and "states" in row and row.get("takes") != "measure" and not row["states"].startswith("call")
    for noun in entries(f"{row.get('nouns', '')} {row.get('known_as', '')}")
}
"""For the term of a noun, how a speaker's statement of it begins: "I work at" for "employer"."""


def _by_word() -> dict[str, list[tuple[Frame, str]]]:
    found: dict[str, list[tuple[Frame, str]]] = {}
    for name, row in _table.items():
        for sort in _SORTS:
            for entry in entries(row.get(sort, "")):
                found.setdefault(entry, []).append((FRAMES[name], sort))
    return found


_BY_WORD = _by_word()


def matches(verb: str, phrases: list[Phrase]) -> list[FrameMatch]:
    """At most one for each attribute."""
    found: dict[str, FrameMatch] = {}
    for phrase in phrases:
        if match := next(_accepting(verb, phrase), None):
            found.setdefault(match.frame.attribute, match)
    if not found and not any(phrase.role == "" and phrase.terms for phrase in phrases):
        return [FrameMatch(frame, sort, None) for frame, sort in _BY_WORD.get(f"{verb}!", ())]
    is_for_another = any(phrase.role == "for" and phrase.terms for phrase in phrases)
    return [match for match in found.values() if not (match.sort == "hints" and is_for_another)]


def has_entry(word: str, role: str) -> bool:
    return f"{word}:{role}" in _BY_WORD


def is_taste(verb: str, role: str) -> bool:
    return any(frame.verb != "be" for frame, _ in _BY_WORD.get(f"{verb}:{role}", ()))


def _accepting(verb: str, phrase: Phrase) -> Iterator[FrameMatch]:
    for frame, sort in _BY_WORD.get(f"{verb}:{phrase.role}", ()):
        if frame.accepts(phrase):
            yield FrameMatch(frame, sort, phrase)


def words_for(attribute: str) -> list[str]:
    """The verbs and nouns by which it is stated."""
    row = _table.get(attribute, {})
    verbs = [entry.partition(":")[0] for entry in entries(f"{row.get('states', '')} {row.get('changes', '')}")]
    return (
        [word for word in verbs if word not in ("go", "use")]
        + entries(row.get("nouns", ""))[:2]
        + entries(row.get("known_as", ""))
    )
