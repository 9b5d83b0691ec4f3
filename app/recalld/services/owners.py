"""Listing, configuring and erasing owners."""

from collections import defaultdict

from recalld.records import Owner
from recalld.schemas.common import Page
from recalld.schemas.erasure import Erased, OwnerErasing
from recalld.schemas.owners import OwnerEdit, OwnerListing, OwnerSettings
from recalld.services.access import Caller, find_owner
from recalld.services.cursors import cut_page, read_cursor
from recalld.services.erasing import erasure, scrubbing
from recalld.services.erasing.authorship import erase_authored
from recalld.services.erasing.tombstones import add_tombstone
from recalld.services.runtime import Runtime
from recalld.services.writing.ledger import Ledger
from recalld.store import index, owners, records


def page(runtime: Runtime, caller: Caller, listing: OwnerListing) -> Page[OwnerSettings]:
    after = read_cursor(listing.cursor, str, str)
    with runtime.database.read() as conn:
        found = owners.page(
            conn,
            caller.tenant,
            only=caller.bound_to,
            kind=listing.kind,
            prefix=listing.prefix,
            after=after,
            limit=listing.limit + 1,
        )
    shown, cursor = cut_page(found, listing.limit, lambda owner: (owner.kind, owner.name))
    return Page[OwnerSettings](items=[_show(owner) for owner in shown], next_cursor=cursor)


def configure(runtime: Runtime, caller: Caller, request: OwnerEdit) -> OwnerSettings:
    caller.require_control(request.owner)
    settings = request.model_dump(exclude_unset=True, exclude={"user_id", "space_id"})
    with runtime.database.write() as conn:
        owners.configure(conn, owners.lock_or_create(conn, caller.tenant, request.owner).number, settings)
        return _show(owners.lock_or_create(conn, caller.tenant, request.owner))


def erase(runtime: Runtime, caller: Caller, request: OwnerErasing) -> Erased:
    """A user's erasure also covers what they wrote in spaces."""
    caller.require_control(request.owner)

    def work(ledger: Ledger) -> Erased:
        # Under the write lock, so that a backup either has the erasure or is older than its tombstone.
        add_tombstone(runtime.settings, caller.tenant, request.owner)
        parts = []
        if owner := find_owner(ledger.conn, caller, request.owner):
            parts.append(_erase_whole(ledger, ledger.lock(owner.number)))
        if request.user_id:
            parts += erase_authored(ledger, caller.tenant, request.user_id)
        totals = {kind: sum(getattr(part, kind) for part in parts) for kind in ("events", "memories", "passages")}
        return Erased.model_validate(totals)

    return erasure.carry_out(runtime, request, work)


def _erase_whole(ledger: Ledger, owner: Owner) -> Erased:
    kinds = defaultdict(int, records.count_by_kind(ledger.conn, owner.number))
    index.drop_owner(ledger.conn, owner.number)
    owners.remove(ledger.conn, owner.number)
    scrubbing.request(ledger.conn)
    return Erased(events=kinds["event"], memories=kinds["memory"], passages=kinds["passage"])


def _show(owner: Owner) -> OwnerSettings:
    return OwnerSettings(
        user_id=owner.user_id, space_id=owner.space_id, narrative=owner.narrative, retention_days=owner.retention_days
    )
