"""Where the chat proxy has been in each chat."""

from sqlalchemy import JSON, Boolean, Column, Double, Index, Integer, Table, Text

from recalld.store.tables.base import metadata, owner_column

# A row outlives its events on purpose: it is how an erased message is known when a client sends it again.
exchanges = Table(
    "exchanges",
    metadata,
    owner_column(),
    Column("id", Text, primary_key=True),
    Column("scope", Text, nullable=False),
    Column("session_id", Text),
    Column("slot", Text, nullable=False),
    Column("parent", Text),
    Column("depth", Integer, nullable=False),
    Column("trail", JSON, nullable=False),
    Column("asked", Text, nullable=False),
    Column("replied", Text, nullable=False),
    Column("asked_id", Text),
    Column("reply_id", Text),
    Column("continued", Boolean, nullable=False),
    Column("at", Double, nullable=False),
    Index(None, "owner", "scope", "asked", "at"),
    Index(None, "owner", "scope", "at"),
    Index(None, "owner", "slot"),
    Index(None, "owner", "parent"),
    Index(None, "at"),
)
