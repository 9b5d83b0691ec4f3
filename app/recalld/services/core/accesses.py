"""Writes the accesses and counts that queries have gathered in memory."""

from contextlib import suppress
from functools import partial

from recalld.services.core.ledger import Ledger, OwnerErased, transact
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.accesses import Gathered
from recalld.store import counters, records


def write_accesses(runtime: Runtime) -> None:
    """Store the access times and counts that were gathered in memory."""
    if gathered := runtime.accesses.take():
        transact(runtime, partial(_write, gathered=gathered))


def _write(ledger: Ledger, gathered: dict[int, Gathered]) -> None:
    for owner, (times, counts) in sorted(gathered.items()):
        with suppress(OwnerErased):
            ledger.lock(owner)
            ledger.note_activity(owner)
            counters.add(ledger.conn, owner, counts)
            for record in records.numbered(ledger.conn, owner, times.keys()).values():
                ledger.change(
                    record, last_accessed_at=max(record.last_accessed_at, times[record.number]), dormant=False
                )
