"""Conditions as SQL, which is true or false for every record and never null."""

import operator
from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, Table, Text, and_, cast, exists, false, func, not_, or_, select, true

from recalld.domain.conditions import AllOf, AnyOf, Condition, FieldTest, MetadataTest, Not, Operator
from recalld.store import metadata
from recalld.store.sql import Earliest, one_of
from recalld.store.tables.records import metadata_values, owners, records
from recalld.store.tables.truth import assertions, changes, rulings

_EDITS = changes.c.owner == records.c.owner, changes.c.record == records.c.number, changes.c.action == "edited"
_ASSERTED = assertions.c.owner == records.c.owner, assertions.c.memory == records.c.number
_FORGETS = rulings.c.owner == records.c.owner, rulings.c.record == records.c.number, rulings.c.relation == "forget"
_USER = select(owners.c.name).where(owners.c.number == records.c.owner, owners.c.kind == "user")
DERIVED: dict[str, ColumnElement[Any]] = {
    "user_id": _USER.correlate(records).scalar_subquery(),
    "source": select(func.min(assertions.c.event)).where(*_ASSERTED).correlate(records).scalar_subquery(),
    "forgotten_at": select(func.max(rulings.c.at)).where(*_FORGETS).correlate(records).scalar_subquery(),
    "keywords": cast(records.c.keywords, Text),
    "first_at": Earliest(records.c.occurred_at, records.c.created_at),
    "edited_at": func.coalesce(
        select(func.max(changes.c.at)).where(*_EDITS).correlate(records).scalar_subquery(), records.c.occurred_at
    ),
}
"""The fields that a test may name besides the columns. `source` is an event, and `keywords` the list as JSON text."""
_COMPARISONS: dict[Operator, Callable[[Any, Any], Any]] = {
    "in": one_of,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "matches": lambda column, pattern: column.regexp_match(pattern),
}


def as_sql(condition: Condition, table: Table = records) -> ColumnElement[bool]:
    """Return the condition for the records, or for another table whose rows have a record's owner and number."""
    match condition:
        case AllOf(parts):
            return and_(true(), *(as_sql(part, table) for part in parts))
        case AnyOf(parts):
            return or_(false(), *(as_sql(part, table) for part in parts))
        case Not(part):
            return not_(as_sql(part, table))
        case MetadataTest():
            return _of_metadata(condition, table)
    if table is records:
        return _of_field(condition)
    return exists().where(records.c.owner == table.c.owner, records.c.number == table.c.number, _of_field(condition))


def _of_field(test: FieldTest) -> ColumnElement[bool]:
    column = DERIVED[test.name] if test.name in DERIVED else records.c[test.name]
    if test.operator == "exists":
        return column.is_not(None)
    return and_(column.is_not(None), _COMPARISONS[test.operator](column, test.value))


def _of_metadata(test: MetadataTest, table: Table) -> ColumnElement[bool]:
    row = metadata_values.c
    found = [row.owner == table.c.owner, row.record == table.c.number, row.key == metadata.digest(test.name)]
    if test.operator == "in":
        found.append(one_of(row.value, list(map(metadata.digest, test.value))))
    elif isinstance(test.value, str):
        found.append(_COMPARISONS[test.operator](row.as_text, test.value))
    elif test.operator != "exists":
        found.append(_COMPARISONS[test.operator](row.as_number, metadata.as_number(test.value)))
    return exists().where(*found).correlate(table)
