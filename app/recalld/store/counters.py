"""Running totals for each owner, behind the rates in the stats."""

from collections.abc import Mapping

from sqlalchemy import Connection

from recalld.store.sql import upsert
from recalld.store.tables.service import counters


def add(conn: Connection, owner: int, amounts: Mapping[str, int]) -> None:
    statement = upsert(conn, counters)
    total = {"value": counters.c.value + statement.excluded.value}
    rows = [{"owner": owner, "name": name, "value": amount} for name, amount in amounts.items()]
    if rows:
        conn.execute(statement.on_conflict_do_update(index_elements=["owner", "name"], set_=total), rows)
