"""Copies of a whole SQLite database, and what a restored one takes over from the one that it replaces."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, bindparam, column, delete, func, insert, inspect, select, table, update
from sqlalchemy.exc import DBAPIError

from recalld.store import erasures
from recalld.store.dialects.sqlite import SQLite, driver
from recalld.store.sql import upsert
from recalld.store.tables import whole_schema
from recalld.store.tables.records import owners, records
from recalld.store.tables.service import keys
from recalld.store.tables.truth import assertions

_SEQUENCES = table("sqlite_sequence", column("name"), column("seq"))


@dataclass(frozen=True, slots=True)
class RestoreState:
    """The keys and counters that a restored database takes over."""

    keys: list[dict[str, Any]]
    sequences: dict[str, int]
    owners: list[dict[str, Any]]


def to_carry(conn: Connection) -> RestoreState:
    """Read the keys and counters of the database that is about to be replaced."""
    counters = select(
        owners.c.number.label("owner"), owners.c.version.label("seen"), owners.c.last_number.label("used")
    )
    return RestoreState(
        keys=[row._asdict() for row in conn.execute(select(keys))],
        sequences={row.name: row.seq for row in conn.execute(select(_SEQUENCES))},
        owners=[row._asdict() for row in conn.execute(counters)],
    )


def take_over(conn: Connection, carried: RestoreState, *, only_its_keys: bool) -> None:
    """Write the carried keys and counters into a restored database.

    No number is given twice, so that work in flight cannot land on another owner or record.
    """
    if only_its_keys:
        conn.execute(delete(keys))
    if carried.keys:
        conn.execute(upsert(conn, keys).on_conflict_do_nothing(), carried.keys)
    for name, used in carried.sequences.items():
        own = conn.scalar(delete(_SEQUENCES).where(_SEQUENCES.c.name == name).returning(_SEQUENCES.c.seq))
        conn.execute(insert(_SEQUENCES).values(name=name, seq=max(own or 0, used)))
    if carried.owners:
        raised = {
            "version": func.max(owners.c.version, bindparam("seen")) + 1,
            "last_number": func.max(owners.c.last_number, bindparam("used")),
        }
        conn.execute(update(owners).where(owners.c.number == bindparam("owner")).values(raised), carried.owners)


def overwrite(target: SQLite, source: SQLite) -> None:
    """Copy the source over the target in one transaction. The target's open connections then see the new content."""
    with source.connect() as reading, target.connect() as writing:
        try:
            reading.connection.backup(writing.connection.dbapi_connection)
        except driver.Error as error:
            raise DBAPIError(None, None, error) from error


def use_write_ahead_log(conn: Connection) -> None:
    """Turn on the write-ahead log, which a backup lacks, being one plain file."""
    conn.exec_driver_sql("PRAGMA journal_mode=WAL")


def contributors(conn: Connection) -> set[tuple[str, str]]:
    """Return the tenant and name of each user who is named as an author, asker or voter in any table."""
    found = set()
    for source in whole_schema().tables.values():
        for name in {"author", "asker", "voter"}.intersection(source.c.keys()):
            query = select(owners.c.tenant, source.c[name]).join(source, source.c.owner == owners.c.number)
            rows = conn.execute(query.where(source.c[name].is_not(None)).distinct())
            found |= {(tenant, who.removeprefix("user:") if name == "voter" else who) for tenant, who in rows}
    return found


def last_write(conn: Connection) -> float:
    """Return the latest time at which the database is known to have been written."""
    # An import keeps the times of its records, but numbers their assertions by the clock.
    stored, asserted = (conn.scalar(select(func.max(each))) for each in (records.c.created_at, assertions.c.number))
    return max(float(stored or 0), (asserted or 0) / 1e9)


def erasure_entries(conn: Connection) -> list[dict[str, Any]]:
    """Return the erasure log's entries, of which a database that has not been migrated yet has none."""
    return erasures.entries(conn) if inspect(conn).has_table("erasures") else []
