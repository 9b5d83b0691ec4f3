"""What all tables are built from. Times are seconds since the epoch, as doubles."""

import time
from threading import Lock
from typing import Any

from sqlalchemy import BigInteger, Column, ForeignKey, ForeignKeyConstraint, Index, MetaData, text

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class _Clock:
    """Nanoseconds that never repeat in one process."""

    def __init__(self) -> None:
        self._last, self._lock = 0, Lock()

    def tick(self) -> int:
        with self._lock:
            self._last = max(self._last + 1, time.time_ns())
            return self._last


_CLOCK = _Clock()


def rising_number() -> Column[int]:
    """Return a column that orders an owner's rows.

    A sequence would be shared by all owners, and so bind their rows to one server.
    """
    return Column("number", BigInteger, primary_key=True, default=_CLOCK.tick)


def owner_column() -> Column[int]:
    """Return the owner column of a table whose rows are deleted with their owner."""
    return Column("owner", BigInteger, ForeignKey("owners.number", ondelete="CASCADE"), primary_key=True)


def goes_with_record(column: str) -> ForeignKeyConstraint:
    """Delete the row with the record that `column` numbers. An index must start with (owner, column)."""
    return ForeignKeyConstraint(["owner", column], ["records.owner", "records.number"], ondelete="CASCADE")


def goes_with_document() -> ForeignKeyConstraint:
    """Return the foreign key that deletes a row with its document."""
    return ForeignKeyConstraint(["owner", "document"], ["documents.owner", "documents.number"], ondelete="CASCADE")


def sparse_index(*columns: str, where_set: str, **options: Any) -> Index:
    """Return an index of only the rows in which `where_set` is not null."""
    condition = text(f'"{where_set}" IS NOT NULL')
    return Index(None, *columns, sqlite_where=condition, postgresql_where=condition, **options)


def is_declared(name: str | None, sort: str, _parents: object) -> bool:
    """Whether Alembic should compare this object.

    This keeps it from proposing to drop the tables that one dialect creates for itself, such as FTS5's.
    """
    return sort != "table" or name in metadata.tables
