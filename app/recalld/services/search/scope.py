"""One search within one read: turns hits and record numbers into places."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from recalld.understanding.questions.asking import looks_back
from recalld.domain.index import Floats
from recalld.domain.results import Key
from recalld.domain.results import Place
from recalld.domain.results import Tie
from recalld.ranking.question import Question
from recalld.domain.records import Filters
from recalld.domain.records import Owner
from recalld.domain.records import Record
from recalld.domain.records import by_owner
from recalld.domain.records import has_ended
from recalld.schemas.queries import Search
from recalld.services.core.access import Caller
from recalld.services.core.access import find_keys
from recalld.services.core.access import find_owners
from recalld.services.core.runtime import Runtime
from recalld.services.search import recall
from recalld.services.search.recall import Hit, Method
from recalld.store import documents
from recalld.store import index
from recalld.store import search as results
from recalld.store.database import Connection
from recalld.store.index.filters import scope_of
from recalld.store.index.reading import admitted


class Searching:
    def __init__(
        self, runtime: Runtime, conn: Connection, caller: Caller, request: Search, question: Question | None
    ) -> None:
        self.runtime, self.conn, self.caller, self.request = runtime, conn, caller, request
        self.now = time.time()
        self.moment = request.as_of.timestamp() if request.as_of else self.now
        """The time for which records must hold."""
        self.then = _times_asked_about(question, self.now) if question and not request.as_of else ()
        self.owners = {owner.number: owner for owner in find_owners(conn, caller, request.owners)}
        self.voter = caller.voter(request.user_id)
        self.filters = self._filters()
        self.with_lessons: set[int] = set()

    def ask(self, text: str) -> Question:
        """A further question on the way to the answer."""
        return recall.ask(self.runtime.embedder, text, self.request.now)

    def hits(self, question: Question, limit: int, explain: bool = False, method: Method = "ranker") -> list[Hit]:
        return recall.recall(self.conn, list(self.owners.values()), question, self.filters, limit, explain, method)

    def places(self, keys: Iterable[Key]) -> dict[Key, Place]:
        """New places, not yet scored, for those of these records that may be shown."""
        loaded = (self._load(self.owners[owner], numbers) for owner, numbers in by_owner(keys).items())
        return {place.key: place for places in loaded for place in places}

    def admit(self, keys: Iterable[Key], filters: Filters | None = None) -> dict[Key, Place]:
        """The same for records that the search did not find by itself, and that must pass its filters too."""
        passed = [
            (owner, number)
            for owner, numbers in by_owner(keys).items()
            for number in admitted(self.conn, scope_of(owner, filters or self.filters), np.array(numbers), len(numbers))
        ]
        return self.places(passed)

    def current(self, keys: Iterable[Key]) -> dict[Key, Key]:
        """What stands in each record's place, where anything does."""
        return {
            (owner, start): (owner, end)
            for owner, numbers in by_owner(keys).items()
            for start, end in results.current(self.conn, owner, numbers, self.moment).items()
        }

    def vectors(self, keys: Iterable[Key]) -> dict[Key, Floats]:
        return {
            (owner, number): vector
            for owner, numbers in by_owner(keys).items()
            for number, vector in index.vectors(self.conn, owner, numbers).items()
        }

    def _load(self, owner: Owner, numbers: Sequence[int]) -> Iterator[Place]:
        found = results.found(self.conn, owner.number, numbers, self.voter)
        if found and found[0].owner_has_lessons:
            self.with_lessons.add(owner.number)
        ties: defaultdict[int, list[Tie]] = defaultdict(list)
        if tied := [each.record.number for each in found if each.has_ties]:
            for tie in results.ties(self.conn, owner.number, tied):
                ties[tie.near].append(tie)
        cited = documents.numbered(self.conn, owner.number, {n for each in found if (n := each.record.document)})
        for record, _, own_vote, _ in found:
            record.weight += own_vote or 0
            if place := self._place(owner, record, ties.get(record.number, ())):
                if record.number in ties:
                    place.tie_up(ties[record.number], self.moment)
                if record.document:
                    place.document = cited[record.document].id, cited[record.document].name
                yield place

    def _place(self, owner: Owner, record: Record, ties: Sequence[Tie]) -> Place | None:
        # Without `as_of`, what is dated ahead is found too: it may be an appointment, or a clock that runs fast.
        holds = record.held_at(self.moment if self.request.as_of else max(self.moment, record.occurred_at))
        held_then = not holds and self._held_then(record, ties)
        if not (holds or held_then) and not (self.request.include_ended and record.kind == "memory"):
            return None
        place = Place(owner, record, (0, len(record.text)), signals={} if self.request.explain else None)
        place.held_then = held_then
        if not (holds or held_then):
            place.ended, place.replaced_by = True, [record.superseded_by] if record.superseded_by else []
        return place

    def _held_then(self, record: Record, ties: Sequence[Tie]) -> bool:
        """What was corrected never held, and what has expired or was forgotten is not to come back."""
        if record.kind != "memory" or not record.superseded_by or has_ended(record.expires_at, self.now):
            return False
        return any(map(record.held_at, self.then)) and all(tie.sort != "correction" for tie in ties)

    def _filters(self) -> Filters:
        request = self.request
        return Filters(
            kinds=tuple(request.kinds) if request.kinds else None,
            namespaces=tuple(request.namespaces) if request.namespaces else None,
            session_id=request.session_id,
            exclude_session_id=request.exclude_session_id,
            metadata=request.metadata,
            since=request.since.timestamp() if request.since else None,
            until=min((each.timestamp() for each in (request.until, request.as_of) if each), default=None),
            ends_after=None if request.include_ended else min((self.moment, *self.then)),
            excluded=find_keys(self.conn, self.owners.values(), request.exclude_ids),
        )


def _times_asked_about(question: Question, now: float) -> tuple[float, ...]:
    """The middle and the end of the past period that a question names. A slip, soon put right, holds at neither."""
    if len(question.periods) != 1 or not looks_back(question.text):
        return ()
    [(start, end)] = question.periods
    return ((start + end) / 2, end - 1) if end <= now else ()
