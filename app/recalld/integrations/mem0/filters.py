"""Reads mem0's filters. What cannot be read is refused, because a filter that is passed over selects too much."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import TypeAdapter, ValidationError

from recalld import limits
from recalld.domain.conditions import (
    AllOf,
    AnyOf,
    Condition,
    FieldTest,
    MetadataTest,
    Not,
    Operator,
    all_of,
    any_of,
    tests_in,
)
from recalld.errors import Invalid
from recalld.formats.mem0_ids import APP_MARK, SPACE, Ids
from recalld.schemas.common import check_storable
from recalld.schemas.filters import metadata_condition
from recalld.schemas.mem0 import Moment
from recalld.services.core.access import Coverage

_ANY = "*"
_RANGES: dict[str, Operator] = {"gt": "gt", "gte": "gte", "lt": "lt", "lte": "lte"}
_TIMES = {"created_at": "first_at", "timestamp": "occurred_at", "updated_at": "edited_at"}
_FIELDS = (*Ids._fields, *_TIMES, "metadata", "categories", "keywords", "memory_ids")
_NEGATIONS = {"ne": "eq", "nin": "in"}
_MOMENT = TypeAdapter(Moment)
_NO_USER = Not(FieldTest("user_id", "exists"))
_STORED_AS_GIVEN = all_of(
    FieldTest("kind", "in", ["memory"]), FieldTest("captured", "in", [False]), Not(FieldTest("source", "exists"))
)
_LONGEST_PATTERN = 1000


def read_coverage(filters: list[dict[str, Any]]) -> Coverage:
    """Return the records that all of these filters select."""
    try:
        condition: Condition = AllOf(tuple(map(_every_entry, filters)))
    except ValueError as error:
        raise Invalid(f"filters: {error}.") from None
    if len(tests_in(condition)) > limits.FILTER_TESTS:
        raise Invalid(
            f"filters: there are more than {limits.FILTER_TESTS} comparisons. Put one field's values under in."
        )
    if not _names_an_id(condition):
        raise Invalid("filters: name a user_id, agent_id, app_id or run_id, and in every branch of an OR.")
    users = [test for test in _affirmed(condition) if test.name == "user_id"]
    condition = _with_ids_as_stored(condition, users)
    return Coverage(_only_users(condition), [SPACE], condition)


def selects_by_ids_alone(coverage: Coverage) -> bool:
    """Whether the filter says as much about a message as about the memories that came from it."""
    of_ids = {"user_id", "scope", "session_id", *(test.name for test in tests_in(_STORED_AS_GIVEN))}
    return all(isinstance(test, FieldTest) and test.name in of_ids for test in tests_in(coverage.condition))


def parse_parameter(name: str, text: str | None) -> dict[str, Any] | None:
    """Read an object in a query string, which the Python SDK sends as a Python literal and not as JSON."""
    if text is None:
        return None
    parsers: tuple[Callable[[str], Any], ...] = (json.loads, ast.literal_eval)
    for parse in parsers:
        try:
            value = check_storable(json.loads(json.dumps(parse(text))))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            continue
        if isinstance(value, dict) and value:
            return value
    raise Invalid(f"{name}: it cannot be read, so nothing was deleted. Give a JSON object that is not empty.")


def _every_entry(filters: Any) -> Condition:
    if not (isinstance(filters, dict) and filters):
        raise ValueError('a filter is an object that is not empty, such as {"user_id": "ana"}')
    return all_of(*(_entry(name, value) for name, value in filters.items()))


def _entry(name: str, value: Any) -> Condition:
    if name in ("AND", "OR", "NOT"):
        parts = list(map(_every_entry, value if isinstance(value, list) and value else [value]))
        return all_of(*parts) if name == "AND" else any_of(*parts) if name == "OR" else Not(any_of(*parts))
    if name not in _FIELDS:
        raise ValueError(
            f"{name[:100]} is no field. There are AND, OR, NOT, {', '.join(_FIELDS)}; your own go in metadata"
        )
    if name != "metadata":
        return _comparisons(name, value, _of_field)
    if not (isinstance(value, dict) and value):
        raise ValueError("metadata takes an object that is not empty")
    return all_of(*(_of_metadata_key(key, each) for key, each in value.items()))


def _comparisons(name: str, value: Any, test: Callable[[str, str, Any], Condition]) -> Condition:
    given = value if isinstance(value, dict) and value else {"in" if isinstance(value, list) else "eq": value}
    return all_of(
        *(
            Not(test(name, _NEGATIONS[operator], operand)) if operator in _NEGATIONS else test(name, operator, operand)
            for operator, operand in given.items()
        )
    )


def _of_field(name: str, operator: str, operand: Any) -> Condition:
    if name in _TIMES and operator in ("eq", *_RANGES):
        time = _time(name, operand)
        return (
            FieldTest(_TIMES[name], _RANGES[operator], time)
            if operator in _RANGES
            else FieldTest(_TIMES[name], "in", [time])
        )
    if name in ("keywords", "categories") and operator in ("contains", "icontains"):
        [text] = _strings(name, [operand])
        if name == "keywords":
            return FieldTest("text", "matches", _pattern(text, operator))
        return FieldTest("keywords", "matches", _pattern(json.dumps(text)[1:-1], operator))
    if name == "keywords" and operator == "eq":
        return _of_field(name, "icontains", operand)
    if name in (*_TIMES, "keywords") or operator not in ("eq", "in"):
        raise ValueError(f"{name} does not take the operator {operator[:100]}")
    if name in Ids._fields and (operator, operand) == ("eq", _ANY):
        return FieldTest(name, "exists")
    values = _strings(name, operand if operator == "in" else [operand])
    if name == "categories":
        return FieldTest("keywords", "matches", rf"(\[|, ){_one_of(list(map(json.dumps, values)))}")
    return FieldTest("id" if name == "memory_ids" else name, "in", values)


def _of_metadata_key(key: str, value: Any) -> Condition:
    operators = {"eq", "in", "contains", "icontains", *_NEGATIONS, *_RANGES}
    if isinstance(value, dict) and value.keys() & operators:
        return _comparisons(key, value, _of_metadata)
    if isinstance(value, dict) and any(name.startswith("$") for name in value):
        raise ValueError(f"metadata.{key[:100]} takes the operators {', '.join(sorted(operators))}")
    return MetadataTest(key, "exists") if value == _ANY else MetadataTest(key, "in", [value])


def _of_metadata(key: str, operator: str, operand: Any) -> Condition:
    if operator in ("contains", "icontains"):
        is_text = isinstance(operand, str)
        return (
            MetadataTest(key, "matches", _pattern(operand, operator)) if is_text else MetadataTest(key, "in", [operand])
        )
    if operator not in ("eq", "in", *_RANGES):
        raise ValueError(f"metadata.{key[:100]} does not take the operator {operator[:100]}")
    return all_of(metadata_condition({key: {f"${operator}": operand}}))


def _time(name: str, value: Any) -> float:
    try:
        return _MOMENT.validate_python(value).timestamp()
    except ValidationError:
        raise ValueError(f"{name} takes a time, such as 2025-03-09 or 2025-03-09T23:30:00Z") from None


def _strings(name: str, values: Any) -> list[str]:
    if not (isinstance(values, list) and values and all(isinstance(each, str) and each for each in values)):
        raise ValueError(f"{name} takes a string that is not empty or, under in, a list of such")
    return values


def _pattern(text: str, operator: str) -> str:
    """Spell out both cases, as the databases differ in which letters they fold."""
    if not 0 < len(text) <= _LONGEST_PATTERN:
        raise ValueError(f"{operator} takes 1 to {_LONGEST_PATTERN} characters")
    if operator == "contains":
        return re.escape(text)
    return "".join(_one_of(sorted({each, each.lower(), each.upper()})) for each in text)


def _one_of(texts: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, texts))})"


def _names_an_id(condition: Condition) -> bool:
    if isinstance(condition, AllOf | AnyOf):
        return (any if isinstance(condition, AllOf) else all)(map(_names_an_id, condition.parts))
    return isinstance(condition, FieldTest) and condition.name in (*Ids._fields, "id")


def _affirmed(condition: Condition) -> Iterator[FieldTest]:
    """Yield the tests of fields that are under no NOT."""
    if isinstance(condition, AllOf | AnyOf):
        for part in condition.parts:
            yield from _affirmed(part)
    elif isinstance(condition, FieldTest):
        yield condition


def _with_ids_as_stored(condition: Condition, users: list[FieldTest], negated: bool = False) -> Condition:
    """Put the tests of agent, app and run in terms of scope and session."""
    match condition:
        case AllOf(parts) | AnyOf(parts):
            return type(condition)(tuple(_with_ids_as_stored(part, users, negated) for part in parts))
        case Not(part):
            return Not(_with_ids_as_stored(part, users, not negated))
        case FieldTest("run_id", operator, value):
            return FieldTest("session_id", operator, value)
        case FieldTest("app_id", _, value):
            return FieldTest("scope", "matches", f"(^| ){APP_MARK}" + (rf"{_one_of(value)}\Z" if value else ""))
        case FieldTest("agent_id", _, value):
            # mem0 files what a user said under that user and not under the agent, and apps rely on it: asking for the
            # agent's memories must not show one user's facts to another.
            allowed = any_of(_NO_USER, *users) if users else any_of(_NO_USER, _STORED_AS_GIVEN)
            return _of_agent(value) if negated else all_of(_of_agent(value), allowed)
    return condition


def _of_agent(names: list[str] | None) -> Condition:
    if names:
        return FieldTest("scope", "matches", rf"^{_one_of(names)}(\Z| {APP_MARK})")
    return all_of(FieldTest("scope", "exists"), Not(FieldTest("scope", "matches", f"^{APP_MARK}")))


def _only_users(condition: Condition) -> set[str] | None:
    """Return the only users whose records can meet the condition, or None if any user's can."""
    if condition == _NO_USER:
        return set()
    if isinstance(condition, FieldTest) and (condition.name, condition.operator) == ("user_id", "in"):
        return set(condition.value)
    if not isinstance(condition, AllOf | AnyOf):
        return None
    bounded = [users for users in map(_only_users, condition.parts) if users is not None]
    if isinstance(condition, AllOf):
        return set.intersection(*bounded) if bounded else None
    return set().union(*bounded) if len(bounded) == len(condition.parts) else None
