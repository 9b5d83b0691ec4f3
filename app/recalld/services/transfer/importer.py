"""Stores one owner's batch.

A record whose id the owner has already is left as it is. A row is stored only if it concerns a new record, or is a
person's contribution that the owner lacks. So importing twice changes nothing, and what was decided since stands.
"""

import time
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import partial
from uuid import NAMESPACE_OID, uuid5

from recalld.domain.lessons import Lesson
from recalld.domain.records import Owner, Record, is_searchable, new_id
from recalld.domain.timeline import Assertion
from recalld.errors import Conflict
from recalld.inference.embedding import Vectors
from recalld.schemas.lines import ROW_LINES
from recalld.services.core import erasure_log, indexing
from recalld.services.core.access import Caller, find_owner, service_caller
from recalld.services.core.ledger import Ledger
from recalld.services.core.runtime import Runtime
from recalld.services.core.tombstones import Tombstones
from recalld.services.events import service as events
from recalld.services.events import tracing
from recalld.services.memories import jobs
from recalld.services.transfer import contributions
from recalld.services.transfer.parsing import Fields, ImportBatch, Numbered
from recalld.services.transfer.spool import Spool
from recalld.store import assertions, documents, lessons, records, transfer
from recalld.store.database import Connection
from recalld.store.documents import StoredDocument, Version

Step = Callable[[Ledger], None]
_PLURALS = {"event": "events", "memory": "memories", "passage": "passages"}
_ROWS_AT_ONCE = 2000
_QUESTIONS_AT_ONCE = 64


class Importer:
    """Writes one owner's part of an import."""

    def __init__(self, runtime: Runtime, caller: Caller, batch: ImportBatch, spool: Spool) -> None:
        self._runtime, self._tenant, self._spool = runtime, caller.tenant, spool
        self.batch, self.name = batch, batch.name
        # Each line has been checked against the key. A reader may bring back their own feedback, which is a write too.
        self._service = service_caller(caller.tenant)
        self.counts: Counter[str] = Counter()
        self._prepared: list[int] = []
        self._question_vectors: dict[str, Vectors] = {}
        self._asserted = {row["memory"] for _, row in batch.rows["assertion"]}
        self._numbers: dict[str, int] = {}
        self._new: set[str] = set()
        self._new_documents: dict[str, int] = {}
        self._outside_kinds: dict[str, str] = {}
        self._tombstones = Tombstones(runtime, caller.tenant, batch.name)
        with runtime.database.read() as conn:
            self._found = find_owner(conn, self._service, batch.name)
            self._unknown_documents = self._documents_to_add(conn, self._found)

    @property
    def is_new_owner(self) -> bool:
        return self._found is None

    def prepare(self, *, embed: bool) -> Iterator[int]:
        """Embed what is new, and yield the size of each page. `counts` then says what would be stored."""
        narrative = self._found.narrative if self._found else bool(self.batch.settings.get("narrative"))
        self.counts.update(owners=int(self.is_new_owner), documents=len(self._unknown_documents))
        for position in self.batch.pages:
            page: list[Record] = self._spool.get(position)
            with self._runtime.database.read() as conn:
                new = self._new_among(conn, self._found, page, self._unknown_documents)
                erased = self._erased_among(conn, new)
            new = [record for record in new if record.id not in erased]
            searchable = [record for record in new if embed and is_searchable(record.text)]
            entries = indexing.prepare(self._runtime.embedder, searchable, narrative) if searchable else []
            self._prepared.append(
                self._spool.put(({r.id for r in new}, dict(zip((r.id for r in searchable), entries, strict=True))))
            )
            self._count(page, new, erased)
            yield len(page)
        questions = sorted({row["question"] for _, row in self.batch.rows["lesson"] if embed})
        for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
            some = questions[start : start + _QUESTIONS_AT_ONCE]
            self._question_vectors.update(zip(some, self._runtime.embedder.embed(some), strict=True))
            yield 0

    def steps(self, owner: Owner) -> Iterator[Step]:
        """They run in order, each in a transaction of its own or all in one."""
        self._numbers, self._new, self._new_documents = {}, set(), {}
        self.counts = Counter(owners=int(self.is_new_owner))
        yield partial(self._add_documents, owner)
        for page, prepared in zip(self.batch.pages, self._prepared, strict=True):
            yield partial(self._add_records, owner, page, prepared)
        yield partial(self._find_outside, owner)
        yield partial(self._link_successors, owner)
        for kind, rows in self.batch.rows.items():
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                yield partial(self._add_rows, owner, kind, rows[start : start + _ROWS_AT_ONCE])

    def publish(self, ledger: Ledger, built: Owner | None) -> Owner:
        """Give an owner that was built unseen its name or, if that name exists by now, write into that owner."""
        conn = ledger.conn
        if built and not find_owner(conn, self._service, self.name):
            transfer.hand_over(conn, built.number, self._tenant, self.name.name)
            owner, was_empty = built, True
        else:
            owner = ledger.open(self._service, self.name)
            was_empty = not transfer.count_records(conn, owner.number)
            for step in self.steps(owner):
                step(ledger)
        # A retention period from a file must not start erasing what the owner has now.
        if self.batch.settings and was_empty and not (owner.narrative or owner.retention_days):
            ledger.configure(owner, self.batch.settings)
        self._queue_jobs(conn, owner, was_empty)
        self._note_revived(ledger)
        return owner

    def _count(self, page: Sequence[Record], new: Sequence[Record], erased: Collection[str]) -> None:
        self.counts.update(_PLURALS[record.kind] for record in new)
        self.counts.update(skipped=len(page) - len(new) - len(erased), erased=len(erased))

    def _erased_among(self, conn: Connection, new: Sequence[Record]) -> set[str]:
        """Return the ids of the records that stay erased. An export of our own is the way to bring them back."""
        if self.batch.version is not None:
            return set()
        by_id = {self._tombstones.of_id(each): r.id for r in new for each in (r.id, self._alias(r.id))}
        messages = set(self._tombstones.screen(conn, [record for record in new if record.kind == "event"]))
        return messages | {by_id[digest] for digest in self._tombstones.find(conn, by_id)}

    def _documents_to_add(self, conn: Connection, owner: Owner | None) -> set[str]:
        """A document that is there already is passed over whole, so that two versions never mix."""
        new, names = set(), set()
        for given_id, (line, fields) in self.batch.documents.items():
            found = (documents.identified(conn, self._tenant, each) for each in (given_id, self._alias(given_id)))
            if owner and any(document and document.owner == owner.number for document in found):
                continue
            name = fields["name"], fields["scope"]
            if name in names or (owner and documents.named(conn, owner.number, *name)):
                raise Conflict(f"line {line}: name: the owner has another document of this name. Delete that first.")
            new.add(given_id)
            names.add(name)
        return new

    def _new_among(
        self, conn: Connection, owner: Owner | None, page: Sequence[Record], of_documents: Container[str]
    ) -> list[Record]:
        known = self._stored(conn, owner, page) if owner else {}
        self._numbers |= known
        return [
            record
            for record in page
            if record.id not in known
            and (record.kind != "passage" or self.batch.document_of[record.id] in of_documents)
        ]

    def _stored(self, conn: Connection, owner: Owner, page: Sequence[Record]) -> dict[str, int]:
        """The numbers of those that the owner has: by id, by alias, or as the same message of the same chat."""
        found = records.identified(conn, self._tenant, [each for r in page for each in (r.id, self._alias(r.id))])
        by_id = {(record.id, record.kind): record.number for record in found if record.owner == owner.number}
        messages = records.with_external_ids(conn, owner.number, [r.external_id for r in page if r.external_id])
        by_chat = {(event.scope, event.session_id, event.external_id): event.number for event in messages}
        numbers = {
            r.id: by_id.get((r.id, r.kind))
            or by_id.get((self._alias(r.id), r.kind))
            or by_chat.get((r.scope, r.session_id, r.external_id))
            for r in page
        }
        return {given_id: number for given_id, number in numbers.items() if number}

    def _alias(self, given_id: str) -> str:
        """The id for a record whose own is taken by another owner's. It is the same in every import."""
        return uuid5(NAMESPACE_OID, repr((self.name.kind, self.name.name, given_id))).hex

    def _free_id(self, given_id: str, is_taken: Callable[[str], object]) -> str:
        return next(each for each in (given_id, self._alias(given_id), new_id()) if not is_taken(each))

    def _add_documents(self, owner: Owner, ledger: Ledger) -> None:
        conn = ledger.conn
        wanted = self._documents_to_add(conn, owner) & self._unknown_documents
        for given_id, (_, fields) in self.batch.documents.items():
            if given_id in wanted:
                number = self._new_documents[given_id] = ledger.allocate(owner.number, 1)[0]
                free_id = self._free_id(given_id, partial(documents.identified, conn, self._tenant))
                documents.add(
                    conn,
                    document := StoredDocument(
                        owner.number, number, free_id, fields["name"], fields["created_at"], fields["scope"]
                    ),
                )
                for position, version in enumerate(fields["versions"], 1):
                    documents.add_version(conn, document, position, Version(**version))
        self.counts["documents"] = len(wanted)

    def _add_records(self, owner: Owner, position: int, prepared: int, ledger: Ledger) -> None:
        conn, page, (were_new, entries) = ledger.conn, self._spool.get(position), self._spool.get(prepared)
        absent = self._new_among(conn, ledger.lock(owner.number), page, self._new_documents)
        erased = self._erased_among(conn, absent)
        new = [record for record in absent if record.id in were_new - erased]
        self._count(page, new, erased)
        if not new:
            return
        for record in new:
            if record.id in entries:
                ledger.cache.put(record, entries[record.id])
        unasserted = [record for record in new if record.kind == "memory" and record.id not in self._asserted]
        self._number(ledger, owner, new)
        ledger.add(new)
        # A file's vectors do not fit in memory together.
        ledger.cache.drop_entries(new)
        assertions.add(conn, owner.number, list(map(_assertion, unasserted)))

    def _number(self, ledger: Ledger, owner: Owner, new: Sequence[Record]) -> None:
        wanted = [each for record in new for each in (record.id, self._alias(record.id))]
        taken = {record.id for record in records.identified(ledger.conn, self._tenant, wanted)}
        for record, number in zip(new, ledger.allocate(owner.number, len(new)), strict=True):
            self._numbers[record.id] = number
            self._new.add(record.id)
            record.document = self._new_documents.get(self.batch.document_of.get(record.id, ""))
            record.owner, record.number, record.id = owner.number, number, self._free_id(record.id, taken.__contains__)

    def _find_outside(self, owner: Owner, ledger: Ledger) -> None:
        for record in records.with_ids(ledger.conn, [owner], self.batch.outside - self.batch.kinds.keys()):
            self._numbers[record.id], self._outside_kinds[record.id] = record.number, record.kind

    def _link_successors(self, owner: Owner, ledger: Ledger) -> None:
        pairs = ((old, new) for old, new in self.batch.successors.items() if old in self._new and new in self._numbers)
        transfer.set_successors(
            ledger.conn, owner.number, {self._numbers[old]: self._numbers[new] for old, new in pairs}
        )

    def _add_rows(self, owner: Owner, kind: str, rows: Sequence[Numbered], ledger: Ledger) -> None:
        of_new, contributed = self._numbered(kind, rows)
        if kind == "lesson":
            for row in (*of_new, *contributed):
                lessons.put(
                    ledger.conn, owner.number, Lesson(**row), self._question_vectors[row["question"]], replace=False
                )
            return
        transfer.add_rows(ledger.conn, kind, owner.number, of_new)
        if kind in contributions.KINDS:
            contributions.restore(ledger, owner.number, kind, contributed)

    def _numbered(self, kind: str, rows: Sequence[Numbered]) -> tuple[list[Fields], list[Fields]]:
        """Return the rows of new records, and those that a person added to old ones, with numbers for ids."""
        references, of_new, contributed = ROW_LINES[kind].references, [], []
        for _, row in rows:
            ids = {name: row[name] for name in references if row[name]}
            if all(each in self._numbers and self._kind(each) in references[name] for name, each in ids.items()):
                numbered = row | {name: self._numbers[each] for name, each in ids.items()}
                if not self._new.isdisjoint(ids.values()):
                    of_new.append(numbered)
                elif row.get("author") or row.get("voter"):
                    contributed.append(numbered)
        return of_new, contributed

    def _kind(self, given_id: str) -> str | None:
        return self.batch.kinds.get(given_id) or self._outside_kinds.get(given_id)

    def _note_revived(self, ledger: Ledger) -> None:
        """Log the erased records that have been brought back, so that a later restore does not erase them again."""
        digests = [self._tombstones.of_id(each) for each in (*self._new, *self._new_documents)]
        found = self._tombstones.find(ledger.conn, [*digests, self._tombstones.of_owner()])
        if revived := digests if self._tombstones.of_owner() in found else list(found):
            erasure_log.record(
                ledger, erasure_log.LogEntry(scope=self._tombstones.scope, at=ledger.now, revived=revived)
            )

    def _queue_jobs(self, conn: Connection, owner: Owner, was_empty: bool) -> None:
        new = [
            (given_id, kind, self._numbers[given_id])
            for given_id, kind in self.batch.kinds.items()
            if given_id in self._new
        ]
        for capture in (False, True):
            unread = [n for each, kind, n in new if kind == "event" and (each in self.batch.uncaptured) == capture]
            events.queue_reading(conn, owner.number, unread, capture, time.time())
        unjudged = [n for each, kind, n in new if kind == "memory" and not (was_empty and each in self._asserted)]
        rulings, _ = self._numbered("ruling", self.batch.rows["ruling"])
        ruled = {row[side] for row in rulings for side in ("record", "other")}
        if self.batch.version == 1:
            tracing.queue(conn, owner.number, [number for _, kind, number in new if kind == "memory"], time.time())
        jobs.queue(conn, owner.number, unjudged, sorted(ruled))


def _assertion(memory: Record) -> Assertion:
    return Assertion(memory.number, memory.occurred_at, time.time(), None, memory.session_id, memory.author)
