"""Import. The whole file is checked and embedded before anything is stored, and one transaction makes it visible."""

import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import IO

from recalld.errors import Conflict
from recalld.domain.records import NO_TENANT
from recalld.domain.records import Owner
from recalld.domain.records import OwnerName
from recalld.domain.records import new_id
from recalld.schemas.documents import Progress
from recalld.schemas.transfer import Imported, Importing
from recalld.services.core.access import Caller
from recalld.services.core import jobs as work
from recalld.services.core import scrubbing
from recalld.services.events.tracing import TRACING
from recalld.services.core.runtime import Runtime
from recalld.services.transfer.importer import Delivery
from recalld.services.transfer.parsing import read_parcels
from recalld.services.memories.jobs import SETTLING
from recalld.services.transfer.spool import Spool
from recalld.services.core.ledger import Ledger
from recalld.services.core.ledger import transact
from recalld.services.core.tombstones import Tombstones
from recalld.store import index, owners

__all__ = ["SETTLING", "import_file", "sweep"]

SHORT_TRANSACTION = 1000
"""Records. A larger import builds its new owners unseen, in many transactions."""
_LOCK = "import"
_SHARE_WHILE_BUSY = 0.25


def import_file(
    runtime: Runtime, caller: Caller, request: Importing, file: IO[bytes]
) -> Generator[Progress | Imported, None, None]:
    """Yields progress once the file has passed its checks, and the result last. Closing it early stores nothing."""
    started = time.time()
    with closing(Spool(runtime.settings.data_dir)) as spool:
        parcels, redacted, unwritable = read_parcels(caller, request, file, spool)
        deliveries = [Delivery(runtime, caller, parcel, spool) for parcel in parcels]
        progress = Progress(done=0, total=sum(len(parcel.kinds) for parcel in parcels))
        yield progress
        steps = (size for delivery in deliveries for size in delivery.prepare(embed=not request.dry_run))
        for size in runtime.lanes.paced(steps, _SHARE_WHILE_BUSY):
            yield (progress := Progress(done=progress.done + size, total=progress.total))
        if not request.dry_run:
            _store(runtime, caller, deliveries, started)
    counts = sum((delivery.counts for delivery in deliveries), Counter[str]())
    notes = {
        "tenant": caller.tenant,
        "redacted": redacted,
        "unwritable_space_ids": unwritable,
        "dry_run": request.dry_run,
    }
    yield Imported.model_validate({**counts, **notes})


def sweep(runtime: Runtime) -> None:
    """Remove what an import had built when its process died."""
    with runtime.database.alone(_LOCK, wait=False) as held:
        if held:
            _drop_unseen(runtime)


def _store(runtime: Runtime, caller: Caller, deliveries: Sequence[Delivery], started: float) -> None:
    with runtime.database.alone(_LOCK):
        try:
            _drop_unseen(runtime)
            is_large = sum(delivery.counts.total() for delivery in deliveries) > SHORT_TRANSACTION
            built = {each: _build_unseen(runtime, each) for each in deliveries if is_large and each.is_new_owner}

            def publish(ledger: Ledger) -> list[Owner]:
                published = [delivery.publish(ledger, built.get(delivery)) for delivery in deliveries]
                _refuse_erased(ledger, caller, deliveries, started)
                return published

            stored = transact(runtime, publish)
        finally:
            _drop_unseen(runtime)
    for owner in stored:
        for kind in (SETTLING, TRACING):
            work.finish_pending(runtime, kind, owner.number)


def _build_unseen(runtime: Runtime, delivery: Delivery) -> Owner:
    with runtime.database.write() as conn:
        owner = owners.lock_or_create(conn, NO_TENANT, OwnerName(delivery.name.kind, new_id()))
    for step in runtime.lanes.paced(delivery.steps(owner), _SHARE_WHILE_BUSY):
        transact(runtime, step)
    return owner


def _refuse_erased(ledger: Ledger, caller: Caller, deliveries: Sequence[Delivery], started: float) -> None:
    concerned = (Tombstones(ledger.runtime, caller.tenant, name) for name in _concerned(deliveries))
    if any(each.any_since(ledger.conn, [each.of_owner()], started) for each in concerned):
        raise Conflict("An owner in the file was erased while it was imported, so nothing was stored.")


def _concerned(deliveries: Sequence[Delivery]) -> Iterator[OwnerName]:
    for delivery in deliveries:
        yield delivery.name
        yield from (OwnerName("user", author) for author in delivery.parcel.authors)


def _drop_unseen(runtime: Runtime) -> None:
    with runtime.database.read() as conn:
        unseen = owners.page(conn, NO_TENANT, only=None)
    for owner in unseen:
        with runtime.database.write() as conn:
            index.drop_owner(conn, owner.number)
            owners.remove(conn, owner.number)
            scrubbing.request(conn)
