"""Erasing what one user wrote in spaces."""

from dataclasses import replace
from typing import Any

from recalld.records import Owner
from recalld.schemas.erasure import Erased
from recalld.services import documents
from recalld.services.erasing import erasure, scrubbing
from recalld.services.facts import judging
from recalld.services.learning import feedback
from recalld.services.writing.ledger import Ledger
from recalld.services.writing.redaction import FREE_TEXT
from recalld.store import assertions, changes, records
from recalld.store.changes import Change


def erase_authored(ledger: Ledger, tenant: str, author: str) -> list[Erased]:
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
    parts.append(documents.erase_authored(ledger, tenant, author))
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
