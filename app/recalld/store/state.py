"""Named values that all workers share."""

from sqlalchemy import Connection, delete, select

from recalld.store.sql import upsert
from recalld.store.tables.service import state


def get(conn: Connection, name: str) -> str | None:
    return conn.execute(select(state.c.value).where(state.c.name == name)).scalar()


def put(conn: Connection, name: str, value: str) -> None:
    statement = upsert(conn, state).values(name=name, value=value)
    conn.execute(statement.on_conflict_do_update(index_elements=["name"], set_={"value": value}))


def set_default(conn: Connection, name: str, value: str) -> str:
    """Store the value unless the name has one, and return the stored value."""
    conn.execute(upsert(conn, state).values(name=name, value=value).on_conflict_do_nothing())
    return get(conn, name) or value


def clear(conn: Connection, name: str, if_still: str) -> None:
    """Delete the value, unless it has changed from `if_still`."""
    conn.execute(delete(state).where(state.c.name == name, state.c.value == if_still))
