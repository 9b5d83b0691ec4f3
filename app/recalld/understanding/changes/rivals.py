"""Whether two values can stand in each other's place."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from recalld.understanding.statements import Statement
from recalld.understanding.statements.lexicon import POLES, RIVAL_FAMILIES
from recalld.understanding.statements.phrases import Phrase

Likeness = Literal["opposed", "rival", "kindred", "alike", "unlike"]
"""Ends of one scale; of a family of which one has one; of another family; of one grammatical kind; none of these."""

_DESCRIBING = frozenset({"nationality", "religion", "occupation", "diet", "illness"})
# A brand or a place can be the name of any of these.
_BRANDED = frozenset({"company", "bank", "car", "phone", "computer", "city", "region", "school"})
_NEGATING = ("un", "in", "non-", "non", "dis", "im", "ir")


class Difference(NamedTuple):
    old: Phrase
    new: Phrase
    likeness: Likeness

    @classmethod
    def of(cls, old: Phrase, new: Phrase) -> "Difference":
        return cls(old, new, likeness(old, new))

    @property
    def kinds(self) -> set[str]:
        return {self.old.kind, self.new.kind}

    @property
    def of_one_family(self) -> bool:
        return self.likeness in ("opposed", "rival", "kindred")

    @property
    def same_noun(self) -> bool:
        is_plain = all(token.word != "of" for token in self.new.tokens)
        return is_plain and self.old.head == self.new.head


def likeness(one: Phrase, other: Phrase) -> Likeness:
    ones, others = one.terms - other.terms, other.terms - one.terms
    if len(ones) <= 2 >= len(others) and are_opposed(ones, others):
        return "opposed"
    if one.family and one.family == other.family:
        return "rival" if one.family in RIVAL_FAMILIES else "kindred"
    families = {one.family, other.family} - {"", "quotation", "ordinal"}
    if families & _DESCRIBING or (len(families) == 2 and not families <= _BRANDED):
        return "unlike"
    return "alike" if {one.kind, other.kind} in ({"name"}, {"thing"}, {"bare"}, {"name", "bare"}) else "unlike"


def overlaps(one: Phrase, other: Phrase) -> bool:
    """One is the other, told in more detail."""
    return bool(one.terms and other.terms) and (one.terms <= other.terms or other.terms <= one.terms)


def terms_under(phrases: Iterable[Phrase], *roles: str) -> frozenset[str]:
    """The terms of the phrases with these roles or, given none, of all."""
    return frozenset().union(*(phrase.terms for phrase in phrases if not roles or phrase.role in roles))


def sole_difference(old: Statement, new: Statement) -> Difference | None:
    """The one place in which two statements differ, if there is just one."""
    ours, theirs = _unmatched(old, new), _unmatched(new, old)
    if len(theirs) != 1 or not ours or (len(ours) > 1 and not new.announced):
        return None
    if any(old.measures[name] != new.measures[name] for name in old.measures.keys() & new.measures.keys()):
        return None
    rival = next((each for each in ours if each.role == theirs[0].role), ours[0] if new.announced else None)
    return Difference.of(rival, theirs[0]) if rival else None


def _unmatched(one: Statement, other: Statement) -> list[Phrase]:
    return [each for each in one.phrases if each.terms and not any(overlaps(each, theirs) for theirs in other.phrases)]


def are_opposed(ones: frozenset[str], others: frozenset[str]) -> bool:
    return any(_at_other_poles(one, other) for one in ones for other in others)


def _at_other_poles(one: str, other: str) -> bool:
    poles = POLES.get(other, {})
    if any(poles.get(scale, pole) != pole for scale, pole in POLES.get(one, {}).items()):
        return True
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) > 3 and any(prefix + shorter == longer for prefix in _NEGATING)
