"""What was asserted and decided, from which each memory's validity is derived, and what changed as a result."""

from sqlalchemy import JSON, BigInteger, Column, Double, Index, Integer, Table, Text

from recalld.store.tables.base import goes_with_record, metadata, rising_number, sparse_index

assertions = Table(
    "assertions",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("memory", BigInteger, primary_key=True),
    rising_number(),
    Column("at", Double, nullable=False),
    Column("recorded_at", Double, nullable=False),
    Column("event", BigInteger),
    Column("session_id", Text),
    Column("author", Text),
    Column("words", JSON(none_as_null=True)),
    Column("retracted_at", Double),
    goes_with_record("memory"),
    goes_with_record("event"),
    Index(None, "owner", "memory", "at"),
    sparse_index("owner", "memory", "session_id", where_set="session_id"),
    sparse_index("owner", "event", where_set="event"),
    sparse_index("author", "owner", where_set="author"),
)

rulings = Table(
    "rulings",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("record", BigInteger, primary_key=True),
    Column("other", BigInteger, primary_key=True),
    Column("relation", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("judge", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("event", BigInteger),
    goes_with_record("record"),
    goes_with_record("other"),
    goes_with_record("event"),
    Index(None, "owner", "other"),
    sparse_index("owner", "event", where_set="event"),
)

# Where an event states a memory's fact, as its source or as an echo.
spans = Table(
    "spans",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("event", BigInteger, primary_key=True),
    Column("memory", BigInteger, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("end", Integer, nullable=False),
    goes_with_record("event"),
    goes_with_record("memory"),
    Index(None, "owner", "memory", "end"),
    sqlite_with_rowid=False,
)

# The earlier turns whose words an event's assertion of a memory holds.
quotes = Table(
    "quotes",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("memory", BigInteger, primary_key=True),
    Column("event", BigInteger, primary_key=True),
    Column("quoted", BigInteger, primary_key=True),
    goes_with_record("memory"),
    goes_with_record("event"),
    goes_with_record("quoted"),
    Index(None, "owner", "event"),
    Index(None, "owner", "quoted"),
    sqlite_with_rowid=False,
)

changes = Table(
    "changes",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("record", BigInteger, primary_key=True),
    rising_number(),
    Column("at", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("other", BigInteger),
    Column("author", Text),
    Column("previous", JSON, nullable=False),
    goes_with_record("record"),
    goes_with_record("other"),
    sparse_index("owner", "other", where_set="other"),
    sparse_index("author", "owner", where_set="author"),
)
