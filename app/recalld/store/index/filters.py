"""Filters as SQL over the index's own columns, so that they apply before any top-k."""

import hashlib
import json
from typing import Any

from sqlalchemy import ColumnElement, bindparam, not_, or_

from recalld.domain.records import Filters, Record
from recalld.store.sql import among
from recalld.store.tables.index import index_parts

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
    "tags": _PARTS.tags.like(bindparam("tags")),
    "numbers": among(_PARTS.number, "numbers"),
    "places": among(_PARTS.place, "places"),
}

Criteria = dict[str, Any]
"""The parameters of the conditions that a search applies, by name."""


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
        "tags": f"%{'%'.join(_tags(filters.metadata))}%" if filters.metadata else None,
    }
    return {name: value for name, value in criteria.items() if value is not None}


def conditions(names: tuple[str, ...]) -> list[ColumnElement[bool]]:
    """Return the SQL conditions for these names of criteria."""
    return [_CONDITIONS[name] for name in names]


def filter_columns(record: Record) -> dict[str, Any]:
    """Return the record's values for the index columns that filters read."""
    return {
        "kind": record.kind,
        "namespace": record.namespace,
        "session_id": record.session_id,
        "occurred_at": record.occurred_at,
        "ends_at": record.ends_at,
        "tags": " ".join(_tags(record.metadata)),
    }


def _tags(metadata: dict[str, Any]) -> list[str]:
    """Return a digest of each key with its value. They are sorted, so one LIKE pattern asks for several."""
    pairs = (json.dumps(pair, sort_keys=True) for pair in json.loads(json.dumps(metadata), parse_float=_number).items())
    return sorted(hashlib.blake2b(pair.encode(), digest_size=10).hexdigest() for pair in pairs)


def _number(text: str) -> float:
    """Parse a number, as an integer if it is whole. JSON has one kind of number: 2.0 is 2."""
    value = float(text)
    return int(value) if value.is_integer() else value
