"""Whether two values can stand in each other's place."""

from collections.abc import Callable
from typing import Literal

from recalld.language.statements.lexicon import POLES, RIVAL_FAMILIES
from recalld.language.statements.phrases import Phrase

Similarity = Callable[[str, str], float]
"""The cosine of two short phrases."""
Likeness = Literal["opposed", "rival", "kindred", "alike", "unlike"]
"""Ends of one scale; of a family of which one has one; of another family; of one grammatical kind; none of these."""

_DESCRIBING = frozenset({"nationality", "religion", "occupation", "diet", "illness"})
_NEGATING = ("un", "in", "non-", "non", "dis", "im", "ir")


def likeness(one: Phrase, other: Phrase) -> Likeness:
    if _opposed(one.terms - other.terms, other.terms - one.terms):
        return "opposed"
    if one.family and one.family == other.family:
        return "rival" if one.family in RIVAL_FAMILIES else "kindred"
    families = {one.family, other.family} - {"", "quotation", "ordinal"}
    if families & _DESCRIBING or (
        len(families) == 2 and not families <= {"company", "bank", "car", "phone", "computer", "region", "school"}
    ):
        return "unlike"
    kinds = {one.kind, other.kind}
    return (
        "alike" if (len(kinds) == 1 and kinds <= {"name", "thing", "bare"}) or kinds == {"name", "bare"} else "unlike"
    )


def overlaps(one: Phrase, other: Phrase) -> bool:
    """One is the other, told in more detail."""
    return bool(one.terms and other.terms) and (one.terms <= other.terms or other.terms <= one.terms)


def closeness(one: Phrase, other: Phrase, similarity: Similarity) -> float:
    return similarity(*(" ".join(token.word for token in phrase.tokens[:8]) for phrase in (one, other)))


def _opposed(ones: frozenset[str], others: frozenset[str]) -> bool:
    if len(ones) > 2 or len(others) > 2:
        return False
    return any(_at_other_poles(one, other) for one in ones for other in others)


def _at_other_poles(one: str, other: str) -> bool:
    poles = POLES.get(other, {})
    if any(poles.get(scale, pole) != pole for scale, pole in POLES.get(one, {}).items()):
        return True
    return any(prefix + one == other or prefix + other == one for prefix in _NEGATING) and min(len(one), len(other)) > 3
