"""The write transaction that every change to records goes through.

Work decides under its owner's lock, so concurrent writes end as if they had come one by one. It may not embed there:
when it needs a vector that is not at hand, it is rolled back, the vector is made, and it runs again.
"""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from recalld.errors import Contended, NotFound, RecalldError, Unavailable
from recalld.records import Kind, Owner, OwnerName, Record, is_searchable
from recalld.services.access import Caller, find_record, no_such_record
from recalld.services.graph import mentioning
from recalld.services.runtime import Runtime
from recalld.services.writing.indexing import Entry, undated
from recalld.services.writing.workbench import EMBEDDED, Workbench
from recalld.store import changes, index, owners, records
from recalld.store.changes import Change
from recalld.store.database import Connection

T = TypeVar("T")

_ATTEMPTS = 12
_LINKED = frozenset({"text", "name", "author"})
_FILTERED = frozenset({"namespace", "session_id", "metadata", "superseded_at", "lapses_at", "expires_at"})


class OwnerErased(NotFound):
    def __init__(self) -> None:
        super().__init__("The owner was erased meanwhile.")


class _NeedsVectors(Exception):
    pass


class Ledger:
    def __init__(self, runtime: Runtime, conn: Connection, workbench: Workbench) -> None:
        self.runtime = runtime
        self.conn = conn
        self.now = time.time()
        self.owners: dict[int, Owner] = {}
        self.afterwards: list[Callable[[], None]] = []
        """Called after the commit, to do at once what a job would otherwise do later."""
        self._workbench = workbench
        self._revised: set[int] = set()

    def open(self, caller: Caller, name: OwnerName) -> Owner:
        """Lock an owner that the caller may write to, creating it if it is new."""
        caller.require(name, write=True)
        owner = owners.lock_or_create(self.conn, caller.tenant, name)
        return self.owners.setdefault(owner.number, owner)

    def lock(self, number: int) -> Owner:
        """For an owner that has been checked against the caller, or for work that has no caller."""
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

    def entries(self, wanted: Sequence[Record]) -> list[Entry]:
        found = [self._entry(record) for record in wanted]
        if any(entry is None for entry in found):
            raise _NeedsVectors
        return [entry for entry in found if entry is not None]

    def add(self, new: Sequence[Record]) -> None:
        """Number, store and index records of one locked owner."""
        if not new:
            return
        owner = self.owners[new[0].owner]
        searchable = [record for record in new if is_searchable(record.text)]
        entries = self.entries(searchable)
        for record, number in zip(new, owners.allocate(self.conn, owner.number, len(new)), strict=True):
            record.number = number
        records.add(self.conn, owner.tenant, new)
        if searchable:
            index.add(self.conn, searchable, entries)
        self._revise(new)

    def change(self, record: Record, **values: Any) -> dict[str, Any]:
        """Set fields, keep the index in step, and return what the changed ones were before."""
        previous = {name: getattr(record, name) for name, value in values.items() if getattr(record, name) != value}
        if not previous:
            return previous
        for name in previous:
            setattr(record, name, values[name])
        records.save(self.conn, [record], previous)
        if previous.keys() & _LINKED:
            mentioning.reread(self.conn, record)
        if previous.keys() & EMBEDDED:
            self._reindex(record)
        elif previous.keys() & _FILTERED and is_searchable(record.text):
            index.refresh(self.conn, [record])
        self._revise([record])
        return previous

    def remove(self, owner: int, numbers: Collection[int]) -> None:
        """Delete rows and, by cascade, what was derived from them. `erasing.erasure` sees to the consequences."""
        index.remove(self.conn, owner, list(numbers))
        records.remove(self.conn, owner, numbers)
        self._revised.add(owner)

    def log(self, record: Record, action: str, reason: str, **details: Any) -> None:
        changes.add(self.conn, record.owner, [Change(record.number, time.time(), action, reason, **details)])
        self._revised.add(record.owner)

    def close(self) -> None:
        if self._workbench.wanted:
            raise _NeedsVectors
        if self._revised:
            owners.bump_versions(self.conn, self._revised)

    def _revise(self, changed: Iterable[Record]) -> None:
        self._revised.update(record.owner for record in changed if record.kind == "memory")

    def _reindex(self, record: Record) -> None:
        index.remove(self.conn, record.owner, [record.number])
        if is_searchable(record.text) and (entry := self._entry(record)) is not None:
            index.add(self.conn, [record], [entry])

    def _entry(self, record: Record) -> Entry | None:
        entry = self._workbench.entry(record)
        return undated(entry) if entry and self.lock(record.owner).narrative else entry


def transact(runtime: Runtime, work: Callable[[Ledger], T], expected: Iterable[Record] = ()) -> T:
    """`work` may run more than once: it changes nothing but the database, and the times of new records are fixed.

    The records that it is `expected` to add are embedded first, which spares it an attempt.
    """
    workbench = Workbench(runtime.embedder, expected)
    for _ in range(_ATTEMPTS):
        try:
            with runtime.database.write() as conn:
                ledger = Ledger(runtime, conn, workbench)
                result = work(ledger)
                ledger.close()
        except _NeedsVectors:
            workbench.make_wanted()
        except Contended:
            continue
        else:
            for step in ledger.afterwards:
                # The write stands, so the caller must not be told that it failed.
                with suppress(RecalldError):
                    step()
            return result
    raise Unavailable("The owner kept changing while this write was prepared. Retry it.")
