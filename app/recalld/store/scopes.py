"""The scopes that an owner's records have. A scope has no row: it is there for as long as a record names it."""

from collections import Counter, defaultdict

from sqlalchemy import Connection, Executable, bindparam, func, select

from recalld.domain.records import Kind
from recalld.store.tables.records import records


def _names() -> Executable:
    # One seek for each scope, where DISTINCT would read all of its records.
    scope = records.c.scope
    first = select(func.min(scope).label("scope")).where(records.c.owner == bindparam("owner"), scope.is_not(None))
    found = first.where(scope > bindparam("after")).cte("found", recursive=True)
    following = first.where(scope > found.c.scope).scalar_subquery()
    found = found.union_all(select(following).where(found.c.scope.is_not(None)))
    return select(found.c.scope).where(found.c.scope.is_not(None))


_NAMES = _names()


def names(conn: Connection, owner: int, after: str = "") -> list[str]:
    """Return the names of the owner's scopes, in order."""
    return list(conn.scalars(_NAMES, {"owner": owner, "after": after}))


def sizes(conn: Connection, owner: int, scopes: list[str]) -> defaultdict[str, Counter[Kind]]:
    """Return how many records of each kind these scopes hold."""
    grouped, found = (records.c.scope, records.c.kind), defaultdict[str, Counter[Kind]](Counter)
    query = select(*grouped, func.count()).where(records.c.owner == owner, records.c.scope.in_(scopes))
    for scope, kind, count in conn.execute(query.group_by(*grouped)):
        found[scope][kind] = count
    return found
