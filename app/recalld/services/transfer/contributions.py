"""Brings back what a person did to records that the owner still has: their repeats, edits and votes."""

from collections.abc import Sequence
from typing import Any

from recalld.domain.provenance import Change
from recalld.domain.records import Record
from recalld.domain.timeline import Assertion
from recalld.services.core.ledger import Ledger
from recalld.services.memories.service import edit_fields
from recalld.store import assertions, changes, records, votes
from recalld.store.votes import Vote

Row = dict[str, Any]

# Times in a file have microseconds.
_SAME_TIME = 2e-6


def restore(ledger: Ledger, owner: int, kind: str, rows: Sequence[Row]) -> None:
    """Store those of these rows that the owner lacks. What somebody has changed since stays as it is."""
    subject, add = _RESTORERS[kind]
    stored = records.numbered(ledger.conn, owner, {row[subject] for row in rows})
    for row in rows:
        add(ledger, stored[row[subject]], row)


def _assertion(ledger: Ledger, memory: Record, row: Row) -> None:
    standing = assertions.of(ledger.conn, memory.owner, [memory.number]).get(memory.number, [])
    if all(abs(each.recorded_at - row["recorded_at"]) > _SAME_TIME for each in standing):
        assertions.add(ledger.conn, memory.owner, [Assertion(**row)])
        ledger.change(memory, occurred_at=min(memory.occurred_at, row["at"]))


def _change(ledger: Ledger, record: Record, row: Row) -> None:
    log = changes.of(ledger.conn, record.owner, [record.number])
    if any(abs(each.at - row["at"]) <= _SAME_TIME for each in log):
        return
    changed_since = {name for each in log if each.at > row["at"] for name in each.previous}
    if row["action"] == "feedback":
        changes.add(ledger.conn, record.owner, [Change(**{name: row[name] for name in row.keys() - {"values"}})])
    elif record.kind == "memory":
        values = {name: value for name, value in row["values"].items() if name not in changed_since}
        edit_fields(ledger, record, values, row["author"], row["reason"], at=row["at"])


def _vote(ledger: Ledger, record: Record, row: Row) -> None:
    if not votes.find(ledger.conn, record.owner, record.number, row["voter"]):
        votes.put(ledger.conn, vote := Vote(owner=record.owner, **row))
        if vote.shared:
            ledger.change(record, weight=min(max(record.weight + vote.moved, 0.0), 1.0))


_RESTORERS = {"assertion": ("memory", _assertion), "change": ("record", _change), "vote": ("record", _vote)}
KINDS = frozenset(_RESTORERS)
