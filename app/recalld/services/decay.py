"""Marks faded memories dormant, and writes the accesses that keep others strong. Decay never deletes."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from recalld.ranking.weights import DORMANT_BELOW, fades, strength
from recalld.records import Owner, Record
from recalld.services.accesses import Gathered
from recalld.services.cursors import in_time
from recalld.services.ledger import Ledger, OwnerErased, transact
from recalld.services.runtime import Runtime
from recalld.store import counters, listings, records

_PAGE = 200


def mark_dormant(runtime: Runtime, owner: Owner) -> Iterator[None]:
    """Yields after each page, so that the caller can give way."""
    after = None
    while True:
        with runtime.database.read() as conn:
            page = listings.page(conn, owner.number, "memory", limit=_PAGE, after=after, dormant=False)
        if faded := [memory.number for memory in page if _has_faded(runtime, owner, memory)]:
            transact(runtime, partial(_put_to_sleep, owner=owner.number, numbers=faded))
        if len(page) < _PAGE:
            return
        after = in_time(page[-1])
        yield


def write_accesses(runtime: Runtime) -> None:
    if gathered := runtime.accesses.take():
        transact(runtime, partial(_write, gathered=gathered))


def _has_faded(runtime: Runtime, owner: Owner, memory: Record) -> bool:
    return (
        fades(memory, owner) and strength(memory, owner, time.time(), runtime.settings.half_life_days) < DORMANT_BELOW
    )


def _put_to_sleep(ledger: Ledger, owner: int, numbers: list[int]) -> None:
    locked = ledger.lock(owner)
    for memory in records.numbered(ledger.conn, owner, numbers).values():
        if _has_faded(ledger.runtime, locked, memory):
            ledger.change(memory, dormant=True)


def _write(ledger: Ledger, gathered: dict[int, Gathered]) -> None:
    for owner, (times, counts) in sorted(gathered.items()):
        with suppress(OwnerErased):
            ledger.lock(owner)
            counters.add(ledger.conn, owner, counts)
            for record in records.numbered(ledger.conn, owner, times.keys()).values():
                ledger.change(
                    record, last_accessed_at=max(record.last_accessed_at, times[record.number]), dormant=False
                )
