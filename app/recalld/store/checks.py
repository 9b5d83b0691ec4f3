"""Queries that look for what should never be."""

from sqlalchemy import ColumnElement, Connection, exists, func, select

from recalld.domain.records import NO_TENANT, is_searchable
from recalld.store.records import ends_at
from recalld.store.tables.documents import documents, versions
from recalld.store.tables.index import index_parts, index_words
from recalld.store.tables.records import owners, records
from recalld.store.tables.truth import assertions


def damage(conn: Connection) -> list[str]:
    """Return what SQLite finds wrong with its file. PostgreSQL guards its own."""
    if conn.dialect.name != "sqlite":
        return []
    faults = [fault for fault in conn.exec_driver_sql("PRAGMA integrity_check(5)").scalars() if fault != "ok"]
    orphaned = set(conn.exec_driver_sql("PRAGMA foreign_key_check").scalars())
    return faults + [f"rows of {name} refer to rows that are gone" for name in sorted(orphaned)]


def count_records(conn: Connection, *conditions: ColumnElement[bool]) -> int:
    return conn.execute(select(func.count()).where(records.c.tenant != NO_TENANT, *conditions)).scalar_one()


def unindexed(conn: Connection) -> int:
    """Count the records that the index lacks. Blank ones are left out of it by design."""
    parts, words = (
        exists().where(table.c.owner == records.c.owner, table.c.number == records.c.number)
        for table in (index_parts, index_words)
    )
    return sum(map(is_searchable, conn.scalars(select(records.c.text).where(~(parts & words)))))


def indexed_with_another_end(conn: Connection) -> int:
    """Count the records whose `ends_at` differs from the index's copy."""
    differs = index_parts.c.ends_at.is_distinct_from(ends_at())
    of_record = index_parts.c.owner == records.c.owner, index_parts.c.number == records.c.number
    return count_records(conn, exists().where(*of_record, differs))


def vector_sizes(conn: Connection) -> set[int]:
    """Return the distinct lengths of the indexed vectors."""
    return set(conn.scalars(select(func.length(index_parts.c.vector)).distinct()))


def unasserted_memories(conn: Connection) -> int:
    """Count the memories without an assertion."""
    asserted = exists().where(assertions.c.owner == records.c.owner, assertions.c.memory == records.c.number)
    return count_records(conn, records.c.kind == "memory", ~asserted)


def incomplete_documents(conn: Connection) -> int:
    """Count the documents whose current passages are not as many as their latest version has."""
    of_document = versions.c.owner == documents.c.owner, versions.c.document == documents.c.number
    expected = select(versions.c.passages).where(*of_document).order_by(versions.c.version.desc()).limit(1)
    current = select(func.count()).where(
        records.c.owner == documents.c.owner,
        records.c.document == documents.c.number,
        records.c.superseded_at.is_(None),
    )
    differs = func.coalesce(expected.scalar_subquery(), 0) != current.scalar_subquery()
    query = select(func.count()).select_from(documents.join(owners)).where(differs, owners.c.tenant != NO_TENANT)
    return conn.execute(query).scalar_one()
