"""Tells which words a captured fact took from outside its own place in a message, and from which turns."""

from collections.abc import Sequence

from recalld.domain.facts import Turn
from recalld.domain.records import Span
from recalld.text.terms import located_terms, terms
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


def borrowed_spans(fact: str, own: Sequence[str], source: str) -> list[Span]:
    """Return where a fact has words of `source` that are not among its `own`."""
    borrowed = set(terms(source)).difference(*map(terms, own))
    return [(start, end) for term, start, end in located_terms(fact) if term in borrowed]


def _holders(foreign: set[str], earlier: list[set[str]]) -> list[int]:
    """The latest turn with each word and, since a reply may only have echoed a title, any that has most of them."""
    found, left = [], set(foreign)
    for position, said in reversed(list(enumerate(earlier))):
        if said & left or len(said & foreign) >= max(2, _MOST_OF_THEM * len(foreign)):
            found.append(position)
            left -= said
    return found
