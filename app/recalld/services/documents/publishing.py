"""Makes a new version of a document: its new passages are stored unseen, then one transaction swaps the versions."""

import time
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf

from recalld.domain.records import Owner, ParsedPassage, Record, to_datetime
from recalld.domain.timeline import Ruling
from recalld.services.core import scrubbing
from recalld.services.core.jobs import JobKind
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.pools import BULK_SHARE
from recalld.services.memories.decisions import decide
from recalld.store import documents, jobs, rulings, search
from recalld.store.documents import JOB, UNPUBLISHED, StoredDocument, Version, VersionDraft
from recalld.store.jobs import Job

NAMESPACE = "kb"
INLINE_CHARACTERS = 100_000
"""More new text than this is embedded by a job."""
_BATCH = 32
_NEW_VERSION = "A new version of the document has replaced the passage that it corrected."
_TURN_SECONDS = 5  # Each turn reads the draft again, so much shorter ones would be wasteful.


@dataclass(frozen=True, slots=True)
class _PassageDiff:
    kept: list[tuple[Record, ParsedPassage]]
    missing: list[ParsedPassage]
    dropped: list[Record]


def submit(ledger: Ledger, document: StoredDocument, version: Version, content: Sequence[ParsedPassage]) -> bool:
    """Publish a version now or queue it as a job, replacing any draft. Return False if nothing changes."""
    _discard_draft(ledger, document)
    comparison = _compare(documents.current_passages(ledger.conn, document), content)
    if sum(len(passage.text) for passage in comparison.missing) > INLINE_CHARACTERS:
        documents.add_draft(ledger.conn, document, VersionDraft(version, len(comparison.kept)), content)
        jobs.add(ledger.conn, document.owner, JOB, {"document": document.number}, ledger.now)
        return True
    return _publish(ledger, document, version, comparison)


def withdraw(ledger: Ledger, document: StoredDocument, author: str) -> set[int]:
    """Take back an author's versions and draft. Returns the passages that no other version has, to be erased."""
    conn, number = ledger.conn, document.number
    draft = documents.drafts_of(conn, document.owner, [number]).get(number)
    if draft and draft.version.author == author:
        _discard_draft(ledger, document)
        draft = None
    remaining = [
        each for each in documents.versions_of(conn, document.owner, [number])[number] if each.author != author
    ]
    passages = documents.published_passages(conn, document)
    if staying := within(passages, remaining):
        ledger.place_passages(staying)
    documents.replace_versions(conn, document, remaining)
    if not (remaining or draft):
        ledger.remove_document(document)
    return {passage.number for passage in passages} - {passage.number for passage in staying}


def within(passages: Sequence[Record], versions: Sequence[Version]) -> list[Record]:
    """Return the passages of these versions, as they would stand had there been no others."""
    starts = [version.created_at for version in versions]
    ends, kept = [*starts, None], []
    for passage in passages:
        first, after = bisect_left(starts, passage.occurred_at), bisect_left(starts, passage.superseded_at or inf)
        if first < after:
            metadata = versions[after - 1].metadata
            kept.append(replace(passage, occurred_at=starts[first], superseded_at=ends[after], metadata=metadata))
    return kept


def _build_drafts(runtime: Runtime, owner: Owner, claimed: Sequence[Job]) -> Sequence[Job]:
    with runtime.database.read() as conn:
        wanted = documents.numbered(conn, owner.number, [job.payload["document"] for job in claimed])
    return () if all(_build(runtime, document) for document in wanted.values()) else claimed


DOCUMENTS = JobKind(JOB, _build_drafts, together=1)


def _build(runtime: Runtime, document: StoredDocument) -> bool:
    """Build for one turn, and return whether the job is done. Passages that are stored already are not built again."""
    with runtime.database.read() as conn:
        if not (draft := documents.drafts_of(conn, document.owner, [document.number]).get(document.number)):
            return True
        content = documents.draft_content(conn, document)
        held = documents.current_passages(conn, document) + documents.unpublished_passages(conn, document)
    missing, deadline = _compare(held, content).missing, time.monotonic() + _TURN_SECONDS
    for start in runtime.pools.paced(range(0, len(missing), _BATCH), BULK_SHARE):
        if not transact(runtime, partial(_store_batch, document, draft, missing[start : start + _BATCH])):
            return True
        if time.monotonic() > deadline:
            return False
    transact(runtime, partial(_publish_draft, document, draft, content))
    return True


def _store_batch(document: StoredDocument, draft: VersionDraft, batch: Sequence[ParsedPassage], ledger: Ledger) -> bool:
    return _still_wanted(ledger, document, draft) and bool(_store_unseen(ledger, document, draft.version, batch))


def _publish_draft(
    document: StoredDocument, draft: VersionDraft, content: Sequence[ParsedPassage], ledger: Ledger
) -> None:
    if _still_wanted(ledger, document, draft):
        held = documents.current_passages(ledger.conn, document) + documents.unpublished_passages(ledger.conn, document)
        _publish(ledger, document, draft.version, _compare(held, content))
        _discard_draft(ledger, document)


def _still_wanted(ledger: Ledger, document: StoredDocument, draft: VersionDraft) -> bool:
    """Lock the owner, and return whether the draft stands: the document may have been erased or posted again."""
    ledger.lock(document.owner)
    return documents.drafts_of(ledger.conn, document.owner, [document.number]).get(document.number) == draft


def _discard_draft(ledger: Ledger, document: StoredDocument) -> None:
    if not documents.remove_draft(ledger.conn, document):
        return
    if unseen := documents.passage_numbers(ledger.conn, document, unpublished=True):
        ledger.remove(document.owner, unseen)
        scrubbing.request(ledger.conn)


def _compare(held: Sequence[Record], content: Sequence[ParsedPassage]) -> _PassageDiff:
    unclaimed: defaultdict[tuple[str | None, str], deque[Record]] = defaultdict(deque)
    for record in held:
        unclaimed[record.heading, record.text].append(record)
    kept, missing = [], []
    for passage in content:
        if same := unclaimed[passage.heading, passage.text]:
            kept.append((same.popleft(), passage))
        else:
            missing.append(passage)
    dropped = [record for rest in unclaimed.values() for record in rest if record.superseded_at is None]
    return _PassageDiff(kept, missing, dropped)


def _store_unseen(
    ledger: Ledger, document: StoredDocument, version: Version, new: Sequence[ParsedPassage]
) -> list[Record]:
    unseen = [_record(document, version, passage) for passage in new]
    ledger.add(unseen)
    return unseen


def _record(document: StoredDocument, version: Version, passage: ParsedPassage) -> Record:
    return Record(
        owner=document.owner,
        kind="passage",
        scope=document.scope,
        namespace=NAMESPACE,
        document=document.number,
        text=passage.text,
        heading=passage.heading,
        page=passage.page,
        offset=passage.offset,
        location=passage.location,
        metadata=version.metadata,
        occurred_at=version.created_at,
        created_at=version.created_at,
        last_accessed_at=version.created_at,
        superseded_at=UNPUBLISHED,
    )


def _publish(ledger: Ledger, document: StoredDocument, version: Version, comparison: _PassageDiff) -> bool:
    earlier = documents.versions_of(ledger.conn, document.owner, [document.number])[document.number]
    now = _after(earlier, ledger.now)
    built = zip(_store_unseen(ledger, document, version, comparison.missing), comparison.missing, strict=True)
    updated = [(record, _as_published(record, passage, version, now)) for record, passage in (*comparison.kept, *built)]
    changed = [new for old, new in updated if new != old]
    changed += [replace(record, superseded_at=now) for record in comparison.dropped]
    if not changed and earlier[-1].author == version.author:
        documents.set_source(ledger.conn, document, len(earlier), version)
        return False
    if changed:
        ledger.place_passages(changed)
    documents.add_version(ledger.conn, document, len(earlier) + 1, replace(version, created_at=now))
    _end_corrections(ledger, document.owner, [record.number for record in comparison.dropped], now)
    return True


def _end_corrections(ledger: Ledger, owner: int, dropped: Sequence[int], now: float) -> None:
    """Retire the corrections of dropped passages.

    A correction was of the words that it corrected, so it ends when a new version no longer has them.
    """
    made = [each.other for each in rulings.involving(ledger.conn, owner, dropped) if each.relation == "overrule"]
    standing = set(search.current(ledger.conn, owner, made, now).values()) if made else set()
    decide(ledger, owner, [Ruling(number, number, "forget", _NEW_VERSION, "inference", now) for number in standing])


def _after(earlier: Sequence[Version], now: float) -> float:
    """Return the time of a new version, later than all earlier ones.

    The API can show it exactly, so that `as_of` with it reaches this version and no other.
    """
    return to_datetime(max(now, earlier[-1].created_at + 1e-5) if earlier else now).timestamp()


def _as_published(record: Record, passage: ParsedPassage, version: Version, now: float) -> Record:
    if record.superseded_at == UNPUBLISHED:
        record = replace(record, superseded_at=None, occurred_at=now, last_accessed_at=now)
    return replace(
        record, page=passage.page, offset=passage.offset, location=passage.location, metadata=version.metadata
    )
