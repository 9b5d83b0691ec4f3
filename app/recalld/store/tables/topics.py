"""The topic that consolidation gave each memory."""

from sqlalchemy import BigInteger, Column, Index, Table

from recalld.store.tables.base import goes_with_record, metadata

topics = Table(
    "topics",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("memory", BigInteger, primary_key=True),
    # The topic's first memory. When that is erased, the others are grouped afresh.
    Column("topic", BigInteger, nullable=False),
    goes_with_record("memory"),
    goes_with_record("topic"),
    Index(None, "owner", "topic"),
    sqlite_with_rowid=False,
)
