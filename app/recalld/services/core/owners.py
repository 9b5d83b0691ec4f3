"""Listing, configuring and erasing owners."""

import time

from recalld.domain.records import DAY
from recalld.domain.records import Owner
from recalld.schemas.common import Page
from recalld.schemas.erasure import Erased, OwnerErasing
from recalld.schemas.owners import OwnerEdit, OwnerListing, OwnerSettings
from recalld.services.core.access import Caller
from recalld.services.core.cursors import cut_page
from recalld.services.core.cursors import read_cursor
from recalld.services.erasure import service as erasure
from recalld.services.erasure import journal
from recalld.services.erasure.owners import erase_owner
from recalld.services.core.runtime import Runtime
from recalld.services.core.query_ids import VALID_DAYS
from recalld.services.core.ledger import Ledger
from recalld.services.core.tombstones import Tombstones
from recalld.store import owners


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
        erased, tombstones = (
            erase_owner(ledger, caller.tenant, request.owner),
            Tombstones(runtime, caller.tenant, request.owner),
        )
        # For as long as a turn, an import or a query's id from before it may still arrive.
        in_flight: dict[str, float | None] = {tombstones.of_owner(): ledger.now + VALID_DAYS * DAY}
        journal.record(
            ledger, journal.Entry(scope=tombstones.scope, at=time.time(), whole_owner=True, tombstones=in_flight)
        )
        return erased

    return erasure.carry_out(runtime, request, work)


def _show(owner: Owner) -> OwnerSettings:
    return OwnerSettings(
        user_id=owner.user_id, space_id=owner.space_id, narrative=owner.narrative, retention_days=owner.retention_days
    )
