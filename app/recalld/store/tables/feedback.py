"""What feedback leaves behind, besides a record's weight.

A `voter` is "user:NAME" or "key:ID", or empty for a user's own store and for a tenant's backend. A row that is not
`shared` came from a reader, and counts for that voter alone.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, LargeBinary, Table, Text

from recalld.store.tables.base import goes_with_record, metadata, sparse_index
from recalld.store.tables.index import index_parts

# That a record is right or wrong for a question.
lessons = Table(
    "lessons",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("record", BigInteger, primary_key=True),
    Column("voter", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("shared", Boolean, nullable=False),
    Column("bits", index_parts.c.bits.type, nullable=False),
    Column("signal", Double, nullable=False),
    Column("at", Double, nullable=False),
    Column("author", Text),
    Column("asker", Text),
    Column("question", Text, nullable=False),
    Column("vector", LargeBinary, nullable=False),
    Column("as_of", Double),
    goes_with_record("record"),
    Index(None, "owner", "voter", "at"),
    sparse_index("author", "owner", where_set="author"),
    sparse_index("asker", "owner", where_set="asker"),
)

# A member's one standing vote on a space's record, and how far it moved the weight.
votes = Table(
    "votes",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("record", BigInteger, primary_key=True),
    Column("voter", Text, primary_key=True),
    Column("shared", Boolean, nullable=False),
    Column("signal", Double, nullable=False),
    Column("moved", Double, nullable=False),
    Column("at", Double, nullable=False),
    goes_with_record("record"),
    Index(None, "voter", "owner"),
)
