"""What was erased, as keyed hashes, so that it cannot come back. These rows outlive their owners."""

from sqlalchemy import JSON, Boolean, Column, Double, Index, Table, Text

from recalld.store.tables.base import metadata, sparse_index

# What a write must not store again. `scope` is a hash of the owner's name.
tombstones = Table(
    "tombstones",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("expires_at", Double),
    sparse_index("expires_at", where_set="expires_at"),
    sqlite_with_rowid=False,
)

# The entries of the erasure log that this database has carried out. A restored one lacks the later ones.
erasures = Table(
    "erasures",
    metadata,
    Column("id", Text, primary_key=True),
    Column("logged", Boolean, nullable=False),
    Column("entry", JSON, nullable=False),
    Index(None, "logged"),
)
