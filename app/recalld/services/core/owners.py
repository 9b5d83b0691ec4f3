"""Listing owners and tenants, and configuring owners."""

import time
from dataclasses import replace
from typing import Any

from recalld.domain.records import Owner, optional_datetime
from recalld.schemas.common import Page, Paged
from recalld.schemas.owners import ListedOwner, OwnerEdit, OwnerListing, OwnerSettings, ScopeListing, ScopeSize, Tenant
from recalld.services.core.access import Caller, find_owner, page_of_owners
from recalld.services.core.cursors import cut_page, read_cursor
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.store import scopes, stats
from recalld.store.stats import Holdings, TenantTotals


def page(runtime: Runtime, caller: Caller, listing: OwnerListing) -> Page[ListedOwner]:
    """List one page of the owners that the caller may read, with their settings and counts."""
    after = read_cursor(listing.cursor, str, str)
    with runtime.database.read() as conn:
        found = page_of_owners(
            conn,
            caller,
            kind=listing.kind,
            prefix=listing.prefix,
            after=after,
            limit=listing.limit + 1,
        )
        shown, cursor = cut_page(found, listing.limit, lambda owner: (owner.kind, owner.name))
        held = stats.holdings(conn, [owner.number for owner in shown], time.time())
    items = [ListedOwner(**dict(_show(owner)), **_totals(held[owner.number])) for owner in shown]
    return Page[ListedOwner](items=items, next_cursor=cursor)


def page_of_tenants(runtime: Runtime, caller: Caller, listing: Paged) -> Page[Tenant]:
    """List one page of the tenants that have an owner or a key."""
    caller.require_admin()
    (after,) = read_cursor(listing.cursor, str) or [""]
    with runtime.database.read() as conn:
        shown, cursor = cut_page(stats.tenants(conn, after, listing.limit + 1), listing.limit, lambda each: [each.name])
    return Page[Tenant](items=[Tenant(**_totals(each)) for each in shown], next_cursor=cursor)


def page_of_scopes(runtime: Runtime, caller: Caller, listing: ScopeListing) -> Page[ScopeSize]:
    """List one page of an owner's scopes, with their sizes."""
    (after,) = read_cursor(listing.cursor, str) or [""]
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, listing.owner)):
            return Page[ScopeSize](items=[])
        names, cursor = cut_page(scopes.names(conn, owner.number, after), listing.limit, lambda name: [name])
        sizes = scopes.sizes(conn, owner.number, names)
    items = [
        ScopeSize(
            scope=name, memories=sizes[name]["memory"], events=sizes[name]["event"], passages=sizes[name]["passage"]
        )
        for name in names
    ]
    return Page[ScopeSize](items=items, next_cursor=cursor)


def configure(runtime: Runtime, caller: Caller, request: OwnerEdit) -> OwnerSettings:
    """Change an owner's settings, creating the owner if need be."""
    caller.require_control(request.owner)
    settings = request.model_dump(exclude_unset=True, exclude={"user_id", "space_id"})

    def work(ledger: Ledger) -> OwnerSettings:
        owner = ledger.open(caller, request.owner)
        ledger.configure(owner, settings)
        return _show(replace(owner, **settings))

    return transact(runtime, work)


def _totals(row: Holdings | TenantTotals) -> dict[str, Any]:
    return row._asdict() | {"last_active_at": optional_datetime(row.last_active_at)}


def _show(owner: Owner) -> OwnerSettings:
    return OwnerSettings(
        user_id=owner.user_id, space_id=owner.space_id, narrative=owner.narrative, retention_days=owner.retention_days
    )
