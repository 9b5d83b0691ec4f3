"""Owners and their records."""

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)

from recalld.domain.claims import Claim
from recalld.store.tables.base import goes_with_record, metadata, owner_column, sparse_index

_CLAIMS = TypeAdapter(tuple[Claim, ...])


class ClaimsJSON(TypeDecorator[tuple[Claim, ...]]):
    """A memory's claims, as JSON text without the fields that have their default."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: tuple[Claim, ...] | None, dialect: Dialect) -> str | None:
        return None if value is None else _CLAIMS.dump_json(value, exclude_defaults=True).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> tuple[Claim, ...] | None:
        return None if value is None else _CLAIMS.validate_json(value)


owners = Table(
    "owners",
    metadata,
    # SQLite numbers rows by itself only for a key that is spelled INTEGER.
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("narrative", Boolean, nullable=False, default=False),
    Column("retention_days", Double),
    Column("version", BigInteger, nullable=False, default=0),
    Column("last_number", BigInteger, nullable=False, default=0),
    Column("last_active_at", Double),
    UniqueConstraint("tenant", "kind", "name"),
    # An erased owner's number is never given again, so work in flight for it cannot land on another.
    sqlite_autoincrement=True,
)

records = Table(
    "records",
    metadata,
    owner_column(),
    Column("number", BigInteger, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("namespace", Text),
    Column("session_id", Text),
    Column("author", Text),
    Column("name", Text),
    Column("occurred_at", Double, nullable=False),
    Column("utc_offset", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("weight", Double, nullable=False),
    Column("last_accessed_at", Double, nullable=False),
    Column("superseded_at", Double),
    Column("superseded_by", BigInteger),
    Column("role", Text),
    Column("external_id", Text),
    Column("type", Text),
    Column("key", Text),
    Column("confidence", Double, nullable=False),
    Column("pinned", Boolean, nullable=False),
    Column("captured", Boolean, nullable=False),
    Column("candidate", Boolean, nullable=False),
    Column("dormant", Boolean, nullable=False),
    Column("lapses_at", Double),
    Column("expires_at", Double),
    Column("document", BigInteger),
    Column("page", Integer),
    Column("offset", BigInteger),
    # The wide columns come last, so that SQLite reads the others without following overflow pages.
    Column("heading", Text),
    Column("location", Text),
    Column("gaps", JSON, nullable=False),
    Column("keywords", JSON, nullable=False),
    Column("metadata", JSON, nullable=False),
    Column("text", Text, nullable=False),
    Column("claims", ClaimsJSON),
    # The topics of the claims, as bits.
    Column("topics", BigInteger),
    Column("scope", Text),
    # Ids are random, and an import keeps one only if no other owner in the tenant has it.
    UniqueConstraint("tenant", "id", "owner"),
    Index(None, "owner", "kind", "pinned", "number"),
    Index(None, "owner", "kind", "occurred_at", "number"),
    sparse_index("owner", "session_id", "kind", "occurred_at", "number", where_set="session_id"),
    sparse_index("owner", "external_id", where_set="external_id"),
    sparse_index("owner", "key", "superseded_at", where_set="key"),
    sparse_index("owner", "scope", "kind", "occurred_at", "number", where_set="scope"),
    sparse_index("owner", "document", where_set="document"),
    sparse_index("tenant", "author", where_set="author"),
    sparse_index("owner", "number", "topics", where_set="topics"),
    sparse_index("expires_at", where_set="expires_at"),
)

# Each value of a record's metadata, and each item of a list in it, in the forms that filters compare.
metadata_values = Table(
    "metadata_values",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("record", BigInteger, primary_key=True),
    # Digests, as PostgreSQL cannot index the longest keys and values.
    Column("key", BigInteger, primary_key=True),
    Column("value", BigInteger, primary_key=True),
    Column("as_number", Double),
    # In the order of code points on both databases.
    Column("as_text", Text().with_variant(Text(collation="C"), "postgresql")),
    goes_with_record("record"),
    sqlite_with_rowid=False,
)

links = Table(
    "links",
    metadata,
    Column("owner", BigInteger, primary_key=True),
    Column("record", BigInteger, primary_key=True),
    Column("other", BigInteger, primary_key=True),
    goes_with_record("record"),
    goes_with_record("other"),
    Index(None, "owner", "other", "record"),
    sqlite_with_rowid=False,
)
