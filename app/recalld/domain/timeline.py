"""Derives when a memory held from what was asserted and ruled. Nothing else decides it."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from recalld.domain.records import earliest

Judge = Literal["inference", "llm", "person"]
AUTHORITY: dict[Judge, int] = {"inference": 0, "llm": 1, "person": 2}


@dataclass(frozen=True, slots=True)
class Assertion:
    """One time that a memory's fact was stated."""

    memory: int
    at: float
    recorded_at: float
    """Orders assertions that share a time."""
    event: int | None = None
    session_id: str | None = None
    author: str | None = None
    words: dict[str, Any] | None = None
    """The text and other fields that it gave. None stands for those with which the memory was created."""
    retracted_at: float | None = None
    """When it was taken back. It then counts for nothing, but is kept so that this can be undone."""

    @property
    def order(self) -> tuple[float, float]:
        return self.at, self.recorded_at


@dataclass(frozen=True, slots=True)
class Ruling:
    """How two records stand to each other. A pair has one ruling.

    - `replace`: they cannot both hold, so whichever was asserted last does.
    - `dispute`: they may conflict, and both stay.
    - `follow`: both hold, but `record` would mislead without `other`, so a context shows them together. It is the
      only ruling between scopes: there, `other` has a scope and disagrees with `record`, which has none. Behind
      a pin, `other` may be an event.
    - `add`: both hold.
    - `overrule`: `other` is right, and `record` is wrong from `at` on, whichever came last.
    - `forget`: `record`, which is also `other`, stopped holding at `at`.
    """

    record: int
    other: int
    relation: Literal["replace", "dispute", "follow", "add", "overrule", "forget"]
    reason: str
    judge: Judge
    at: float
    event: int | None = None
    """The message that asked for it. Editing that takes the ruling back."""

    def partner_of(self, record: int) -> int:
        return self.other if record == self.record else self.record


@dataclass(slots=True)
class Validity:
    """When a memory stopped holding, and the earlier gaps in which it did not hold."""

    superseded_at: float | None = None
    ruling: Ruling | None = None
    """What ended it."""
    gaps: list[list[float]] = field(default_factory=list)


class _Mark(NamedTuple):
    at: float
    recorded_at: float
    ending: Ruling | None


def derive(memory: int, assertions: Mapping[int, Sequence[Assertion]], rulings: Collection[Ruling]) -> Validity:
    """Return when a memory held. `rulings` are its own; `assertions` cover it and its partners in them."""
    against = [each for each in rulings if each.record == memory and each.relation in ("overrule", "forget")]
    wrong_from = min((each.at for each in against if each.relation == "overrule"), default=math.inf)
    own = sorted((mark for mark in _marks(assertions[memory], None) if mark.at <= wrong_from), key=_order)
    if not own:
        # It was taken back, or found wrong, before it began.
        retractions = (each.retracted_at for each in assertions[memory])
        ended = earliest(wrong_from, *retractions, *(each.at for each in assertions[memory]))
        return Validity(ended, min(against, key=lambda each: each.at, default=None))
    endings = [mark for ruling in rulings for mark in _endings(memory, own[-1], assertions, ruling)]
    validity = Validity()
    for mark in sorted([*own, *(mark for mark in endings if _order(mark) > _order(own[0]))], key=_order):
        if mark.ending and validity.superseded_at is None:
            validity.superseded_at, validity.ruling = mark.at, mark.ending
        elif not mark.ending and validity.superseded_at is not None:
            validity.gaps.append([validity.superseded_at, mark.at])
            validity.superseded_at = validity.ruling = None
    return validity


def needs_all_assertions(memory: int, ends: Mapping[int, Sequence[Assertion]], rulings: Collection[Ruling]) -> bool:
    """Whether `derive` needs more than `ends`, the first and last assertions of the memory and its partners."""
    own = ends[memory]
    for ruling in rulings:
        rival = ends.get(ruling.partner_of(memory), ()) if ruling.relation in ("replace", "overrule") else ()
        if any(each.retracted_at for each in rival) or (rival and _overlap(own, rival)):
            return True
        if ruling.relation in ("forget", "overrule") and own[0].at <= ruling.at <= own[-1].at:
            return True
    return any(each.retracted_at for each in own)


def outranks(new: Ruling, standing: Ruling) -> bool:
    """Whether a new ruling replaces the standing one for its pair."""
    if new.judge == standing.judge == "inference":
        # A second look at the same two texts must not flip them back and forth.
        return (standing.relation, new.relation) in (
            ("dispute", "replace"),
            ("follow", "replace"),
            ("follow", "dispute"),
        )
    return AUTHORITY[new.judge] >= AUTHORITY[standing.judge]


def _overlap(one: Sequence[Assertion], other: Sequence[Assertion]) -> bool:
    return one[0].order < other[-1].order and other[0].order < one[-1].order


def _endings(
    memory: int, last: _Mark, assertions: Mapping[int, Sequence[Assertion]], ruling: Ruling
) -> Iterator[_Mark]:
    rival = _marks(assertions.get(ruling.partner_of(memory), ()), ruling)
    if ruling.relation == "replace":
        yield from rival
    elif ruling.relation == "forget":
        yield _Mark(ruling.at, math.inf, ruling)
    elif ruling.relation == "overrule" and ruling.record == memory:
        yield from (mark for mark in rival if _order(mark) > _order(last))
        yield _Mark(ruling.at, math.inf, ruling)


def _marks(assertions: Iterable[Assertion], ending: Ruling | None) -> list[_Mark]:
    return [_Mark(each.at, each.recorded_at, ending) for each in assertions if each.retracted_at is None]


def _order(mark: _Mark) -> tuple[float, float]:
    return mark.at, mark.recorded_at
