"""What the service keeps for itself: keys, jobs, receipts, counters and shared state."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, Table, Text, false

from recalld.store.tables.base import (
    goes_with_document,
    goes_with_record,
    metadata,
    owner_column,
    rising_number,
    sparse_index,
)

keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("tenant", Text, nullable=False),
    Column("user_id", Text),
    Column("space_ids", JSON, nullable=False),
    Column("read_space_ids", JSON, nullable=False),
    Column("read_only", Boolean, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("name", Text),
    Column("metrics_only", Boolean, nullable=False, server_default=false()),
    Column("expires_at", Double),
    Column("last_used_at", Double),
)

jobs = Table(
    "jobs",
    metadata,
    owner_column(),
    rising_number(),
    Column("kind", Text, nullable=False),
    Column("payload", JSON, nullable=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("due_at", Double, nullable=False),
    Column("worker", Text),
    Column("leased_until", Double, nullable=False, default=0),
    Column("error", Text),
    Index(None, "owner", "kind", "leased_until"),
    Index(None, "due_at"),
    sqlite_with_rowid=False,
)

receipts = Table(
    "receipts",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("total", Integer, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("record", BigInteger),
    Column("document", BigInteger),
    Column("created", Boolean, nullable=False),
    Column("at", Double, nullable=False, index=True),
    goes_with_record("record"),
    goes_with_document(),
    Index(None, "owner", "record"),
    sparse_index("owner", "document", where_set="document"),
)

counters = Table(
    "counters",
    metadata,
    owner_column(),
    Column("name", Text, primary_key=True),
    Column("value", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

state = Table(
    "state",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
