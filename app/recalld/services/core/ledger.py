"""The write transaction that every change to records goes through.

Work runs under its owner's lock, so concurrent writes end as if they had come one by one. Nothing slow may happen
there: work that needs an uncached vector or judgement is rolled back, and runs again once that is computed.
"""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

from recalld.domain.provenance import Change
from recalld.domain.records import Kind, Owner, OwnerName, Record, is_searchable
from recalld.errors import Contended, NotFound, RecalldError, Unavailable
from recalld.services.core import mentions, unreadable
from recalld.services.core.access import Caller, find_record, no_such_record
from recalld.services.core.cache import EMBEDDED, NotReady, WriteCache
from recalld.services.core.indexing import IndexEntry, undated
from recalld.services.core.redaction import FREE_TEXT, without_secrets
from recalld.services.core.runtime import Runtime
from recalld.store import changes, documents, owners, receipts, records
from recalld.store.database import Connection
from recalld.store.documents import StoredDocument
from recalld.store.index import writing as index_writing

T = TypeVar("T")

_MOST_ATTEMPTS = 100
_LINKED = frozenset({"text", "name", "author"})
_FILTERED = frozenset({"scope", "namespace", "session_id", "superseded_at", "lapses_at", "expires_at"})
_PLACEMENT = ("occurred_at", "last_accessed_at", "superseded_at", "page", "offset", "location", "metadata")
# No judgement depends on these, so they do not raise the owner's version.
_ACCESS_FIELDS = frozenset({"last_accessed_at", "dormant"})
_log = logging.getLogger(__name__)


class OwnerErased(NotFound):
    """Raised when an owner is erased while a write for it is under way."""

    def __init__(self) -> None:
        super().__init__("The owner was erased meanwhile.")


class Ledger:
    """One attempt at a write."""

    def __init__(self, runtime: Runtime, conn: Connection, cache: WriteCache, attempt: int) -> None:
        self.runtime = runtime
        self.conn = conn
        self.cache = cache
        self.attempt = attempt
        self.now = time.time()
        self.owners: dict[int, Owner] = {}
        self.revised: set[int] = set()
        """The owners whose memories have changed. Their version rises at the commit."""
        self.to_reserve: list[Owner] = []
        """The owners that the next attempt must wait for, and then have to itself."""
        self.lost_retries: set[str] = set()
        """The digests of the retryable requests whose records have been removed."""
        self.former_ends: dict[int, dict[int, float | None]] = defaultdict(dict)
        """By owner, the `superseded_at` that each memory had before this write changed it."""
        self.afterwards: list[Callable[[], None]] = []
        """Called after the commit, to do at once what a job would otherwise do later."""

    def open(self, caller: Caller, name: OwnerName) -> Owner:
        """Lock an owner that the caller may write to, creating it if it is new."""
        caller.require(name, write=True)
        owner = owners.lock_or_create(self.conn, caller.tenant, name)
        return self.owners.setdefault(owner.number, owner)

    def lock(self, number: int) -> Owner:
        """Lock an owner that has been checked against the caller, or for work that has no caller."""
        if number not in self.owners:
            if not (owner := owners.numbered(self.conn, number, lock=True)):
                raise OwnerErased
            self.owners[number] = owner
        return self.owners[number]

    def record(self, caller: Caller, record_id: str, kind: Kind | None = None, *, write: bool = True) -> Record:
        """Lock a record's owner, and read the record under that lock."""
        owner, record = find_record(self.conn, caller, record_id, kind, write=write)
        self.lock(owner.number)
        if locked := records.numbered(self.conn, owner.number, [record.number]):
            return locked[record.number]
        raise no_such_record(kind)

    def configure(self, owner: Owner, settings: dict[str, Any]) -> None:
        """Change a locked owner's settings."""
        owners.configure(self.conn, owner.number, settings)

    def remove_owner(self, owner: Owner) -> None:
        """Delete a locked owner and, by cascade, all that it has."""
        self.lost_retries |= receipts.digests(self.conn, owner.number)
        index_writing.drop_owner(self.conn, owner.number)
        owners.remove(self.conn, owner.number)

    def allocate(self, owner: int, count: int) -> range:
        """Return the numbers for a locked owner's next records."""
        return owners.allocate(self.conn, owner, count, self.now) if count else range(0)

    def note_activity(self, owner: int) -> None:
        """Record that a locked owner is in use, though it stores nothing."""
        owners.note_activity(self.conn, owner, self.now)

    def add(self, new: Sequence[Record]) -> None:
        """Store and index records of one locked owner, and number those that have no number."""
        if not new:
            return
        owner = self.owners[new[0].owner]
        for record in new:
            _redact(record, FREE_TEXT)
        searchable = [record for record in new if is_searchable(record.text)]
        entries = self._entries(searchable)
        unnumbered = [record for record in new if not record.number]
        for record, number in zip(unnumbered, self.allocate(owner.number, len(unnumbered)), strict=True):
            record.number = number
        records.add(self.conn, owner.tenant, new)
        index_writing.add(self.conn, searchable, entries)
        unreadable.count(self.runtime, self.conn, searchable)
        self.revised.update(record.owner for record in new if record.kind == "memory")

    def change(self, record: Record, **values: Any) -> dict[str, Any]:
        """Set fields, keep the index in step, and return what the changed ones were before."""
        previous = record.update(**values)
        self.save([(record, previous.keys())])
        return previous

    def save(self, changed: Iterable[tuple[Record, Collection[str]]]) -> None:
        """Write the named fields of each record of one owner, and keep the index in step."""
        by_fields = defaultdict(list)
        for record, names in changed:
            # An event's spans count on its offsets, and it changes only by a resent message or by blanking.
            _redact(record, names if record.kind == "memory" else ())
            by_fields[frozenset(names)].append(record)
        by_fields.pop(frozenset(), None)
        self.cache.expect(record for names, group in by_fields.items() if names & EMBEDDED for record in group)
        self.cache.require_all()
        for names, group in by_fields.items():
            self._save_alike(group, names)

    def place_passages(self, passages: Sequence[Record]) -> None:
        """Write where and when these passages stand in their document. Their words have not changed."""
        records.save(self.conn, passages, _PLACEMENT)
        index_writing.refresh(self.conn, passages)

    def remove(self, owner: int, numbers: Collection[int]) -> None:
        """Delete rows and, by cascade, what was derived from them. `memories.removal` sees to the consequences."""
        self.lost_retries |= receipts.digests(self.conn, owner, "record", numbers)
        index_writing.remove(self.conn, owner, list(numbers))
        records.remove(self.conn, owner, numbers)
        self.revised.add(owner)

    def remove_document(self, document: StoredDocument) -> None:
        """Delete a document and its versions, but not its passages."""
        self.lost_retries |= receipts.digests(self.conn, document.owner, "document", [document.number])
        documents.remove(self.conn, document)

    def log(self, record: Record, action: str, reason: str, at: float | None = None, **details: Any) -> None:
        """Add an entry to a record's history."""
        changes.add(self.conn, record.owner, [Change(record.number, at or time.time(), action, reason, **details)])

    def _close(self, reserved: Collection[Owner]) -> None:
        self.cache.require_all()
        held = {(owner.kind, owner.name) for owner in reserved}
        unreserved = [owner for owner in map(self.lock, self.revised) if (owner.kind, owner.name) not in held]
        if any(map(self.runtime.reservations.is_reserved, unreserved)):
            self.to_reserve += unreserved
            raise NotReady
        if self.revised:
            owners.bump_versions(self.conn, self.revised)

    def _save_alike(self, group: list[Record], names: frozenset[str]) -> None:
        searchable = sorted((record for record in group if is_searchable(record.text)), key=lambda each: each.number)
        entries = self._entries(searchable) if names & EMBEDDED else []
        for record in group:
            if record.claims and not is_searchable(record.text):
                record.claims = ()
        records.save(self.conn, group, sorted(names | {"claims"} if names & EMBEDDED else names))
        for record in group if names & _LINKED else ():
            mentions.reread(self.conn, record)
        if names & EMBEDDED:
            index_writing.remove(self.conn, group[0].owner, [record.number for record in group])
            # One at a time, as each takes its place in its chat from the records before it.
            for record, entry in zip(searchable, entries, strict=True):
                index_writing.add(self.conn, [record], [entry])
        elif names & _FILTERED:
            index_writing.refresh(self.conn, searchable)
        if names - _ACCESS_FIELDS:
            self.revised.update(record.owner for record in group if record.kind == "memory")

    def _entries(self, wanted: Sequence[Record]) -> list[IndexEntry]:
        """Return the records' index entries, and give each memory the claims that came with its own."""
        found = [entry for entry in self.cache.entries(wanted) if entry]
        self.cache.require_all()
        for record, entry in zip(wanted, found, strict=True):
            record.claims = entry.claims
        return list(map(undated, found)) if wanted and self.lock(wanted[0].owner).narrative else found


def _redact(record: Record, names: Collection[str]) -> None:
    """No secret gets past this. A service redacts first only to report the kinds, and is then not checked again."""
    record.update(**without_secrets({name: getattr(record, name) for name in FREE_TEXT if name in names})[0])


def transact(runtime: Runtime, work: Callable[[Ledger], T], expected: Iterable[Record] = ()) -> T:
    """Run `work` in a write transaction, as often as it takes, and return its result.

    So it must change nothing but the database, and the times of its new records must be fixed. The records that it is
    `expected` to add are embedded first, which spares it an attempt.
    """
    cache = WriteCache(runtime.embedder)
    cache.expect(expected)
    ledger, result = _attempt_until_committed(runtime, work, cache)
    for step in ledger.afterwards:
        try:
            step()
        except RecalldError as error:
            # The write stands, so the caller must not be told that it failed. A job or the scheduler tries again.
            _log.warning("A step after a write is left for later", extra={"fields": {"cause": str(error)}})
    return result


def _attempt_until_committed(runtime: Runtime, work: Callable[[Ledger], T], cache: WriteCache) -> tuple[Ledger, T]:
    reserved: list[Owner] = []
    with ExitStack() as holding:
        for attempt in range(_MOST_ATTEMPTS):
            try:
                cache.fill()
                with runtime.database.write() as conn:
                    ledger = Ledger(runtime, conn, cache, attempt)
                    result = work(ledger)
                    ledger._close(reserved)
            except NotReady:
                if ledger.to_reserve:
                    # All are taken anew and in one order, so that two writes cannot wait for each other.
                    holding.close()
                    reserved += ledger.to_reserve
                    holding.enter_context(runtime.reservations.hold(reserved))
            except Contended:
                continue
            else:
                return ledger, result
    raise Unavailable("The owner kept changing while this write was prepared. Retry it.")
