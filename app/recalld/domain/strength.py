"""How a record's weight learns and its strength fades."""

from recalld.domain.records import DAY, Owner, Record

DORMANCY_THRESHOLD = 0.1
"""The strength under which a memory goes dormant."""


def learn(weight: float, signal: float, rate: float) -> float:
    """Return the weight moved towards a feedback signal, by the fraction `rate`."""
    return weight + rate * (signal - weight)


def fades(record: Record, owner: Owner) -> bool:
    """Whether the record loses strength while it is not used."""
    return not (record.pinned or record.namespace == "policy" or owner.narrative or record.kind == "passage")


def strength(record: Record, owner: Owner, now: float, half_life_days: float) -> float:
    """Return the record's weight, halved for each half-life that it has been idle."""
    return record.weight * float(0.5 ** idle_half_lives(record, owner, now, half_life_days))


def idle_half_lives(record: Record, owner: Owner, now: float, half_life_days: float) -> float:
    """Return the half-lives since the record was last used, or 0 if it does not fade."""
    return max(0.0, now - record.last_accessed_at) / DAY / half_life_days if fades(record, owner) else 0.0
