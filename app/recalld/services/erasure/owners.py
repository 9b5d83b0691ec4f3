"""Erasing a whole owner and, for a user, what they did in spaces."""

from collections import defaultdict

from recalld.domain.records import Owner
from recalld.domain.records import OwnerName
from recalld.domain.records import by_owner
from recalld.schemas.erasure import Erased
from recalld.services.documents import service as documents
from recalld.services.memories import removal
from recalld.services.core import scrubbing
from recalld.services.feedback import service as feedback
from recalld.services.core.ledger import Ledger
from recalld.store import assertions, changes, index, keys, owners, receipts, records


def erase_owner(ledger: Ledger, tenant: str, name: OwnerName) -> Erased:
    parts = []
    if owner := owners.named(ledger.conn, tenant, name):
        parts.append(_erase_whole(ledger, ledger.lock(owner.number)))
    if name.kind == "user":
        for space, numbers in sorted(_written_elsewhere(ledger, tenant, name.name).items()):
            parts.append(removal.erase(ledger, ledger.lock(space).number, numbers, name.name))
        parts.append(documents.erase_authored(ledger, tenant, name.name))
        feedback.forget_user(ledger, tenant, name.name)
        changes.forget_author(ledger.conn, tenant, name.name)
        keys.remove_for_user(ledger.conn, tenant, name.name)
    scrubbing.request(ledger.conn)
    totals = {kind: sum(getattr(part, kind) for part in parts) for kind in ("events", "memories", "passages")}
    return Erased.model_validate(totals)


def _erase_whole(ledger: Ledger, owner: Owner) -> Erased:
    kinds = defaultdict(int, records.count_by_kind(ledger.conn, owner.number))
    ledger.lost_retries |= receipts.digests(ledger.conn, owner.number)
    index.drop_owner(ledger.conn, owner.number)
    owners.remove(ledger.conn, owner.number)
    return Erased(events=kinds["event"], memories=kinds["memory"], passages=kinds["passage"])


def _written_elsewhere(ledger: Ledger, tenant: str, author: str) -> dict[int, list[int]]:
    """The user's events by owner, with every owner in which they asserted or edited a memory."""
    touched = assertions.owners_with_author(ledger.conn, tenant, author)
    touched |= changes.owners_with_author(ledger.conn, tenant, author)
    # A memory goes by its assertions, as another member may have stated it too.
    events = (each for each in records.authored(ledger.conn, tenant, author) if each.kind != "memory")
    return {owner: [] for owner in touched} | by_owner((event.owner, event.number) for event in events)
