"""A search result: a record, and all that a search knows about it. Results never change; each step makes new ones."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from recalld.domain.records import Owner, Record, Span, holds, is_retired

LinkKind = Literal["states", "forgets", "source", "dispute", "follower", "correction"]
Key = tuple[int, int]
"""The numbers of an owner and a record."""

_JUST_BELOW = 0.999


class Link(NamedTuple):
    """A link from `record` to another record, which the fields from `number` on describe.

    An event `states` a memory's fact from `start` to `end`, or `forgets` it. A memory has a `source` event, or is in a
    `dispute`. Any record may have a `correction`; a memory that was forgotten is its own. A `follower` is a later
    memory that bears on a memory, or on a fact that an event states, or a scoped memory that disagrees with it.
    """

    record: int
    kind: LinkKind
    start: int
    end: int
    number: int
    id: str
    scope: str | None
    session_id: str | None
    external_id: str | None
    occurred_at: float
    superseded_at: float | None
    lapses_at: float | None
    expires_at: float | None
    gaps: list[list[float]]


class SearchResult(NamedTuple):
    """A record with its relevance, its score, and its links to other records."""

    key: Key
    owner: Owner
    record: Record
    span: Span
    relevance: float = 0
    score: float = 0
    lead: float = 0
    """For a context: the relevance of the best turn that states this memory, or one that it replaced."""
    fits: bool = False
    """It is an answer, and not merely the best of the rest."""
    taught: bool = False
    """A lesson calls it right or wrong."""
    refuted: bool = False
    """It is no answer, however relevant: a lesson calls it wrong, or the words that matched are stale."""
    folded: bool = False
    """Another result states the same fact, and stands for both."""
    signals: dict[str, float] | None = None
    """What each step added to the score, if the query asks for that."""
    ended: bool = False
    """The whole record is superseded, expired or corrected, or it asks to forget a fact and so repeats it."""
    asks_to_forget: bool = False
    """An event whose request to forget still stands."""
    held_then: bool = False
    """A memory that has been replaced since, but held at the time that the question asks about."""
    sources: Sequence[Link] = ()
    disputes: Sequence[Link] = ()
    followers: Sequence[Link] = ()
    stated: Sequence[Link] = ()
    """The facts that an event states and that still hold."""
    stale: Sequence[Link] = ()
    """The facts that an event states and that have been retired."""
    replaced_by: Sequence[int] = ()
    """Its successor, or its corrections."""
    stays_below: Sequence[Key] = ()
    """The results that hold in the place of this outdated one."""
    document: tuple[str, str] | None = None
    """The id and name of a passage's document."""
    owner_has_lessons: bool = False

    @property
    def outdated(self) -> bool:
        return self.ended or bool(self.stale)

    @property
    def disputed(self) -> list[Key]:
        return self.keys_of(link.number for link in self.disputes)

    def keys_of(self, numbers: Iterable[int]) -> list[Key]:
        """Return the keys of other records of its owner."""
        return [(self.record.owner, number) for number in numbers]

    def rescored(self, score: float, cause: str) -> "SearchResult":
        """Return it with another score, and the difference noted under `cause`."""
        if score == self.score:
            return self
        if self.signals is None:
            return self._replace(score=score)
        return self._replace(
            score=score, signals=self.signals | {cause: self.signals.get(cause, 0) + score - self.score}
        )

    def refuted_to(self, score: float, cause: str) -> "SearchResult":
        """Return it as no answer, with this score."""
        return self._replace(refuted=True, fits=False).rescored(score, cause)

    def below(self, other: "SearchResult", cause: str) -> "SearchResult":
        """Return it with a score under the other's."""
        return self.rescored(min(self.score, other.score * _JUST_BELOW), cause)

    def standing_in_for(self, other: "SearchResult", cause: str) -> "SearchResult":
        """Return it raised to answer wherever the other would have."""
        raised = self._replace(
            relevance=max(self.relevance, other.relevance), fits=self.fits or (other.fits and not self.refuted)
        )
        return raised if self.refuted else raised.rescored(max(self.score, other.score), cause)

    def linked(self, links: Sequence[Link], time: float) -> "SearchResult":
        """Return it with its links sorted by what they mean at that time."""
        sources = sorted((link for link in links if link.kind == "source"), key=lambda link: link.occurred_at)
        disputes = [link for link in links if link.kind == "dispute" and holds(link, time) and not self.ended]
        followers = [link for link in links if link.kind == "follower" and link.occurred_at <= time]
        if self.record.kind == "memory":
            return self._replace(sources=sources, disputes=disputes, followers=followers)
        corrections = [link.number for link in links if link.kind == "correction" and link.occurred_at <= time]
        asks_to_forget = any(link.kind == "forgets" and is_retired(link, time) for link in links)
        return self._replace(
            stated=[link for link in links if link.kind == "states" and not is_retired(link, time)],
            stale=[link for link in links if link.kind == "states" and is_retired(link, time)],
            ended=self.ended or bool(corrections) or asks_to_forget,
            asks_to_forget=asks_to_forget,
            replaced_by=corrections,
            followers=followers,
        )


Results = Mapping[Key, SearchResult]


def best_first(results: Iterable[SearchResult]) -> list[SearchResult]:
    """Sort results by score; among equals, current ones and then later ones come first."""
    return sorted(results, key=lambda result: (-result.score, result.outdated, -result.record.occurred_at))


def without_spans(text: str, links: Iterable[Link]) -> str:
    """Return the text at its own length, with line breaks in place of what these links mark."""
    for link in links:
        text = text[: link.start] + "\n" * (link.end - link.start) + text[link.end :]
    return text
