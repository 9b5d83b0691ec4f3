"""Documents. Their passages are records, whose `document` holds the document's number."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Double, Integer, Table, Text, UniqueConstraint

from recalld.store.tables.base import goes_with_document, metadata, owner_column, sparse_index


def _of_a_document() -> list[Any]:
    return [
        Column("owner", BigInteger, primary_key=True),
        Column("document", BigInteger, primary_key=True),
        goes_with_document(),
    ]


def _describing_a_version() -> list[Column[Any]]:
    return [
        Column("format", Text, nullable=False),
        Column("sha256", Text),
        Column("passages", Integer, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("author", Text),
        Column("warnings", JSON, nullable=False),
        Column("metadata", JSON, nullable=False),
    ]


documents = Table(
    "documents",
    metadata,
    owner_column(),
    Column("number", BigInteger, primary_key=True),
    Column("id", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    # PostgreSQL cannot index the longest names, so a name and scope are found by `store.documents.name_key`.
    Column("name_key", Text, nullable=False),
    Column("scope", Text),
    UniqueConstraint("owner", "name_key"),
)

versions = Table(
    "versions",
    metadata,
    *_of_a_document(),
    Column("version", Integer, primary_key=True),
    *_describing_a_version(),
    sparse_index("author", "owner", where_set="author"),
)

# The version that a job is still building, and its redacted passages.
drafts = Table(
    "drafts",
    metadata,
    *_of_a_document(),
    Column("kept", Integer, nullable=False),
    *_describing_a_version(),
    Column("content", JSON, nullable=False),
)
