"""One search within one read: turns hits and record numbers into results."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from recalld.domain.conditions import Condition
from recalld.domain.index import Floats
from recalld.domain.question import Question
from recalld.domain.records import Filters, Owner, Record, by_owner, has_ended, seen_from
from recalld.domain.results import Key, Link, SearchResult
from recalld.ranking.ranker import Scored
from recalld.schemas.filters import metadata_condition
from recalld.schemas.queries import Search
from recalld.services.core.access import Caller, find_keys, find_owners
from recalld.services.core.runtime import Runtime
from recalld.services.search import recall
from recalld.services.search.recall import Hit, Method
from recalld.store import documents, index, records, search
from recalld.store.database import Connection
from recalld.store.index.filters import criteria_of
from recalld.store.index.reading import admitted


class Searcher:
    """The fixed inputs of one search (owners, filters, time), and the reads that its steps share."""

    def __init__(
        self,
        runtime: Runtime,
        conn: Connection,
        caller: Caller,
        request: Search,
        question: Question | None,
        within: tuple[Sequence[Owner], Condition] | None = None,
        *,
        history: bool = False,
    ) -> None:
        """`within` gives owners and a condition that take the place of the request's owners, scopes and metadata."""
        self.runtime, self.conn, self.caller, self.request = runtime, conn, caller, request
        self.now = time.time()
        self.moment = request.as_of.timestamp() if request.as_of else self.now
        """The time for which records must hold."""
        self.today = request.now.timestamp() if request.now and not request.as_of else self.moment
        """The time from which ages and plans are counted."""
        self.then = _times_asked_about(question, self.now) if question and not request.as_of else ()
        owners = within[0] if within else find_owners(conn, caller, request.owners)
        self.owners = {owner.number: owner for owner in owners}
        self.history = history
        """The question asks how something went, so what was replaced answers it too."""
        self._scored: dict[tuple[str, Method], Scored | None] = {}
        self._loaded: dict[Key, SearchResult | None] = {}
        self.voter = caller.voter(request.user_id)
        self.filters = replace(self._filters(), scopes=None, condition=within[1]) if within else self._filters()

    def ask(self, text: str) -> Question:
        """Read and embed a further question, such as a second hop's."""
        return recall.ask(self.runtime.embedder, self.runtime.tuning.heads, text, self.request.now)

    def scored(self, question: Question, method: Method = "ranker") -> Scored | None:
        """Score the records that this search's owners and filters admit, once for each question."""
        if (asked := (question.text, method)) not in self._scored:
            owners, ranker = list(self.owners.values()), self.runtime.tuning.ranker
            self._scored[asked] = recall.score(self.conn, owners, question, self.filters, method, ranker)
        return self._scored[asked]

    def hits(self, question: Question, limit: int, explain: bool = False, method: Method = "ranker") -> list[Hit]:
        """Return the records that best answer the question, best first."""
        if not (scored := self.scored(question, method)):
            return []
        best = scored.found.best(scored.relevances, limit)
        return recall.as_hits(scored, best, method, self.runtime.tuning.ranker, explain)

    def load(self, keys: Iterable[Key]) -> dict[Key, SearchResult]:
        """Return results, not yet scored, for those of these records that may be shown."""
        wanted: list[Key] = []
        for owner, numbers in by_owner(keys).items():
            if unread := [number for number in numbers if (owner, number) not in self._loaded]:
                self._loaded |= {(owner, number): None for number in unread}
                self._loaded |= {result.key: result for result in self._load(self.owners[owner], unread)}
            wanted += ((owner, number) for number in sorted(numbers))
        return {key: result for key in wanted if (result := self._loaded[key])}

    def admit(self, keys: Iterable[Key], filters: Filters | None = None) -> dict[Key, SearchResult]:
        """Like `load`, but apply the filters too: for records that the ranker did not find."""
        return self.load(self._admitted(keys, filters or self.filters))

    def on_topics(self, topics: Collection[str], limit: int) -> list[Key]:
        """Return each owner's latest memories that have one of these topics. The filters are not yet applied."""
        scopes = seen_from(*self.request.scopes)
        return [
            (owner, number)
            for owner in self.owners
            for number in records.on_topics(self.conn, owner, scopes, topics, self.moment, limit)
        ]

    def current(self, keys: Iterable[Key]) -> dict[Key, Key]:
        """Map each record to the one that holds instead of it, where there is one."""
        return {
            (owner, start): (owner, end)
            for owner, numbers in by_owner(keys).items()
            for start, end in search.current(self.conn, owner, numbers, self.moment).items()
        }

    def taken_back(self, keys: Iterable[Key]) -> set[Key]:
        """Return those of the records that were corrected or forgotten."""
        return {key for key, _ in self._taken_back(keys)}

    def forgotten(self, keys: Iterable[Key]) -> set[Key]:
        """Return those of the memories that were forgotten."""
        return {key for key, relation in self._taken_back(keys) if relation == "forget"}

    def vectors(self, keys: Iterable[Key]) -> dict[Key, Floats]:
        """Return the stored vector of each record."""
        return {
            (owner, number): vector
            for owner, numbers in by_owner(keys).items()
            for number, vector in index.vectors(self.conn, owner, numbers).items()
        }

    def cosines(self, question: Question, keys: Iterable[Key]) -> dict[Key, float]:
        """Return each record's cosine with the question."""
        return {key: float(vector @ question.vector) for key, vector in self.vectors(keys).items()}

    def _taken_back(self, keys: Iterable[Key]) -> Iterator[tuple[Key, str]]:
        for owner, numbers in by_owner(keys).items():
            yield from (((owner, number), how) for number, how in search.taken_back(self.conn, owner, numbers))

    def _admitted(self, keys: Iterable[Key], filters: Filters) -> Iterator[Key]:
        """What has been ranked has passed this search's filters, and needs no statement."""
        ranked = [scored.found for scored in self._scored.values() if scored and filters == self.filters][:1]
        for owner, numbers in by_owner(keys).items():
            known = {number for number in numbers for found in ranked if found.holds([(owner, number)])[0]}
            if rest := [number for number in numbers if number not in known]:
                known.update(admitted(self.conn, criteria_of(owner, filters), np.array(rest), len(rest)))
            yield from ((owner, number) for number in numbers if number in known)

    def _load(self, owner: Owner, numbers: Sequence[int]) -> Iterator[SearchResult]:
        found = search.found(self.conn, owner.number, numbers, self.voter)
        links: defaultdict[int, list[Link]] = defaultdict(list)
        if linked := [each.record.number for each in found if each.has_links]:
            for link in search.links(self.conn, owner.number, linked):
                if link.kind != "follower" or link.scope in (self.filters.scopes or [link.scope]):
                    links[link.record].append(link)
        cited = documents.numbered(self.conn, owner.number, {n for each in found if (n := each.record.document)})
        for record, _, own_vote, has_lessons in found:
            record.weight += own_vote or 0
            own = links.get(record.number, ())
            document = (cited[record.document].id, cited[record.document].name) if record.document else None
            if result := self._result(owner, record, own, document, has_lessons):
                yield result.linked(own, self.moment) if own else result

    def _result(
        self, owner: Owner, record: Record, links: Sequence[Link], document: tuple[str, str] | None, has_lessons: bool
    ) -> SearchResult | None:
        # Without `as_of`, what is dated ahead is found too: it may be an appointment, or a clock that runs fast.
        holds = record.held_at(self.moment if self.request.as_of else max(self.moment, record.occurred_at))
        held_then = not holds and self._held_then(record, links)
        ended = not (holds or held_then)
        if ended and not (self.request.include_ended and record.kind == "memory"):
            return None
        return SearchResult(
            (owner.number, record.number),
            owner,
            record,
            (0, len(record.text)),
            signals={} if self.request.explain else None,
            ended=ended,
            held_then=held_then,
            replaced_by=[record.superseded_by] if ended and record.superseded_by else (),
            document=document,
            owner_has_lessons=has_lessons,
        )

    def _held_then(self, record: Record, links: Sequence[Link]) -> bool:
        """Whether a superseded memory held in the period that the question names.

        What was corrected never held, and what has expired or was forgotten is not to come back.
        """
        if record.kind != "memory" or not record.superseded_by or has_ended(record.expires_at, self.now):
            return False
        is_history = self.history and record.occurred_at <= self.moment and not has_ended(record.lapses_at, self.moment)
        held = is_history or any(map(record.held_at, self.then))
        return held and all(link.kind != "correction" for link in links)

    def _filters(self) -> Filters:
        request = self.request
        return Filters(
            kinds=tuple(request.kinds) if request.kinds else None,
            namespaces=tuple(request.namespaces) if request.namespaces else None,
            session_id=request.session_id,
            exclude_session_id=request.exclude_session_id,
            scopes=seen_from(*request.scopes),
            condition=metadata_condition(request.metadata),
            since=request.since.timestamp() if request.since else None,
            until=min((each.timestamp() for each in (request.until, request.as_of) if each), default=None),
            ends_after=None if request.include_ended or self.history else min((self.moment, *self.then)),
            excluded=find_keys(self.conn, self.owners.values(), request.exclude_ids),
        )


def _times_asked_about(question: Question, now: float) -> tuple[float, ...]:
    """Return the middle and the end of the past period that a question names.

    A mistake that was soon corrected holds at neither.
    """
    if len(question.periods) != 1 or not question.intent.looks_back:
        return ()
    [(start, end)] = question.periods
    return ((start + end) / 2, end - 1) if end <= now else ()
