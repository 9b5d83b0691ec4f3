"""A place in the results: a record, and all that is known about it beyond its relevance."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from recalld.domain.records import Owner
from recalld.domain.records import Record
from recalld.domain.records import Span
from recalld.domain.records import has_ended

TieSort = Literal["states", "forgets", "source", "dispute", "correction"]
Key = tuple[int, int]
"""The numbers of an owner and a record."""

_JUST_BELOW = 0.999


class Tie(NamedTuple):
    """What joins the record `near` to another, which the fields from `number` on describe.

    An event `states` a memory's fact from `start` to `end`, or `forgets` it. A memory has a `source` event, or is in a
    `dispute`. Any record may have a `correction`; a memory that was forgotten is its own.
    """

    near: int
    sort: TieSort
    start: int
    end: int
    number: int
    id: str
    session_id: str | None
    external_id: str | None
    occurred_at: float
    superseded_at: float | None
    lapses_at: float | None
    expires_at: float | None
    gaps: list[list[float]]

    def is_retired(self, time: float) -> bool:
        """A fact that has merely lapsed, such as last year's trip, was not wrong."""
        ended = has_ended(self.superseded_at, time) or has_ended(self.expires_at, time)
        return ended or any(start <= time < end for start, end in self.gaps)

    def holds(self, time: float) -> bool:
        return not self.is_retired(time) and not has_ended(self.lapses_at, time)


@dataclass(slots=True, eq=False)
class Place:
    owner: Owner
    record: Record
    span: Span
    relevance: float = 0
    score: float = 0
    fits: bool = False
    """It is an answer, and not merely the best of the rest."""
    taught: bool = False
    """A lesson calls it right or wrong."""
    refuted: bool = False
    """It is no answer, however relevant: a lesson calls it wrong, or the words that matched are stale."""
    signals: dict[str, float] | None = None
    ended: bool = False
    """The whole record is superseded, expired or corrected, or it asks to forget a fact and so repeats it."""
    held_then: bool = False
    """A memory that has been replaced since, but held at the time that the question asks about."""
    sources: Sequence[Tie] = ()
    disputes: Sequence[Tie] = ()
    stated: Sequence[Tie] = ()
    """The facts that an event states and that have not been retired."""
    stale: Sequence[Tie] = ()
    """Those that have."""
    replaced_by: Sequence[int] = ()
    """Its successor, or its corrections."""
    document: tuple[str, str] | None = None
    """The id and name of a passage's document."""

    @property
    def key(self) -> Key:
        return self.record.owner, self.record.number

    @property
    def outdated(self) -> bool:
        return self.ended or bool(self.stale)

    @property
    def disputed(self) -> list[Key]:
        return self.keys_of(tie.number for tie in self.disputes)

    def rescore(self, score: float, cause: str) -> None:
        if self.signals is not None and score != self.score:
            self.signals[cause] = self.signals.get(cause, 0) + score - self.score
        self.score = score

    def refute(self, score: float, cause: str) -> None:
        self.refuted, self.fits = True, False
        self.rescore(score, cause)

    def go_below(self, other: "Place", cause: str) -> None:
        self.rescore(min(self.score, other.score * _JUST_BELOW), cause)

    def stand_in_for(self, other: "Place", cause: str) -> None:
        """Answer wherever the other would have."""
        self.relevance = max(self.relevance, other.relevance)
        if not self.refuted:
            self.rescore(max(self.score, other.score), cause)
            self.fits = self.fits or other.fits

    def tie_up(self, ties: Sequence[Tie], time: float) -> None:
        self.sources = sorted((tie for tie in ties if tie.sort == "source"), key=lambda tie: tie.occurred_at)
        self.disputes = [tie for tie in ties if tie.sort == "dispute" and tie.holds(time) and not self.ended]
        if self.record.kind == "memory":
            return
        self.stated = [tie for tie in ties if tie.sort == "states" and not tie.is_retired(time)]
        self.stale = [tie for tie in ties if tie.sort == "states" and tie.is_retired(time)]
        corrections = [tie for tie in ties if tie.sort == "correction" and tie.occurred_at <= time]
        self.ended = self.ended or bool(corrections) or any(t.sort == "forgets" and t.is_retired(time) for t in ties)
        self.replaced_by = [tie.number for tie in corrections]

    def keys_of(self, numbers: Iterable[int]) -> list[Key]:
        return [(self.record.owner, number) for number in numbers]

    def renew(self, current: Mapping[Key, Key]) -> None:
        """Words are not stale in an event that also states what holds instead, as when someone moves back."""
        stated = self.keys_of(tie.number for tie in self.stated)
        self.stale = [tie for tie in self.stale if current.get((self.record.owner, tie.number)) not in stated]


def best_first(places: Iterable[Place]) -> list[Place]:
    return sorted(places, key=lambda place: (-place.score, place.outdated, -place.record.occurred_at))


def without(text: str, ties: Iterable[Tie]) -> str:
    """The text at its own length, with line breaks in place of what these ties mark."""
    for tie in ties:
        text = text[: tie.start] + "\n" * (tie.end - tie.start) + text[tie.end :]
    return text


def mentioned(terms: Iterable[str], text: str) -> set[str]:
    """The stems that the text holds. Stemming the text would cost a tenth of a query for each result."""
    folded = text.casefold()
    return {term for term in terms if term.removesuffix("i") in folded}
