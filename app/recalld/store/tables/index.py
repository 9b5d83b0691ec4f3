"""The search index. Each dialect adds its own postings of terms, in a migration."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, LargeBinary, Table, Text
from sqlalchemy.dialects.postgresql import BIT

from recalld.store.tables.base import goes_with_record, metadata, owner_column

index_parts = Table(
    "index_parts",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("ends_at", Double),
    Column("header", LargeBinary, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Column("terms", LargeBinary, nullable=False),
    Column("bits", LargeBinary().with_variant(BIT(varying=True), "postgresql"), nullable=False),
    Column("place", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("namespace", Text),
    Column("session_id", Text),
    Column("occurred_at", Double, nullable=False),
    # Empty for none, so that one index lookup finds records with and without a scope.
    Column("scope", Text, nullable=False, server_default=""),
    goes_with_record("number"),
    # A narrow copy for scans under a filter: the bits, with the columns that filter beside them.
    Index(
        "ix_index_parts_scan",
        *("owner", "kind", "number", "part", "ends_at", "bits", "occurred_at", "namespace", "session_id", "scope"),
    ),
    Index(None, "owner", "place"),
    Index(None, "owner", "scope", "number", "part", "ends_at"),
    sqlite_with_rowid=False,
)

# Read only for the best candidates, and too wide to keep in the table that is scanned.
index_words = Table(
    "index_words",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("words", LargeBinary, nullable=False),
    goes_with_record("number"),
)

index_blocks = Table(
    "index_blocks",
    metadata,
    owner_column(),
    Column("block", BigInteger, primary_key=True),
    Column("width", Integer, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)
