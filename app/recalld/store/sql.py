"""Pieces of SQL that read the same in our code and compile to each dialect's form."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Boolean, ColumnElement, Connection, Dialect, Double, Table, bindparam
from sqlalchemy.dialects import sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import NullType, TypeDecorator, TypeEngine


class _ValueList(TypeDecorator[Iterable[Any]]):
    impl = NullType
    cache_ok = True

    def process_bind_param(self, value: Iterable[Any] | None, dialect: Dialect) -> str | list[Any]:
        values = list(value or ())
        return json.dumps(values) if dialect.name == "sqlite" else values


_VALUES = _ValueList()


class _Among(FunctionElement[bool]):
    type = Boolean()
    inherit_cache = True


@compiles(_Among)
def _among_on_sqlite(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"{column} IN (SELECT value FROM json_each({values}))"


@compiles(_Among, "postgresql")
def _among_on_postgresql(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"{column} = ANY({values})"


def among(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """Return `column IN (...)` over one parameter of any length, so that the statement is prepared once."""
    return _Among(column, bindparam(parameter, type_=_VALUES)).as_comparison(1, 2)


def one_of(column: ColumnElement[Any], values: Sequence[Any]) -> ColumnElement[bool]:
    """Return `column IN (...)` for values that are at hand, however many they are."""
    if len(values) == 1:
        is_equal: ColumnElement[bool] = column == values[0]
        return is_equal
    return _Among(column, bindparam(None, values, type_=_VALUES)).as_comparison(1, 2)


class Earliest(FunctionElement[float | None]):
    """The least of the times that are set."""

    type: TypeEngine[Any] = Double()
    inherit_cache = True


@compiles(Earliest)
def _earliest_on_sqlite(element: Earliest, compiler: SQLCompiler, **options: Any) -> str:
    # SQLite's min() is null if any argument is, and it reads 9e999 as infinity.
    times = (f"coalesce({compiler.process(clause, **options)}, 9e999)" for clause in element.clauses)
    return f"nullif(min({', '.join(times)}), 9e999)"


@compiles(Earliest, "postgresql")
def _earliest_on_postgresql(element: Earliest, compiler: SQLCompiler, **options: Any) -> str:
    return f"least({compiler.process(element.clauses, **options)})"


def upsert(conn: Connection, table: Table) -> sqlite.Insert:
    """Return an INSERT that takes `on_conflict_do_*`, which both dialects spell alike."""
    if conn.dialect.name == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)  # type: ignore[return-value]
