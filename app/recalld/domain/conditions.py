"""Conditions on a record's fields and metadata. The store turns them into SQL."""

from dataclasses import dataclass
from typing import Any, Literal

Operator = Literal["in", "gt", "gte", "lt", "lte", "exists", "matches"]
"""`in` takes a list of values, `exists` none, and `matches` a regular expression."""


@dataclass(frozen=True, slots=True)
class FieldTest:
    """A test of one of a record's own fields. It fails where the field is not set."""

    name: str
    operator: Operator
    value: Any = None


@dataclass(frozen=True, slots=True)
class MetadataTest:
    """A test of one key's value or, if that is a list, of any item. It fails where the key is missing."""

    name: str
    operator: Operator
    value: Any = None


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple["Condition", ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: "Condition"


Condition = FieldTest | MetadataTest | AllOf | AnyOf | Not


def all_of(*parts: Condition | None) -> Condition:
    """Return the condition that all the given ones hold."""
    given = tuple(part for part in parts if part)
    return given[0] if len(given) == 1 else AllOf(given)


def any_of(*parts: Condition) -> Condition:
    """Return the condition that one of these holds."""
    return parts[0] if len(parts) == 1 else AnyOf(parts)


def tests_in(condition: Condition) -> list[FieldTest | MetadataTest]:
    """Return the tests that a condition is made of."""
    if isinstance(condition, AllOf | AnyOf):
        return [test for part in condition.parts for test in tests_in(part)]
    return tests_in(condition.part) if isinstance(condition, Not) else [condition]


def unless_missing(condition: Condition) -> Condition:
    """Return a metadata condition that judges a record only by the keys that it has."""
    if isinstance(condition, AllOf):
        return AllOf(tuple(map(unless_missing, condition.parts)))
    # A missing key must not open an alternative to a record that fails another.
    names = dict.fromkeys(test.name for test in tests_in(condition))
    return any_of(condition, Not(any_of(*(MetadataTest(name, "exists") for name in names))))
