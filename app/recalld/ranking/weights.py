"""How a record's weight learns and its strength fades, and what both do to its score.

Relevance is a probability, so what was learned counts as prior odds: it decides between results that are about as
likely, and does little to one that is nearly certain or nearly ruled out.
"""

import math
from collections.abc import Iterable, Mapping, Sequence

from recalld.understanding.statements import read_statements
from recalld.domain.results import Place
from recalld.domain.results import mentioned
from recalld.domain.records import DAY
from recalld.domain.records import INITIAL_WEIGHT
from recalld.domain.records import Owner
from recalld.domain.records import Record

DORMANT_BELOW = 0.1
"""The strength under which a memory goes dormant."""

# In log-odds.
_MOST_FOR_LOW_WEIGHT = 2.0
_MOST_FOR_LOW_CONFIDENCE = 0.3
_FOR_EACH_HALF_LIFE = 0.5
_MOST_FOR_AGE = 1.5
_CONTENDERS = 8
_READ_CHARACTERS = 200


def learn(weight: float, signal: float, rate: float) -> float:
    return weight + rate * (signal - weight)


def fades(record: Record, owner: Owner) -> bool:
    return not (record.pinned or record.namespace == "policy" or owner.narrative or record.kind == "passage")


def strength(record: Record, owner: Owner, now: float, half_life_days: float) -> float:
    return record.weight * float(0.5 ** _half_lives(record, owner, now, half_life_days))


def log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-9), 1 - 1e-9)
    return math.log(probability / (1 - probability))


def standing(record: Record) -> float:
    """What weight and confidence add to a record's log-odds."""
    learned = math.log(max(record.weight / INITIAL_WEIGHT, math.exp(-_MOST_FOR_LOW_WEIGHT)))
    return learned - _MOST_FOR_LOW_CONFIDENCE * (1 - record.confidence)


def weigh(place: Place, floor: float) -> None:
    """Score a place by its relevance and standing. Neither takes it across the floor."""
    place.score, place.fits = place.relevance, place.relevance >= floor
    if shift := standing(place.record):
        low, high = (floor, 1.0) if place.fits else (0.0, floor)
        share = min((place.relevance - low) / (high - low), 0.999)
        moved = 1 / (1 + math.exp(-log_odds(share) - shift))
        place.rescore(min(place.relevance + (moved - share) * (high - low), high), "weight")


def ages_of(places: Iterable[Place], now: float, half_life_days: float) -> dict[Place, float]:
    """The half-lives since each of the best memories was used. An old event is as good evidence as a new one."""
    memories = [place for place in places if place.record.kind == "memory" and not (place.taught or place.ended)]
    contenders = sorted(memories, key=lambda place: -place.score)[:_CONTENDERS]
    return {place: _half_lives(place.record, place.owner, now, half_life_days) for place in contenders}


def let_fresh_pass_faded(ages: Mapping[Place, float], terms: Sequence[str]) -> None:
    """A faded memory goes just below a fresher one that is about as relevant, and no further."""
    by_age = sorted(ages, key=ages.__getitem__)
    odds = {place: log_odds(place.score) for place in ages}
    words = {place: mentioned(terms, place.record.text) for place in ages}
    for position, faded in enumerate(by_age):
        for fresh in by_age[:position]:
            reach = min(_FOR_EACH_HALF_LIFE * (ages[faded] - ages[fresh]), _MOST_FOR_AGE)
            # Age counts for less against a memory that has words of the question which the other lacks.
            reach *= 1 if words[faded] <= words[fresh] else 0.5
            if 0 <= odds[faded] - odds[fresh] < reach and _may_pass(fresh, faded):
                faded.go_below(fresh, "strength")


def _may_pass(fresh: Place, faded: Place) -> bool:
    """What a user said of themselves does not give way to what they said of a sister or a neighbour."""
    if not faded.fits:
        return True
    return fresh.fits and not (faded.record.text.startswith(("I ", "I'", "I’")) and _is_of_another(fresh.record))


def _is_of_another(memory: Record) -> bool:
    return any(each.subject.startswith("my ") for each in read_statements(memory.text[:_READ_CHARACTERS])[:1])


def _half_lives(record: Record, owner: Owner, now: float, half_life_days: float) -> float:
    return max(0.0, now - record.last_accessed_at) / DAY / half_life_days if fades(record, owner) else 0.0
