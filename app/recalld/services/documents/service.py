"""Posting, reading and erasing documents."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from hashlib import sha256

from recalld.domain.records import Format, Owner, new_id, to_datetime
from recalld.errors import NotFound, TooLarge
from recalld.formats.documents import read_document
from recalld.formats.reading import LARGEST_UNPACKED
from recalld.schemas import documents as schemas
from recalld.schemas.common import Page
from recalld.schemas.erasure import Erased
from recalld.services.core import retries
from recalld.services.core.access import Caller, find_document, find_owner
from recalld.services.core.cursors import cut_page, read_cursor
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.retries import Written
from recalld.services.core.runtime import Runtime
from recalld.services.documents import publishing
from recalld.services.memories import removal
from recalld.store import documents
from recalld.store.database import Connection
from recalld.store.documents import StoredDocument, Version, VersionDraft
from recalld.text.secrets import redact, redact_json

_FAILED = "The job that builds this version failed; the service's log has the cause. Post the document again."


def post(
    runtime: Runtime, caller: Caller, fields: schemas.DocumentFields, content: str | bytes, format: Format
) -> tuple[schemas.Document, bool]:
    """Store a version of a document. Return the document, and whether the post changed it."""
    caller.require(fields.owner, write=True)
    author = caller.author_in(fields.owner, fields.author)
    reading, digest = read_document(content, format), _digest(content)
    retrying = _with_content(caller, fields, digest)
    (name, in_name), (metadata, in_metadata) = redact(fields.name), redact_json(fields.metadata)
    kept_digest = None if reading.redacted else digest
    version = Version(format, kept_digest, len(reading.passages), time.time(), reading.warnings, metadata, author)

    def work(ledger: Ledger) -> tuple[schemas.Document, bool]:
        owner = ledger.open(caller, fields.owner)
        document = documents.named(ledger.conn, owner.number, name, fields.scope) or _create(
            ledger, owner, name, fields.scope
        )

        def write() -> list[Written]:
            given = version if "metadata" in fields.model_fields_set else _with_last_metadata(ledger, document, version)
            if len(json.dumps(given.metadata)) * given.passages > LARGEST_UNPACKED:
                raise TooLarge("metadata: every passage gets a copy, and there are too many for its size. Shorten it.")
            return [
                Written(owner.number, document.number, publishing.submit(ledger, document, given, reading.passages))
            ]

        [outcome] = retries.once(ledger, retrying, write, "document")
        return _show(ledger.conn, owner, [document])[0], outcome.created

    shown, changed = transact(runtime, work)
    return shown.model_copy(update={"redacted": sorted({*reading.redacted, *in_name, *in_metadata})}), changed


def get(runtime: Runtime, caller: Caller, document_id: str) -> schemas.Document:
    """Return a document with its versions and the progress of any draft."""
    with runtime.database.read() as conn:
        owner, document = find_document(conn, caller, document_id)
        return _show(conn, owner, [document])[0]


def page(runtime: Runtime, caller: Caller, listing: schemas.DocumentListing) -> Page[schemas.Document]:
    """Return one page of an owner's documents, in the order of their names."""
    after = read_cursor(listing.cursor, str, str)
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, listing.owner)):
            return Page[schemas.Document](items=[])
        found = documents.page(
            conn,
            owner.number,
            prefix=listing.prefix,
            after=after,
            limit=listing.limit + 1,
            scopes=listing.only_scopes,
            condition=listing.condition,
        )
        shown, cursor = cut_page(found, listing.limit, lambda document: document.position)
        return Page[schemas.Document](items=_show(conn, owner, shown), next_cursor=cursor)


def passages(
    runtime: Runtime, caller: Caller, document_id: str, listing: schemas.PassageListing
) -> Page[schemas.Passage]:
    """Return one page of a version's passages.

    The cursor names the version, so that paging stays in it when the document is replaced.
    """
    with runtime.database.read() as conn:
        _, document = find_document(conn, caller, document_id)
        versions = documents.versions_of(conn, document.owner, [document.number])[document.number]
        number, skip = read_cursor(listing.cursor, int, int) or (listing.version or len(versions), 0)
        if not 0 < number <= len(versions):
            raise NotFound("The document has no such version. Its first may still be processing.")
        found = documents.passages_at(conn, document, versions[number - 1].created_at, max(skip, 0), listing.limit + 1)
    shown, cursor = cut_page(found, listing.limit, lambda _: (number, skip + listing.limit))
    items = [schemas.Passage.model_validate(record, from_attributes=True) for record in shown]
    return Page[schemas.Passage](items=items, next_cursor=cursor)


def erase_authored(ledger: Ledger, tenant: str, author: str) -> Erased:
    """Erase a user's versions, as if they had never been posted. Those of other members stay."""
    erased = 0
    for document in documents.authored(ledger.conn, tenant, author):
        ledger.lock(document.owner)
        erased += removal.erase(ledger, document.owner, publishing.withdraw(ledger, document, author), author).passages
    return Erased(passages=erased)


def _with_last_metadata(ledger: Ledger, document: StoredDocument, version: Version) -> Version:
    earlier = documents.versions_of(ledger.conn, document.owner, [document.number])[document.number]
    draft = documents.drafts_of(ledger.conn, document.owner, [document.number]).get(document.number)
    last = draft.version if draft else earlier[-1] if earlier else version
    return replace(version, metadata=last.metadata)


def _with_content(caller: Caller, fields: schemas.DocumentFields, digest: str) -> Caller:
    """Return the caller with a retry fingerprint that covers the fields and the content.

    The raw body will not do: two forms with the same content differ in their boundaries.
    """
    if caller.retry is None:
        return caller
    described = fields.model_dump_json(exclude={"text"})
    return replace(caller, retry=caller.retry.covering(f"{described} {digest}".encode()))


def _digest(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def _create(ledger: Ledger, owner: Owner, name: str, scope: str | None) -> StoredDocument:
    document = StoredDocument(owner.number, ledger.allocate(owner.number, 1)[0], new_id(), name, ledger.now, scope)
    documents.add(ledger.conn, document)
    return document


def _show(conn: Connection, owner: Owner, found: Sequence[StoredDocument]) -> list[schemas.Document]:
    numbers = [document.number for document in found]
    versions = documents.versions_of(conn, owner.number, numbers)
    drafts = documents.drafts_of(conn, owner.number, numbers)
    building = documents.being_built(conn, owner.number, time.time()) if drafts else set()
    shown = [_described(owner, each, versions[each.number], drafts.get(each.number)) for each in found]
    for view, document in zip(shown, found, strict=True):
        if document.number in drafts and document.number in building:
            view.status, view.progress = "processing", _progress(conn, document, drafts[document.number])
        elif document.number in drafts:
            view.status, view.error = "failed", _FAILED
    return shown


def _progress(conn: Connection, document: StoredDocument, draft: VersionDraft) -> schemas.Progress:
    built = len(documents.passage_numbers(conn, document, unpublished=True))
    return schemas.Progress(done=draft.kept + built, total=draft.version.passages)


def _described(
    owner: Owner, document: StoredDocument, versions: list[Version], draft: VersionDraft | None
) -> schemas.Document:
    shown = [_version(number, version) for number, version in enumerate(versions, 1)]
    latest = _version(0, draft.version) if draft and not shown else shown[-1]
    return schemas.Document(
        **latest.model_dump(exclude={"created_at"}),
        id=document.id,
        user_id=owner.user_id,
        space_id=owner.space_id,
        name=document.name,
        scope=document.scope,
        created_at=to_datetime(document.created_at),
        updated_at=latest.created_at,
        versions=shown,
    )


def _version(number: int, version: Version) -> schemas.DocumentVersion:
    return schemas.DocumentVersion.model_validate(
        asdict(version) | {"version": number, "created_at": to_datetime(version.created_at)}
    )
