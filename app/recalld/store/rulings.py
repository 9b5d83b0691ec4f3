"""What inference, the LLM and people ruled on pairs of records."""

from collections.abc import Collection, Sequence
from dataclasses import fields

from sqlalchemy import Connection, bindparam, delete, insert, select, union, update

from recalld.domain.timeline import Ruling
from recalld.store.sql import among
from recalld.store.tables.truth import rulings

_FIELDS = [field.name for field in fields(Ruling)]
_OWNED = select(*(rulings.c[name] for name in _FIELDS)).where(rulings.c.owner == bindparam("owner"))
_INVOLVING = union(_OWNED.where(among(rulings.c.record, "records")), _OWNED.where(among(rulings.c.other, "others")))
_ASKED_IN = _OWNED.where(among(rulings.c.event, "events"), rulings.c.event.is_not(None))
_INSERT = insert(rulings)
_DELETE = delete(rulings).where(*(rulings.c[name] == bindparam(name) for name in ("owner", "record", "other")))


def involving(conn: Connection, owner: int, records: Collection[int]) -> list[Ruling]:
    """Return the rulings with one of these records on either side."""
    return [Ruling(*row) for row in conn.execute(_INVOLVING, {"owner": owner, "records": records, "others": records})]


def asked_in(conn: Connection, owner: int, events: Collection[int]) -> list[Ruling]:
    """Return the rulings that these events asked for."""
    return [Ruling(*row) for row in conn.execute(_ASKED_IN, {"owner": owner, "events": events})]


def add(conn: Connection, owner: int, new: Sequence[Ruling]) -> None:
    if new:
        conn.execute(_INSERT, [{"owner": owner, **{name: getattr(each, name) for name in _FIELDS}} for each in new])


def remove(conn: Connection, owner: int, old: Sequence[Ruling]) -> None:
    if old:
        conn.execute(_DELETE, [{"owner": owner, "record": each.record, "other": each.other} for each in old])


def detach_events(conn: Connection, owner: int, events: Collection[int]) -> None:
    """Unlink rulings from these events, so that they outlive them."""
    conditions = rulings.c.owner == owner, among(rulings.c.event, "events"), rulings.c.event.is_not(None)
    conn.execute(update(rulings).where(*conditions).values(event=None), {"events": events})
