"""The filters that queries, listings and erasure share."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema, model_validator

from recalld import limits
from recalld.domain.conditions import Condition, FieldTest, MetadataTest, Not, Operator, all_of, any_of, tests_in
from recalld.domain.records import GENERAL, Scopes
from recalld.schemas.common import Metadata, Name, Request, Time, check_storable

_RANGES: dict[str, Operator] = {"$gt": "gt", "$gte": "gte", "$lt": "lt", "$lte": "lte"}
_OPERATORS = ("$eq", "$ne", *_RANGES, "$in", "$nin", "$exists")
_JOINS = {"$and": all_of, "$or": any_of}
_OURS = f"A field takes {', '.join(_OPERATORS)}, and $and and $or take a list of filters"
# How other stores spell theirs. Read as plain values, these would silently match nothing.
_FOREIGN_JOINS = frozenset({"and", "or", "not", "nor", "must", "should", "must_not", "&&", "||"})
_FOREIGN_OPERATORS = frozenset(
    {
        *(operator[1:] for operator in _OPERATORS),
        *("neq", "ge", "le", "not_in", "notin", "equals", "between", "contains", "icontains", "like", "ilike", "regex"),
        *("=", "==", "!=", "<>", ">", ">=", "<", "<="),
        *_FOREIGN_JOINS,
    }
)


def metadata_condition(filter: dict[str, Any] | None) -> Condition | None:
    """Read a metadata filter, or raise `ValueError`."""
    if not filter:
        return None
    condition = _every_entry(filter)
    if len(tests_in(condition)) > limits.FILTER_TESTS:
        raise ValueError(f"has more than {limits.FILTER_TESTS} comparisons; put the values of one field under $in")
    return condition


def _every_entry(filter: dict[str, Any]) -> Condition:
    return all_of(*(_entry(name, value) for name, value in filter.items()))


def _entry(name: str, value: Any) -> Condition:
    if name in _JOINS:
        if not (isinstance(value, list) and value and all(isinstance(each, dict) and each for each in value)):
            raise ValueError(f"{name} takes a list of filters, none of them empty")
        return _JOINS[name](*map(_every_entry, value))
    if isinstance(value, dict) and value and value.keys() <= set(_OPERATORS):
        return all_of(*(_comparison(name, operator, operand) for operator, operand in value.items()))
    if name.startswith("$") or (name.casefold() in _FOREIGN_JOINS and isinstance(value, list | dict)):
        raise ValueError(f"{name[:100]} is no operator here. {_OURS}")
    if stray := next(_operator_lookalikes(value), None):
        raise ValueError(
            f"{name[:100]}: {stray[:100]} is no operator here. {_OURS}. Keys are not nested; "
            "to match an object that has this key, put the whole object under $eq"
        )
    return MetadataTest(name, "in", [value])


def _operator_lookalikes(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        # One of ours is at fault only if nothing beside it is.
        for key in sorted(value, key=lambda key: key in _OPERATORS):
            if key.startswith("$") or key.casefold().lstrip("_") in _FOREIGN_OPERATORS:
                yield key
            yield from _operator_lookalikes(value[key])


def _comparison(name: str, operator: str, operand: Any) -> Condition:
    if operator in _RANGES:
        if isinstance(operand, bool) or not isinstance(operand, int | float | str):
            raise ValueError(f"{name[:100]}: {operator} takes a number or a string")
        return MetadataTest(name, _RANGES[operator], operand)
    if operator == "$exists":
        if not isinstance(operand, bool):
            raise ValueError(f"{name[:100]}: $exists takes true or false")
        return MetadataTest(name, "exists") if operand else Not(MetadataTest(name, "exists"))
    if operator in ("$in", "$nin") and not isinstance(operand, list):
        raise ValueError(f"{name[:100]}: {operator} takes a list")
    test = MetadataTest(name, "in", operand if operator in ("$in", "$nin") else [operand])
    return Not(test) if operator in ("$ne", "$nin") else test


def _readable(filter: dict[str, Any]) -> dict[str, Any]:
    metadata_condition(filter)
    return filter


def _from_json(value: Any) -> Any:
    try:
        parsed = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise ValueError('must be a JSON object, such as {"team": "hr"}')
    return check_storable(parsed)


MetadataFilter = Annotated[Metadata, AfterValidator(_readable)]
MetadataParameter = Annotated[MetadataFilter, BeforeValidator(_from_json), WithJsonSchema({"type": "string"})]


class ScopeFilter(Request):
    """Without either field, every scope is covered."""

    scope: Name | None = None
    """Only the records of this scope."""
    unscoped: bool = False
    """Only the records without a scope. Beside `scope`, those as well."""

    @property
    def only_scopes(self) -> Scopes | None:
        named = (self.scope,) if self.scope else ()
        return (*GENERAL, *named) if self.unscoped else named or None


class RecordFilter(ScopeFilter):
    since: Time | None = None
    """Only what occurred at this time or later."""
    until: Time | None = None
    """Only what occurred at this time or earlier."""
    metadata: MetadataParameter | None = None
    """A filter on metadata, as a query takes it, in JSON."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until; swap them")
        return self

    @property
    def condition(self) -> Condition | None:
        """The condition on time and metadata, if there is one."""
        parts = (
            FieldTest("occurred_at", "gte", self.since.timestamp()) if self.since else None,
            FieldTest("occurred_at", "lte", self.until.timestamp()) if self.until else None,
            metadata_condition(self.metadata),
        )
        return all_of(*parts) if any(parts) else None
