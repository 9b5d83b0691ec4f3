"""Export. It reads in short pages, so that it holds up neither writes nor a scrub."""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from recalld.domain import provenance
from recalld.domain.records import Owner, Record, Scopes, by_owner, to_datetime
from recalld.schemas.lines import RECORD_LINES, ROW_LINES, VERSION, Values, is_time, own_fields
from recalld.schemas.transfer import Exporting
from recalld.services.core.access import Caller, all_owners, find_owners, spaces_with_work_of
from recalld.services.core.runtime import Runtime
from recalld.services.documents import publishing
from recalld.services.events import service as events
from recalld.store import assertions, changes, documents, records, transfer
from recalld.store.database import Connection, Database

Line = dict[str, Any]
_PAGE = 500
_FIELDS = {kind: own_fields(shape) for kind, shape in (*RECORD_LINES.items(), *ROW_LINES.items())}


class _Share(NamedTuple):
    """What a user did in a space, which is part of their export. The lists hold numbers."""

    space: Owner
    written: list[int]
    changed: list[int]
    posted: list[int]


def export(runtime: Runtime, caller: Caller, request: Exporting) -> Iterator[bytes]:
    """Checks the caller at once, and reads as the chunks are taken."""
    scopes = request.only_scopes
    with runtime.database.read() as conn:
        owners = find_owners(conn, caller, [request.owner]) if request.owner else all_owners(conn, caller)
        author = caller.user_id if request.all else request.user_id
        whole = {owner.number for owner in owners}
        shares = [each for each in _shares(conn, caller, author) if each.space.number not in whole] if author else []
        total = sum(transfer.count_records(conn, owner.number, scopes) for owner in owners)
    parts = [_OwnerExport(runtime.database, caller, owner, scopes).pages() for owner in owners]
    parts += [_OwnerExport(runtime.database, caller, each.space, scopes, author).share(each) for each in shares]
    total += sum(len(each.written) for each in shares)
    start = {
        "kind": "export",
        "version": VERSION,
        "tenant": caller.tenant,
        "exported_at": _time(time.time()),
        "records": total,
    }
    return map(_encoded, _framed(start, parts))


def _shares(conn: Connection, caller: Caller, author: str) -> list[_Share]:
    written = by_owner(transfer.written_by(conn, caller.tenant, author))
    changed = by_owner(transfer.changed_by(conn, caller.tenant, author))
    posted = by_owner((each.owner, each.number) for each in documents.authored(conn, caller.tenant, author))
    spaces = spaces_with_work_of(conn, caller, author, sorted({*written, *changed, *posted}))
    return [_Share(space, written[space.number], changed[space.number], posted[space.number]) for space in spaces]


def _framed(start: Line, parts: list[Iterator[list[Line]]]) -> Iterator[list[Line]]:
    yield [start]
    while parts:
        yield from filter(None, parts.pop(0))
    yield [{"kind": "end"}]


def _encoded(lines: list[Line]) -> bytes:
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    # Many readers split lines at these too.
    return text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").encode()


class _OwnerExport:
    """With an `author`, it covers that user's share of a space."""

    def __init__(
        self, database: Database, caller: Caller, owner: Owner, scopes: Scopes | None, author: str | None = None
    ) -> None:
        self._database, self._owner, self._scopes, self._author = database, owner, scopes, author
        is_one_member = owner.kind == "space" and (author or caller.bound_to)
        self._voter = caller.voter(author) if is_one_member else None
        self._caller = caller
        self._exported: dict[int, str] = {}
        self._uncaptured: set[int] = set()

    def pages(self) -> Iterator[list[Line]]:
        yield [self._line("owner", narrative=self._owner.narrative, retention_days=self._owner.retention_days)]
        with self._database.read() as conn:
            self._uncaptured = transfer.awaiting_capture(conn, self._owner.number, events.JOB)
        yield from self._events_and_memories()
        yield from self._documents()
        yield from self._rows(sorted(self._exported))

    def share(self, share: _Share) -> Iterator[list[Line]]:
        written, changed, posted = self._in_scopes(share.written), self._in_scopes(share.changed), share.posted
        for start in range(0, len(written), _PAGE):
            with self._database.read() as conn:
                found = records.numbered(conn, self._owner.number, written[start : start + _PAGE])
                lines = self._records(conn, [self._visible(conn, found[number]) for number in sorted(found)])
            yield [line | {"author": self._author} for line in lines]
        for number in posted:
            with self._database.read() as conn:
                still_there = documents.numbered(conn, self._owner.number, [number]).values()
                lines = [line for document in still_there for line in self._document(conn, document)]
            yield lines
        with self._database.read() as conn:
            partners = transfer.ruled_against(conn, self._owner.number, self._exported)
        yield from self._rows(sorted({*self._exported, *changed, *self._in_scopes(partners)}))

    def _in_scopes(self, numbers: Collection[int]) -> list[int]:
        with self._database.read() as conn:
            return transfer.within_scopes(conn, self._owner.number, numbers, self._scopes)

    def _visible(self, conn: Connection, record: Record) -> Record:
        """In a space that the key cannot read, a memory has only the words that this user gave it."""
        if record.kind != "memory" or self._caller.may(self._owner):
            return record
        asserted = assertions.of(conn, record.owner, [record.number])[record.number]
        log, own = (
            changes.of(conn, record.owner, [record.number]),
            [each for each in asserted if each.author == self._author],
        )
        fields, _ = provenance.replay(
            record, log, own, lambda change, delta: delta if change.author == self._author else {}
        )
        return replace(record, **fields)

    def _events_and_memories(self) -> Iterator[list[Line]]:
        after = 0
        while True:
            with self._database.read() as conn:
                found = transfer.events_and_memories(conn, self._owner.number, after, _PAGE, self._scopes)
                lines = self._records(conn, found)
            yield lines
            if len(found) < _PAGE:
                return
            after = found[-1].number

    def _documents(self) -> Iterator[list[Line]]:
        """Each is read in one transaction, so that a replacement cannot mix two versions."""
        after = None
        while True:
            with self._database.read() as conn:
                if not (found := documents.page(conn, self._owner.number, prefix=None, after=after, limit=1)):
                    return
                lines = self._document(conn, found[0])
            yield lines
            after = found[0].position

    def _document(self, conn: Connection, document: documents.StoredDocument) -> list[Line]:
        if self._scopes and document.scope not in self._scopes:
            return []
        versions = documents.versions_of(conn, document.owner, [document.number])[document.number]
        found = documents.published_passages(conn, document)
        if self._author:
            versions = [version for version in versions if version.author == self._author]
            found = publishing.within(found, versions)
        if not versions:
            return []
        shown = [_with_times(asdict(version)) for version in versions]
        head = self._line(
            "document",
            id=document.id,
            name=document.name,
            scope=document.scope,
            created_at=document.created_at,
            versions=shown,
        )
        passages = self._records(conn, found)
        return [head, *(line | {"document": document.id} for line in passages)]

    def _records(self, conn: Connection, found: Sequence[Record]) -> list[Line]:
        self._exported |= {record.number: record.id for record in found}
        successors = transfer.ids_of(conn, self._owner.number, [r.superseded_by for r in found if r.superseded_by])
        return [self._record(record, successors.get(record.superseded_by or 0)) for record in found]

    def _record(self, record: Record, successor: str | None) -> Line:
        fields = {name: getattr(record, name) for name in _FIELDS[record.kind]} | {"superseded_by": successor}
        line = self._line(record.kind, **fields) | {"occurred_at": record.local_time.isoformat()}
        if record.gaps:
            line["gaps"] = [[_time(start), _time(end)] for start, end in record.gaps]
        return line | {"capture": True} if record.number in self._uncaptured else line

    def _rows(self, numbers: Sequence[int]) -> Iterator[list[Line]]:
        for start in range(0, len(numbers), _PAGE):
            with self._database.read() as conn:
                lines = [
                    line for kind in ROW_LINES for line in self._rows_of(conn, kind, numbers[start : start + _PAGE])
                ]
            yield lines

    def _rows_of(self, conn: Connection, kind: str, numbers: Sequence[int]) -> Iterator[Line]:
        references = list(ROW_LINES[kind].references)
        rows = transfer.rows(conn, kind, _FIELDS[kind], self._owner.number, references[0], numbers)
        outside = {row[name] for row in rows for name in references if row[name] and row[name] not in self._exported}
        others = transfer.ids_of(conn, self._owner.number, outside) if outside else {}
        if kind == "change":
            self._add_values(conn, rows)
        for row in rows:
            named = {name: row[name] for name in references if row[name]}
            detached = not outside.isdisjoint(named.values())
            if self._belongs(kind, row, [number in self._exported for number in named.values()]):
                ids = {name: self._exported.get(number) or others[number] for name, number in named.items()}
                yield self._line(kind, **row | ids, detached=detached or None)

    def _add_values(self, conn: Connection, rows: list[transfer.Row]) -> None:
        """Give each edit that has an author what it set. What it replaced may be another member's words."""
        edits = {(row["record"], row["at"]): row for row in rows if row["action"] == "edited" and row["author"]}
        for memory in records.numbered(conn, self._owner.number, {number for number, _ in edits}).values():
            for change, values in provenance.with_values(memory, changes.of(conn, memory.owner, [memory.number])):
                if row := edits.get((change.record, change.at)):
                    row["values"] = _with_times(
                        {name: values[name] for name in values.keys() & Values.model_fields.keys()}
                    )
        if not self._caller.may(self._owner):
            for row in rows:
                row["previous"] = {}

    def _belongs(self, kind: str, row: transfer.Row, are_exported: list[bool]) -> bool:
        # No member of a space sees another's votes and questions.
        if "voter" in row:
            return self._voter in (None, row["voter"])
        if kind == "change" and row["action"] == "feedback":
            return self._voter in (None, f"user:{row['author']}")
        if self._author is None:
            return True
        if row.get("author"):
            return bool(row["author"] == self._author)
        joins_two = kind in ("ruling", "link") or row.get("action") == provenance.INHERITED
        return any(are_exported) if joins_two else all(are_exported)

    def _line(self, kind: str, /, **fields: Any) -> Line:
        given = {name: value for name, value in fields.items() if value is not None}
        return {"kind": kind, f"{self._owner.kind}_id": self._owner.name, **_with_times(given)}


def _with_times(fields: Line) -> Line:
    return {name: _time(value) if is_time(name) and value is not None else value for name, value in fields.items()}


def _time(seconds: float) -> str:
    return to_datetime(seconds).isoformat()
