"""Filters as SQL over the index's own columns, so that they apply before any top-k."""

from typing import Any, TypeVarTuple

from sqlalchemy import ColumnElement, Connection, Result, Select, bindparam, not_, or_

from recalld.domain.records import Filters, Record
from recalld.store.conditions import as_sql
from recalld.store.records import stored_scopes
from recalld.store.sql import among
from recalld.store.tables.index import index_parts

Row = TypeVarTuple("Row")
_PARTS = index_parts.c
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    "owner": _PARTS.owner == bindparam("owner"),
    "kinds": among(_PARTS.kind, "kinds"),
    "namespaces": among(_PARTS.namespace, "namespaces"),
    "session_id": _PARTS.session_id == bindparam("session_id"),
    "exclude_session_id": _PARTS.session_id.is_distinct_from(bindparam("exclude_session_id")),
    "since": _PARTS.occurred_at >= bindparam("since"),
    "until": _PARTS.occurred_at <= bindparam("until"),
    "ends_after": or_(_PARTS.ends_at.is_(None), _PARTS.ends_at > bindparam("ends_after")),
    "excluded": not_(among(_PARTS.number, "excluded")),
    # The concatenation keeps the planner off the index of scopes, which would make it look up each row.
    "scopes": among(_PARTS.scope.concat(""), "scopes"),
    "numbers": among(_PARTS.number, "numbers"),
    "places": among(_PARTS.place, "places"),
}

Criteria = dict[str, Any]
"""The parameters of the conditions that a search applies, by name. `condition` is SQL of its own."""


def criteria_of(owner: int, filters: Filters) -> Criteria:
    """Return the parameters that apply these filters to one owner."""
    criteria = {
        "owner": owner,
        "kinds": filters.kinds,
        "namespaces": filters.namespaces,
        "session_id": filters.session_id,
        "exclude_session_id": filters.exclude_session_id,
        "since": filters.since,
        "until": filters.until,
        "ends_after": filters.ends_after,
        "excluded": [number for other, number in filters.excluded if other == owner] or None,
        "scopes": None if filters.scopes is None else stored_scopes(filters.scopes),
        "condition": as_sql(filters.condition, index_parts) if filters.condition else None,
    }
    return {name: value for name, value in criteria.items() if value is not None}


def conditions(names: tuple[str, ...]) -> list[ColumnElement[bool]]:
    """Return the SQL conditions for these names of criteria."""
    return [_CONDITIONS[name] for name in names if name != "condition"]


def run(conn: Connection, statement: Select[*Row], criteria: Criteria) -> Result[*Row]:
    """Run a statement that was prepared for these criteria's names."""
    return conn.execute(*completed(statement, criteria))


def completed(statement: Select[*Row], criteria: Criteria) -> tuple[Select[*Row], Criteria]:
    """Return a prepared statement with the criteria's own SQL, and the parameters that are left."""
    if "condition" not in criteria:
        return statement, criteria
    parameters = dict(criteria)
    return statement.where(parameters.pop("condition")), parameters


def filter_columns(record: Record) -> dict[str, Any]:
    """Return the record's values for the index columns that filters read."""
    return {
        "kind": record.kind,
        "namespace": record.namespace,
        "session_id": record.session_id,
        "occurred_at": record.occurred_at,
        "ends_at": record.ends_at,
        "scope": record.scope or "",
    }
