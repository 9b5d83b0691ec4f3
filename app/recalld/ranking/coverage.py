"""Chooses whole statements for a summary: strong ones that say what the others have not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

# Both set by hand, to spread a summary over topics and favour short lines a little.
_SAME_TOPIC_DISCOUNT = 0.6
_COST_EXPONENT = 0.25


@dataclass(frozen=True, slots=True)
class SummaryLine:
    """A statement that a summary may include."""

    terms: frozenset[str]
    tokens: int
    strength: float
    topic: int
    first: bool = False
    """Goes in before any line without this mark."""


def choose(lines: Sequence[SummaryLine], budget: int) -> list[int]:
    """Return the positions of the chosen lines, best first. Their tokens stay within the budget."""
    chosen: list[int] = []
    covered: set[str] = set()
    topics: Counter[int] = Counter()
    left = list(range(len(lines)))
    while left := [at for at in left if lines[at].tokens <= budget]:
        best = max(left, key=lambda at: (lines[at].first, _gain(lines[at], covered, topics)))
        left.remove(best)
        chosen.append(best)
        covered |= lines[best].terms
        topics[lines[best].topic] += 1
        budget -= lines[best].tokens
    return chosen


def _gain(line: SummaryLine, covered: set[str], topics: Counter[int]) -> float:
    novelty = (len(line.terms - covered) + 1) / (len(line.terms) + 1)
    return float(
        line.strength * novelty * _SAME_TOPIC_DISCOUNT ** topics[line.topic] / max(line.tokens, 1) ** _COST_EXPONENT
    )
