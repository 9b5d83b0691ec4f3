"""An owner's memories with changes that are not yet stored.

Judging reads and writes through it. So a batch sees its own earlier memories without holding the write lock, and is
then stored in a few statements.
"""

import time
from bisect import insort
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from recalld.domain.provenance import Change
from recalld.domain.records import Owner, Record
from recalld.domain.timeline import Assertion, Ruling, outranks
from recalld.inference.embedding import Vectors
from recalld.services.core.cache import EMBEDDED, WriteCache
from recalld.services.core.ledger import Ledger
from recalld.services.core.runtime import Runtime
from recalld.services.memories.pending import FIRST_NEW_NUMBER, PendingMemories
from recalld.store import assertions, changes, connections, quotes, records, rulings, scopes, spans
from recalld.store.database import Connection
from recalld.store.quotes import Quote
from recalld.store.spans import Stated

T = TypeVar("T", Record, Assertion, Ruling, Change)


class Changeset:
    """Stored rows are read when they are first asked for. New memories have provisional numbers until `commit`."""

    def __init__(self, runtime: Runtime, conn: Connection, cache: WriteCache, owner: Owner) -> None:
        self.runtime, self.conn, self.cache, self.owner = runtime, conn, cache, owner
        self.now = time.time()
        self.has_stored_memories = owner.version > 0
        self.new = PendingMemories(runtime.embedder.dimensions)
        self.quotes: list[Quote] = []
        self.links: list[tuple[int, int]] = []
        self.superseded: dict[int, Record] = {}
        """The memories that were current and have been superseded."""
        self._records: dict[int, Record] = {}
        self._changed_fields: defaultdict[int, set[str]] = defaultdict(set)
        self._former_ends: dict[int, float | None] = {}
        self._log: list[Change] = []
        self._new_spans: defaultdict[int, list[Stated]] = defaultdict(list)
        self._assertions: dict[int, list[Assertion]] = {}
        self._only_ends: set[int] = set()
        self._new_assertions: defaultdict[int, list[Assertion]] = defaultdict(list)
        self._rulings: dict[int, dict[int, Ruling]] = {}
        self._stored_rulings: set[Ruling] = set()
        self._sources: set[tuple[int, int | str | None]] = set()

    @classmethod
    def within(cls, ledger: Ledger, owner: int) -> "Changeset":
        """Start one that sees what the ledger's transaction has written so far."""
        changeset = cls(ledger.runtime, ledger.conn, ledger.cache, ledger.lock(owner))
        changeset.has_stored_memories = True
        return changeset

    @cached_property
    def stored_scopes(self) -> list[str]:
        """The scopes that the owner's stored records have."""
        return scopes.names(self.conn, self.owner.number)

    def records(self, numbers: Collection[int]) -> dict[int, Record]:
        self._records |= records.numbered(self.conn, self.owner.number, {*numbers}.difference(self._records))
        return {number: self._records[number] for number in numbers if number in self._records}

    def add(self, memory: Record, vector: Vectors) -> None:
        self.new.add(memory, vector)
        self._records[memory.number], self._assertions[memory.number], self._rulings[memory.number] = memory, [], {}

    def change(self, memory: Record, **values: Any) -> dict[str, Any]:
        """Set fields, and return what the changed ones were before."""
        previous = memory.update(**values)
        if memory.number >= FIRST_NEW_NUMBER:
            self.new.refresh(memory)
        else:
            self._changed_fields[memory.number].update(previous)
            if "superseded_at" in previous:
                self._former_ends.setdefault(memory.number, previous["superseded_at"])
        return previous

    def log(self, memory: Record, action: str, reason: str, **details: Any) -> None:
        self._log.append(Change(memory.number, time.time(), action, reason, **details))

    def amend_log(self, memory: Record, action: str, **values: Any) -> None:
        """Change the entries with this action that have been logged for the memory."""
        self._log = [
            replace(each, **values) if (each.record, each.action) == (memory.number, action) else each
            for each in self._log
        ]

    def assertion_ends(self, memories: Collection[int]) -> dict[int, list[Assertion]]:
        """Return each memory's first and last assertion, which costs the same however often it was repeated."""
        if unread := {*memories}.difference(self._assertions):
            self._load_assertions(unread, assertions.ends_of(self.conn, self.owner.number, unread))
            self._only_ends |= unread
        return {number: [own[0], own[-1]] for number in memories if (own := self._assertions[number])}

    def assertions(self, memories: Collection[int]) -> dict[int, list[Assertion]]:
        """Return each memory's assertions, oldest first."""
        if unread := {number for number in memories if number in self._only_ends or number not in self._assertions}:
            self._load_assertions(unread, assertions.of(self.conn, self.owner.number, unread))
            self._only_ends -= unread
        return {number: self._assertions[number] for number in memories if self._assertions[number]}

    def add_assertion(self, assertion: Assertion) -> None:
        self._new_assertions[assertion.memory].append(assertion)
        self._sources |= {(assertion.memory, assertion.event), (assertion.memory, assertion.session_id)}
        if assertion.memory in self._assertions:
            insort(self._assertions[assertion.memory], assertion, key=lambda each: each.order)

    def is_asserted_in(self, memory: int, source: int | str) -> bool:
        """Whether the event of this number, or the session of this name, has stated the memory."""
        if (memory, source) in self._sources:
            return True
        return memory < FIRST_NEW_NUMBER and assertions.any_from(self.conn, self.owner.number, memory, source)

    def rulings(self, numbers: Collection[int]) -> dict[int, dict[int, Ruling]]:
        """Return each record's rulings, by the number of its partner."""
        if unread := {*numbers}.difference(self._rulings):
            self._rulings |= {number: {} for number in unread}
            for ruling in rulings.involving(self.conn, self.owner.number, unread):
                self._stored_rulings.add(ruling)
                for number in unread & {ruling.record, ruling.other}:
                    self._rulings[number][ruling.partner_of(number)] = ruling
        return {number: self._rulings[number] for number in numbers}

    def rule(self, new: Collection[Ruling]) -> list[Ruling]:
        """Put each ruling in the place of its pair's, if it outranks that. Return those that now stand."""
        standing = self.rulings({number for ruling in new for number in (ruling.record, ruling.other)})
        taken = []
        for ruling in new:
            if not (old := standing[ruling.record].get(ruling.other)) or outranks(ruling, old):
                standing[ruling.record][ruling.other] = standing[ruling.other][ruling.record] = ruling
                taken.append(ruling)
        return taken

    def withdraw_rulings(self, old: Collection[Ruling]) -> None:
        standing = self.rulings({number for ruling in old for number in (ruling.record, ruling.other)})
        for ruling in old:
            standing[ruling.record].pop(ruling.other, None)
            standing[ruling.other].pop(ruling.record, None)

    def add_spans(self, new: Iterable[Stated]) -> None:
        for span in new:
            self._new_spans[span.event].append(span)

    def spans_in(self, events: Collection[int]) -> list[Stated]:
        new = (span for event in events for span in self._new_spans.get(event, ()))
        return [*spans.of_events(self.conn, self.owner.number, events), *new]

    def to_embed(self) -> list[Record]:
        """Return the records whose index entries `commit` may need."""
        return [
            *self.new.memories,
            *(self._records[n] for n, names in self._changed_fields.items() if names & EMBEDDED),
        ]

    def commit(self, ledger: Ledger, owner: int) -> dict[int, int]:
        """Store the changes, and return the number that each new memory got. It can be repeated after a rollback."""
        ledger.cache.expect(self.to_embed())
        ledger.cache.require_all()
        stored = {
            each.number: n for each, n in zip(self.new.memories, ledger.allocate(owner, len(self.new)), strict=True)
        }

        def renumbered(row: T, *names: str) -> T:
            values: dict[str, Any] = {
                name: stored[getattr(row, name)] for name in names if getattr(row, name) in stored
            }
            return replace(row, **values) if values else row

        def as_stored(memory: Record) -> Record:
            return replace(renumbered(memory, "number", "superseded_by"), owner=owner)

        conn, standing = ledger.conn, {ruling for own in self._rulings.values() for ruling in own.values()}
        ledger.add(list(map(as_stored, self.new.memories)))
        ledger.save((as_stored(self._records[number]), names) for number, names in self._changed_fields.items())
        assertions.add(
            conn, owner, [renumbered(each, "memory") for own in self._new_assertions.values() for each in own]
        )
        rulings.remove(conn, owner, list(self._stored_rulings - standing))
        rulings.add(conn, owner, [renumbered(each, "record", "other") for each in standing - self._stored_rulings])
        changes.add(conn, owner, [renumbered(each, "record", "other") for each in self._log])
        new_spans = (span for own in self._new_spans.values() for span in own)
        spans.add(conn, owner, [each._replace(memory=stored.get(each.memory, each.memory)) for each in new_spans])
        quotes.add(conn, owner, [each._replace(memory=stored.get(each.memory, each.memory)) for each in self.quotes])
        connections.link(conn, owner, [(stored.get(memory, memory), other) for memory, other in self.links])
        ledger.revised.add(owner)
        ledger.former_ends[owner] = self._former_ends | ledger.former_ends[owner]
        return stored

    def _load_assertions(self, memories: Iterable[int], stored: dict[int, list[Assertion]]) -> None:
        for number in memories:
            own = [*stored.get(number, ()), *self._new_assertions.get(number, ())]
            self._assertions[number] = sorted(own, key=lambda each: each.order)
