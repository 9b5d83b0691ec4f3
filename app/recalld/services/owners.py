"""Listing, configuring and erasing owners."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from recalld.records import Owner
from recalld.schemas.common import Page
from recalld.schemas.erasure import Erased, OwnerErasing
from recalld.schemas.owners import OwnerEdit, OwnerListing, OwnerSettings
from recalld.services import erasure, feedback, judging, scrubbing
from recalld.services.access import Caller, find_owner
from recalld.services.cursors import cut_page, read_cursor
from recalld.services.ledger import Ledger
from recalld.services.redaction import FREE_TEXT
from recalld.services.runtime import Runtime
from recalld.services.tombstones import add_tombstone
from recalld.store import assertions, changes, index, owners, records
from recalld.store.changes import Change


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
            parts += _erase_authored(ledger, caller.tenant, request.user_id)
        totals = {kind: sum(getattr(part, kind) for part in parts) for kind in ("events", "memories", "passages")}
        return Erased.model_validate(totals)

    return erasure.carry_out(runtime, request, work)


def _erase_whole(ledger: Ledger, owner: Owner) -> Erased:
    kinds = defaultdict(int, records.count_by_kind(ledger.conn, owner.number))
    index.drop_owner(ledger.conn, owner.number)
    owners.remove(ledger.conn, owner.number)
    scrubbing.request(ledger.conn)
    return Erased(events=kinds["event"], memories=kinds["memory"], passages=kinds["passage"])


def _erase_authored(ledger: Ledger, tenant: str, author: str) -> list[Erased]:
    written: dict[int, list[int]] = {owner: [] for owner in assertions.owners_with_author(ledger.conn, tenant, author)}
    for record in records.authored(ledger.conn, tenant, author):
        # A memory goes by its assertions, as another member may have stated it too.
        if record.kind != "memory":
            written.setdefault(record.owner, []).append(record.number)
    parts = []
    for owner, numbers in sorted(written.items()):
        ledger.lock(owner)
        parts.append(erasure.erase(ledger, owner, numbers))
        parts.append(erasure.erase_unasserted(ledger, owner, assertions.withdraw_author(ledger.conn, owner, author)))
    for owner, number in changes.edited_by(ledger.conn, tenant, author):
        _take_back_edits(ledger, ledger.lock(owner), number, author)
    feedback.forget_user(ledger, tenant, author)
    changes.forget_author(ledger.conn, tenant, author)
    scrubbing.request(ledger.conn)
    return parts


def _take_back_edits(ledger: Ledger, owner: Owner, number: int, author: str) -> None:
    """The words that a user put into another's memory go, from the memory and from its earlier versions."""
    kept: list[Change] = []
    before_them: dict[str, Any] = {}
    for change in changes.of(ledger.conn, owner.number, [number]):
        if change.action == "edited" and change.author == author:
            before_them = {name: change.previous[name] for name in change.previous.keys() & FREE_TEXT} | before_them
        else:
            kept.append(
                replace(change, previous={name: before_them.pop(name, old) for name, old in change.previous.items()})
            )
    changes.rewrite(ledger.conn, owner.number, number, kept)
    memory = records.numbered(ledger.conn, owner.number, [number])[number]
    if ledger.change(memory, **before_them):
        judging.revise(ledger, memory)


def _show(owner: Owner) -> OwnerSettings:
    return OwnerSettings(
        user_id=owner.user_id, space_id=owner.space_id, narrative=owner.narrative, retention_days=owner.retention_days
    )
