"""Import. The whole file is checked and embedded before anything is stored, and one transaction makes it visible."""

import time
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import IO

from recalld.domain.records import NO_TENANT, Owner, OwnerName, new_id
from recalld.errors import Conflict
from recalld.schemas.documents import Progress
from recalld.schemas.transfer import Imported, Importing
from recalld.services.core import jobs, scrubbing
from recalld.services.core.access import Caller, all_owners, service_caller
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.pools import BULK_SHARE
from recalld.services.core.tombstones import Tombstones
from recalld.services.events.tracing import TRACING
from recalld.services.memories.jobs import SETTLING
from recalld.services.transfer.converting import as_our_own
from recalld.services.transfer.importer import Importer
from recalld.services.transfer.parsing import parse_file
from recalld.services.transfer.spool import Spool

SHORT_TRANSACTION = 1000
"""Records. A larger import builds its new owners unseen, in many transactions."""
_LOCK = "import"
_UNSEEN = service_caller(NO_TENANT)


def import_file(
    runtime: Runtime, caller: Caller, request: Importing, file: IO[bytes]
) -> Generator[Progress | Imported, None, None]:
    """Yields progress once the file has passed its checks, and the result last. Closing it early stores nothing."""
    started = time.time()
    with closing(Spool(runtime.settings.data_dir)) as spool:
        with as_our_own(runtime.settings.data_dir, request, file) as (asked, lines, warnings):
            batches, redacted, unwritable = parse_file(caller, asked, lines, spool)
        importers = [Importer(runtime, caller, batch, spool) for batch in batches]
        progress = Progress(done=0, total=sum(len(batch.kinds) for batch in batches))
        yield progress
        steps = (size for importer in importers for size in importer.prepare(embed=not request.dry_run))
        for size in runtime.pools.paced(steps, BULK_SHARE):
            yield (progress := Progress(done=progress.done + size, total=progress.total))
        if not request.dry_run:
            _store(runtime, caller, importers, started)
    counts = sum((importer.counts for importer in importers), Counter[str]())
    notes = {
        "tenant": caller.tenant,
        "redacted": redacted,
        "warnings": warnings,
        "unwritable_space_ids": unwritable,
        "dry_run": request.dry_run,
    }
    yield Imported.model_validate({**counts, **notes})


def sweep(runtime: Runtime) -> None:
    """Remove what an import had built when its process died."""
    with runtime.database.alone(_LOCK, wait=False) as held:
        if held:
            _drop_unseen(runtime)


def _store(runtime: Runtime, caller: Caller, importers: Sequence[Importer], started: float) -> None:
    with runtime.database.alone(_LOCK):
        try:
            _drop_unseen(runtime)
            is_large = sum(importer.counts.total() for importer in importers) > SHORT_TRANSACTION
            built = {each: _build_unseen(runtime, each) for each in importers if is_large and each.is_new_owner}

            def publish(ledger: Ledger) -> list[Owner]:
                published = [importer.publish(ledger, built.get(importer)) for importer in importers]
                _refuse_erased(ledger, caller, importers, started)
                return published

            stored = transact(runtime, publish)
        finally:
            _drop_unseen(runtime)
    for owner in stored:
        for kind in (SETTLING, TRACING):
            jobs.finish_pending(runtime, kind, owner.number)


def _build_unseen(runtime: Runtime, importer: Importer) -> Owner:
    owner = transact(runtime, lambda ledger: ledger.open(_UNSEEN, OwnerName(importer.name.kind, new_id())))
    for step in runtime.pools.paced(importer.steps(owner), BULK_SHARE):
        transact(runtime, step)
    return owner


def _refuse_erased(ledger: Ledger, caller: Caller, importers: Sequence[Importer], started: float) -> None:
    concerned = (Tombstones(ledger.runtime, caller.tenant, name) for name in _concerned(importers))
    if any(each.any_since(ledger.conn, [each.of_owner()], started) for each in concerned):
        raise Conflict("An owner in the file was erased while it was imported, so nothing was stored.")


def _concerned(importers: Sequence[Importer]) -> Iterator[OwnerName]:
    for importer in importers:
        yield importer.name
        yield from (OwnerName("user", author) for author in importer.batch.authors)


def _drop_unseen(runtime: Runtime) -> None:
    with runtime.database.read() as conn:
        unseen = all_owners(conn, _UNSEEN)
    for owner in unseen:
        transact(runtime, partial(_drop, owner))


def _drop(owner: Owner, ledger: Ledger) -> None:
    ledger.remove_owner(owner)
    scrubbing.request(ledger.conn)
