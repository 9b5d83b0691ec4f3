"""Tells from which earlier turns a captured fact took words."""

from collections.abc import Sequence

from recalld.domain.facts import Turn
from recalld.text.terms import terms
from recalld.understanding.capture import dated

_LABELS = frozenset(terms("asked"))
_MOST_OF_THEM = 0.6


def quoted_turns(turn: Turn, facts: Sequence[str]) -> list[list[int]]:
    """Return for each fact the positions in `turn.earlier` of the turns that gave it words."""
    if not (facts and turn.earlier):
        return [[] for _ in facts]
    own = {*terms(turn.text), *terms(dated(turn.text, turn)), *terms(turn.speaker or ""), *_LABELS}
    foreign = [set(terms(fact)) - own for fact in facts]
    earlier = [set(terms(each.text)) for each in turn.earlier] if any(foreign) else []
    return [_holders(words, earlier) for words in foreign]


def _holders(foreign: set[str], earlier: list[set[str]]) -> list[int]:
    """The latest turn with each word and, since a reply may only have echoed a title, any that has most of them."""
    found, left = [], set(foreign)
    for position, said in reversed(list(enumerate(earlier))):
        if said & left or len(said & foreign) >= max(2, _MOST_OF_THEM * len(foreign)):
            found.append(position)
            left -= said
    return found
