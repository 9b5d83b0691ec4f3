"""Erasing a whole owner and, for a user, what they did in spaces."""

from collections import defaultdict

from recalld.domain.records import Owner, OwnerName, by_owner
from recalld.schemas.erasure import Erased
from recalld.services.core import scrubbing
from recalld.services.core.access import find_owner, service_caller
from recalld.services.core.ledger import Ledger
from recalld.services.documents import service as documents
from recalld.services.memories import removal
from recalld.store import assertions, changes, keys, lessons, records, votes


def erase_owner(ledger: Ledger, tenant: str, name: OwnerName) -> Erased:
    """Erase an owner and, for a user, also their keys, their feedback and what they wrote in spaces."""
    parts = []
    if owner := find_owner(ledger.conn, service_caller(tenant), name):
        parts.append(_erase_whole(ledger, ledger.lock(owner.number)))
    if name.kind == "user":
        for space, numbers in sorted(_written_elsewhere(ledger, tenant, name.name).items()):
            parts.append(removal.erase(ledger, ledger.lock(space).number, numbers, name.name))
        parts.append(documents.erase_authored(ledger, tenant, name.name))
        _take_back_feedback(ledger, tenant, name.name)
        changes.forget_author(ledger.conn, tenant, name.name)
        keys.remove_for_user(ledger.conn, tenant, name.name)
    scrubbing.request(ledger.conn)
    totals = {kind: sum(getattr(part, kind) for part in parts) for kind in ("events", "memories", "passages")}
    return Erased.model_validate(totals)


def _erase_whole(ledger: Ledger, owner: Owner) -> Erased:
    kinds = defaultdict(int, records.count_by_kind(ledger.conn, owner.number))
    ledger.remove_owner(owner)
    return Erased(events=kinds["event"], memories=kinds["memory"], passages=kinds["passage"])


def _written_elsewhere(ledger: Ledger, tenant: str, author: str) -> dict[int, list[int]]:
    """The user's events by owner, with every owner in which they asserted or edited a memory."""
    touched = assertions.owners_with_author(ledger.conn, tenant, author)
    touched |= changes.owners_with_author(ledger.conn, tenant, author)
    # A memory goes by its assertions, as another member may have stated it too.
    events = (each for each in records.authored(ledger.conn, tenant, author) if each.kind != "memory")
    return {owner: [] for owner in touched} | by_owner((event.owner, event.number) for event in events)


def _take_back_feedback(ledger: Ledger, tenant: str, user: str) -> None:
    """Take back what a user's feedback did in the tenant's spaces, and erase the questions that they asked there."""
    lessons.forget_user(ledger.conn, tenant, user)
    for vote in votes.of_voter(ledger.conn, tenant, f"user:{user}"):
        ledger.lock(vote.owner)
        votes.remove(ledger.conn, vote)
        for record in records.numbered(ledger.conn, vote.owner, [vote.record]).values():
            ledger.change(record, weight=vote.taken_from(record.weight))
