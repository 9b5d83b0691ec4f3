"""The graph. An entity has no row: it is the mentions that resolve to it, so it goes with the last of them."""

from sqlalchemy import BigInteger, Boolean, Column, Index, Integer, Table, Text

from recalld.store.tables.base import goes_with_record, metadata, owner_column

mentions = Table(
    "mentions",
    metadata,
    owner_column(),
    Column("record", BigInteger, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("role", Text, primary_key=True),
    Column("first_word", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("type", Text),
    Column("sure", Boolean, nullable=False),
    goes_with_record("record"),
    Index(None, "owner", "first_word", "role"),
    sqlite_with_rowid=False,
)

relations = Table(
    "relations",
    metadata,
    owner_column(),
    Column("record", BigInteger, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("subject", Text, nullable=False),
    Column("subject_role", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("object", Text, nullable=False),
    Column("object_role", Text, nullable=False),
    goes_with_record("record"),
    sqlite_with_rowid=False,
)

splits = Table(
    "splits",
    metadata,
    owner_column(),
    Column("record", BigInteger, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("part", Text, nullable=False),
    goes_with_record("record"),
    sqlite_with_rowid=False,
)

graph_progress = Table(
    "graph_progress",
    metadata,
    owner_column(),
    Column("reader", Text, primary_key=True),
    Column("last_number", BigInteger, nullable=False),
)
