"""The scheduler's pass over every owner: expiry, retention, consolidation and decay."""

import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from recalld.domain.records import DAY, Owner, by_owner
from recalld.services.core import retries
from recalld.services.core.access import every_owner
from recalld.services.core.ledger import Ledger, OwnerErased, transact
from recalld.services.core.runtime import Runtime
from recalld.services.memories import removal
from recalld.services.upkeep import consolidation, decay
from recalld.store import erasures, exchanges, listings, receipts, state

_LAST_PASS = "last_upkeep"
_PAGE = 200


def run_if_due(runtime: Runtime) -> None:
    """Run the upkeep pass if its interval has passed. Every worker calls this, and one of them makes the pass."""
    with runtime.database.alone("upkeep", wait=False) as held:
        with runtime.database.read() as conn:
            last = float(state.get(conn, _LAST_PASS) or 0)
        # A last pass in the future was stamped by a wrong clock.
        if held and abs((started := time.time()) - last) >= runtime.settings.upkeep_seconds:
            run(runtime)
            with runtime.database.write() as conn:
                state.put(conn, _LAST_PASS, str(started))


def run(runtime: Runtime) -> None:
    """Run one upkeep pass over every owner."""
    for _ in runtime.pools.paced(_steps(runtime)):
        pass


def _steps(runtime: Runtime) -> Iterator[object]:
    with runtime.database.write() as conn:
        receipts.remove_before(conn, time.time() - retries.KEPT_SECONDS, time.time())
        exchanges.expire(conn, time.time())
        erasures.expire_tombstones(conn, time.time())
    yield from _erase_expired(runtime)
    for owner in every_owner(runtime.database):
        with suppress(OwnerErased):
            yield from _erase_old_events(runtime, owner)
            yield from consolidation.steps(runtime, owner)
            yield from decay.mark_dormant(runtime, owner)
        yield owner


def _erase_expired(runtime: Runtime) -> Iterator[object]:
    cutoff = time.time() - runtime.settings.expiry_grace_days * DAY

    def erase_page(ledger: Ledger) -> bool:
        for owner in sorted({memory.owner for memory in listings.due_for_erasure(ledger.conn, cutoff, _PAGE)}):
            ledger.lock(owner)
        # Read again under the locks, as a caller may just have extended an expiry.
        due = by_owner((each.owner, each.number) for each in listings.due_for_erasure(ledger.conn, cutoff, _PAGE))
        for owner in due.keys() & ledger.owners.keys():
            removal.erase_keeping_decisions(ledger, owner, due[owner])
        return bool(due)

    yield from iter(partial(transact, runtime, erase_page), False)


def _erase_old_events(runtime: Runtime, owner: Owner) -> Iterator[object]:
    if not (days := owner.retention_days or runtime.settings.event_retention_days):
        return

    def erase_page(ledger: Ledger) -> bool:
        ledger.lock(owner.number)
        old = listings.events_before(ledger.conn, owner.number, ledger.now - days * DAY, _PAGE)
        removal.retire_events(ledger, owner.number, old)
        return bool(old)

    yield from iter(partial(transact, runtime, erase_page), False)
