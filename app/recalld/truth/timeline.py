"""Derives when a memory held from what was asserted and ruled. Nothing else decides it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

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


@dataclass(frozen=True, slots=True)
class Ruling:
    """How two records stand to each other. A pair has one ruling.

    - `replace`: they cannot both hold, so whichever was asserted last does.
    - `dispute`: they may conflict, and both stay.
    - `add`: both hold.
    - `overrule`: `other` is right and `record` is wrong, whichever came last.
    - `forget`: `record`, which is also `other`, stopped holding at `at`.
    """

    record: int
    other: int
    relation: Literal["replace", "dispute", "add", "overrule", "forget"]
    reason: str
    judge: Judge
    at: float
    event: int | None = None
    """The message that asked for it. Erasing that takes the ruling back."""

    def partner_of(self, record: int) -> int:
        return self.other if record == self.record else self.record


@dataclass(slots=True)
class Validity:
    superseded_at: float | None = None
    ruling: Ruling | None = None
    """What ended it."""
    gaps: list[list[float]] = field(default_factory=list)


class _Mark(NamedTuple):
    at: float
    recorded_at: float
    ending: Ruling | None


def derive(memory: int, assertions: Mapping[int, Sequence[Assertion]], rulings: Iterable[Ruling]) -> Validity:
    """`rulings` are the memory's own; `assertions` cover it and its partners in them."""
    own = sorted(_marks(assertions[memory], None), key=_order)
    endings = [mark for ruling in rulings for mark in _endings(memory, own[-1], assertions, ruling)]
    validity = Validity()
    for mark in sorted([*own, *(mark for mark in endings if _order(mark) > _order(own[0]))], key=_order):
        if mark.ending and validity.superseded_at is None:
            validity.superseded_at, validity.ruling = mark.at, mark.ending
        elif not mark.ending and validity.superseded_at is not None:
            validity.gaps.append([validity.superseded_at, mark.at])
            validity.superseded_at = validity.ruling = None
    return validity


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
        yield _Mark(max(ruling.at, last.at), math.inf, ruling)


def _marks(assertions: Iterable[Assertion], ending: Ruling | None) -> list[_Mark]:
    return [_Mark(assertion.at, assertion.recorded_at, ending) for assertion in assertions]


def _order(mark: _Mark) -> tuple[float, float]:
    return mark.at, mark.recorded_at
