"""What feedback, confidence and age do to a score.

Relevance is a probability, so what was learned counts as prior odds: it decides between results that are about as
likely, and does little to one that is nearly certain or nearly ruled out.
"""

import math

from recalld.domain.records import INITIAL_WEIGHT, Record
from recalld.domain.results import SearchResult

# The most that each may take from a result's log-odds. They are set by hand, below the lead of a clear answer.
_MOST_FOR_LOW_WEIGHT = 2.0
_MOST_FOR_LOW_CONFIDENCE = 0.3
_MOST_FOR_AGE, _FOR_EACH_HALF_LIFE = 1.5, 0.5


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-9), 1 - 1e-9)
    return math.log(probability / (1 - probability))


def prior(record: Record) -> float:
    """Return what weight and confidence add to a record's log-odds."""
    learned = math.log(max(record.weight / INITIAL_WEIGHT, math.exp(-_MOST_FOR_LOW_WEIGHT)))
    return learned - _MOST_FOR_LOW_CONFIDENCE * (1 - record.confidence)


def weighed(result: SearchResult, relevance: float, floor: float) -> SearchResult:
    """Return the result scored by this relevance and its prior. The prior does not take it across the floor."""
    result = result._replace(relevance=relevance, score=relevance, fits=relevance >= floor)
    if not (shift := prior(result.record)):
        return result
    low, high = (floor, 1.0) if result.fits else (0.0, floor)
    share = min((relevance - low) / (high - low), 0.999)
    moved = 1 / (1 + math.exp(-log_odds(share) - shift))
    return result.rescored(min(relevance + (moved - share) * (high - low), high), "weight")


def raised(result: SearchResult, relevance: float, floor: float, cause: str) -> SearchResult:
    """Return the result with at least this relevance, and the difference noted under `cause`."""
    if relevance <= result.relevance:
        return result
    signals = None if result.signals is None else result.signals | {cause: relevance - result.relevance}
    return weighed(result._replace(signals=signals), relevance, floor)


def age_penalty(half_lives: float) -> float:
    """Return the lead in log-odds that a memory loses to one that was used this much later."""
    return min(_FOR_EACH_HALF_LIFE * half_lives, _MOST_FOR_AGE)
