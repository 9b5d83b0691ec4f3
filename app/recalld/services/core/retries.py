"""Makes a write with an `Idempotency-Key` happen once. The receipt commits with the write."""

from collections.abc import Callable
from typing import NamedTuple

from recalld.domain.records import DAY
from recalld.errors import Conflict, Invalid
from recalld.services.core.access import Caller
from recalld.services.core.ledger import Ledger
from recalld.store import erasures, receipts
from recalld.store.receipts import Receipt, RowKind

KEPT_SECONDS = DAY
SCOPE = "retries"
"""Of the tombstones of requests. Their digests cover the tenant and the key."""


class Written(NamedTuple):
    """What a write made of one of its inputs."""

    owner: int
    number: int
    created: bool


def once(
    ledger: Ledger, caller: Caller, write: Callable[[], list[Written]], written: RowKind = "record"
) -> list[Written]:
    """Call it with the owners locked."""
    if caller.retry is None:
        return write()
    digest, fingerprint = caller.retry
    if erasures.find_tombstones(ledger.conn, SCOPE, [digest]):
        raise Conflict("This request was carried out, and what it stored has been erased since, in whole or in part.")
    if kept := receipts.find(ledger.conn, ledger.owners, digest):
        if kept[0].fingerprint != fingerprint:
            raise Invalid("Idempotency-Key: it was used for another request. Use a new key for each write.")
        if len(kept) < kept[0].total:
            raise Conflict("This request was carried out, and some of its records have expired since.")
        return [Written(each.owner, each.number, each.created) for each in kept]
    outcomes = write()
    new = [Receipt(position, len(outcomes), fingerprint, *outcome) for position, outcome in enumerate(outcomes)]
    receipts.add(ledger.conn, digest, written, new, ledger.now)
    return outcomes
