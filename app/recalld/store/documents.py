"""Documents, their versions, and the drafts that jobs are building."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, astuple, dataclass, fields
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    bindparam,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    tuple_,
    union,
    update,
)

from recalld.domain.conditions import Condition
from recalld.domain.records import ParsedPassage, Record, Scopes
from recalld.store import records as stored
from recalld.store.conditions import as_sql
from recalld.store.jobs import MAX_ATTEMPTS, is_leased
from recalld.store.sql import among
from recalld.store.tables.documents import documents, drafts, versions
from recalld.store.tables.records import owners, records
from recalld.store.tables.service import jobs

JOB = "document"
UNPUBLISHED = 0.0
"""The `superseded_at` of a draft's passages: they never held, so no query finds them."""


@dataclass(frozen=True, slots=True)
class StoredDocument:
    owner: int
    number: int
    id: str
    name: str
    created_at: float
    scope: str | None = None

    @property
    def position(self) -> tuple[str, str]:
        """Where it stands in a listing."""
        return self.name, self.scope or ""


@dataclass(frozen=True, slots=True)
class Version:
    """One upload of a document."""

    format: str
    sha256: str | None
    passages: int
    created_at: float
    warnings: list[str]
    metadata: dict[str, Any]
    author: str | None = None


class VersionDraft(NamedTuple):
    """A version that a job is still building."""

    version: Version
    kept: int
    """How many of its passages the current version has too."""


# PostgreSQL indexes values of up to 2,704 bytes, and a character takes up to four.
_INDEXED_CHARACTERS = 600
_DOCUMENTS = select(*(documents.c[field.name] for field in fields(StoredDocument)))
_OWNED = _DOCUMENTS.where(documents.c.owner == bindparam("owner"))
_NUMBERED = _OWNED.where(among(documents.c.number, "numbers"))
_VERSION_FIELDS = [field.name for field in fields(Version)]


def name_key(name: str, scope: str | None) -> str:
    """Return the name or, if it is too long to index, its start and a hash of the whole. A scope adds its own hash."""
    key = name if len(name) <= _INDEXED_CHARACTERS else name[:_INDEXED_CHARACTERS] + sha256(name.encode()).hexdigest()
    return f"{key} {sha256(scope.encode()).hexdigest()}" if scope else key


def add(conn: Connection, document: StoredDocument) -> None:
    conn.execute(insert(documents), asdict(document) | {"name_key": name_key(document.name, document.scope)})


def remove(conn: Connection, document: StoredDocument) -> None:
    conn.execute(delete(documents).where(documents.c.owner == document.owner, documents.c.number == document.number))


def named(conn: Connection, owner: int, name: str, scope: str | None) -> StoredDocument | None:
    """Return the owner's document of this name and scope, if any."""
    row = conn.execute(_OWNED.where(documents.c.name_key == name_key(name, scope)), {"owner": owner}).first()
    return StoredDocument(*row) if row else None


def numbered(conn: Connection, owner: int, numbers: Collection[int]) -> dict[int, StoredDocument]:
    """Return the owner's documents with these numbers, by number."""
    rows = conn.execute(_NUMBERED, {"owner": owner, "numbers": numbers}) if numbers else ()
    return {row.number: StoredDocument(*row) for row in rows}


def identified(conn: Connection, tenant: str, document_id: str) -> StoredDocument | None:
    """Return the tenant's document with this id, if any."""
    row = conn.execute(_DOCUMENTS.join(owners).where(documents.c.id == document_id, owners.c.tenant == tenant)).first()
    return StoredDocument(*row) if row else None


def authored(conn: Connection, tenant: str, author: str) -> list[StoredDocument]:
    """Return the documents of which this user posted a version or a draft."""
    theirs = union(
        *(select(table.c.owner, table.c.document).where(table.c.author == author) for table in (versions, drafts))
    )
    query = _DOCUMENTS.join(owners).where(
        owners.c.tenant == tenant, tuple_(documents.c.owner, documents.c.number).in_(theirs)
    )
    return [StoredDocument(*row) for row in conn.execute(query.order_by(documents.c.owner, documents.c.number))]


def page(
    conn: Connection,
    owner: int,
    *,
    prefix: str | None,
    after: Sequence[str] | None,
    limit: int | None,
    scopes: Scopes | None = None,
    condition: Condition | None = None,
) -> list[StoredDocument]:
    """Return the owner's next documents by name. `after` is a `position`, and `condition` is for a current passage."""
    query = _OWNED.where(stored.in_scopes(scopes, documents.c.scope)).order_by(documents.c.name_key).limit(limit)
    if condition:
        own = records.c.owner == documents.c.owner, records.c.document == documents.c.number
        query = query.where(exists().where(*own, records.c.superseded_at.is_(None), as_sql(condition)))
    if prefix:
        query = query.where(func.substr(documents.c.name, 1, len(prefix)) == prefix)
    if after:
        query = query.where(documents.c.name_key > name_key(*after))
    return [StoredDocument(*row) for row in conn.execute(query, {"owner": owner})]


def versions_of(conn: Connection, owner: int, numbers: Collection[int]) -> defaultdict[int, list[Version]]:
    """Return each document's versions, oldest first, so that a version's number is its position plus one."""
    found = defaultdict(list)
    query = select(versions.c.document, *(versions.c[name] for name in _VERSION_FIELDS)).order_by(versions.c.version)
    query = query.where(versions.c.owner == owner, among(versions.c.document, "numbers"))
    for document, *values in conn.execute(query, {"numbers": numbers}):
        found[document].append(Version(*values))
    return found


def add_version(conn: Connection, document: StoredDocument, number: int, version: Version) -> None:
    conn.execute(insert(versions), _key(document) | {"version": number} | asdict(version))


def replace_versions(conn: Connection, document: StoredDocument, remaining: Sequence[Version]) -> None:
    conn.execute(delete(versions).where(*_of(versions, document)))
    for number, version in enumerate(remaining, 1):
        add_version(conn, document, number, version)


def set_source(conn: Connection, document: StoredDocument, number: int, source: Version) -> None:
    """Record that another file gave the very passages of this version."""
    values = {"format": source.format, "sha256": source.sha256, "warnings": source.warnings}
    conn.execute(update(versions).where(*_of(versions, document), versions.c.version == number).values(values))


def drafts_of(conn: Connection, owner: int, numbers: Collection[int]) -> dict[int, VersionDraft]:
    query = select(drafts.c.document, drafts.c.kept, *(drafts.c[name] for name in _VERSION_FIELDS))
    rows = conn.execute(query.where(drafts.c.owner == owner, among(drafts.c.document, "numbers")), {"numbers": numbers})
    return {document: VersionDraft(Version(*values), kept) for document, kept, *values in rows}


def draft_content(conn: Connection, document: StoredDocument) -> list[ParsedPassage]:
    return [
        ParsedPassage(*values) for values in conn.scalar(select(drafts.c.content).where(*_of(drafts, document))) or ()
    ]


def add_draft(
    conn: Connection, document: StoredDocument, draft: VersionDraft, content: Sequence[ParsedPassage]
) -> None:
    values = {"kept": draft.kept, "content": [astuple(passage) for passage in content]}
    conn.execute(insert(drafts), _key(document) | asdict(draft.version) | values)


def remove_draft(conn: Connection, document: StoredDocument) -> bool:
    """Delete the document's draft, and return whether it had one."""
    return bool(conn.execute(delete(drafts).where(*_of(drafts, document))).rowcount)


def being_built(conn: Connection, owner: int, now: float) -> set[int]:
    """Return the documents whose job has not failed for good."""
    is_open = or_(jobs.c.attempts < MAX_ATTEMPTS, is_leased(now))
    payloads = conn.scalars(select(jobs.c.payload).where(jobs.c.owner == owner, jobs.c.kind == JOB, is_open))
    return {payload["document"] for payload in payloads}


def current_passages(conn: Connection, document: StoredDocument) -> list[Record]:
    return _passages(conn, document, records.c.superseded_at.is_(None))


def published_passages(conn: Connection, document: StoredDocument) -> list[Record]:
    """Return the passages of every version, in the order in which they were stored."""
    found = _passages(conn, document, records.c.superseded_at.is_distinct_from(UNPUBLISHED))
    return sorted(found, key=lambda passage: passage.number)


def unpublished_passages(conn: Connection, document: StoredDocument) -> list[Record]:
    return _passages(conn, document, records.c.superseded_at == UNPUBLISHED)


def passage_numbers(conn: Connection, document: StoredDocument, *, unpublished: bool = False) -> list[int]:
    query = select(records.c.number).where(*_of(records, document))
    return list(conn.scalars(query.where(records.c.superseded_at == UNPUBLISHED) if unpublished else query))


def passages_at(conn: Connection, document: StoredDocument, time: float, skip: int, limit: int) -> list[Record]:
    """Return a page of the passages that held at that time, in document order."""
    held = records.c.occurred_at <= time, or_(records.c.superseded_at.is_(None), records.c.superseded_at > time)
    query = stored.RECORDS.where(*_of(records, document), *held).order_by(records.c.offset, records.c.number)
    return stored.load(conn, query.offset(skip).limit(limit))


def _passages(conn: Connection, document: StoredDocument, condition: ColumnElement[bool]) -> list[Record]:
    return stored.load(conn, stored.RECORDS.where(*_of(records, document), condition).order_by(records.c.offset))


def _of(table: Table, document: StoredDocument) -> tuple[ColumnElement[bool], ...]:
    return table.c.owner == document.owner, table.c.document == document.number


def _key(document: StoredDocument) -> dict[str, Any]:
    return {"owner": document.owner, "document": document.number}
