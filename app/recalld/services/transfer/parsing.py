"""Reads and checks an import, and sorts it into one batch for each owner."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from pydantic import ValidationError

from recalld.domain.records import OwnerName, Record, in_seconds
from recalld.errors import Conflict, Forbidden, Invalid
from recalld.formats.json_lines import numbered_objects
from recalld.schemas import lines
from recalld.schemas.common import Owned, Request
from recalld.schemas.transfer import Importing
from recalld.services.core.access import Caller
from recalld.services.core.redaction import ImportRedactor
from recalld.services.documents.publishing import NAMESPACE
from recalld.services.transfer.spool import Spool
from recalld.text.secrets import redact_json

Fields = dict[str, Any]
_FREE_TEXT = (
    "text",
    "keywords",
    "metadata",
    "heading",
    "reason",
    "previous",
    "warnings",
    "question",
    "words",
    "values",
)
_PEOPLE = {"author": "", "asker": "", "voter": "user:"}
_PAGE = 64


class Numbered(NamedTuple):
    """The fields of one line of a file, with its line number."""

    line: int
    fields: Fields


@dataclass(slots=True)
class ImportBatch:
    """Its ids are the file's."""

    name: OwnerName
    settings: Fields = field(default_factory=dict)
    pages: list[int] = field(default_factory=list)
    """Where its records are in the spool."""
    version: int | None = None
    """Of the export that it is from. None for a file of another origin."""
    unspooled: list[Record] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    documents: dict[str, Numbered] = field(default_factory=dict)
    rows: defaultdict[str, list[Numbered]] = field(default_factory=lambda: defaultdict(list))
    outside: set[str] = field(default_factory=set)
    """The ids in detached rows, which need not be in the file."""
    document_of: dict[str, str] = field(default_factory=dict)
    successors: dict[str, str] = field(default_factory=dict)
    uncaptured: set[str] = field(default_factory=set)
    authors: set[str] = field(default_factory=set)
    event_lengths: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Before and after redaction."""


class ParsedFile(NamedTuple):
    """A checked import file, as one batch for each owner."""

    batches: list[ImportBatch]
    redacted: list[str]
    """The kinds of secret that were taken out."""
    unwritable: list[str]


def parse_file(caller: Caller, request: Importing, file: IO[bytes], spool: Spool) -> ParsedFile:
    """Check every line of an import file, and group the lines by owner."""
    reader = _Reader(caller, request, spool)
    for number, value in numbered_objects(file):
        try:
            reader.take(number, value)
        except (Invalid, Forbidden) as error:
            raise type(error)(f"line {number}: {error}") from None
    return ParsedFile(reader.finish(), sorted(reader.redacted), sorted(reader.unwritable))


class _Reader:
    def __init__(self, caller: Caller, request: Importing, spool: Spool) -> None:
        self._caller, self._target, self._spool = caller, request.owner, spool
        self._from_tenant, self._scope = request.from_tenant, request.scope
        self._version: int | None = None
        self._renamed: OwnerName | None = None
        self._by_owner: dict[OwnerName, ImportBatch] = {}
        self._ids: set[str] = set()
        self._last_line, self._awaits_end, self._now = 0, False, time.time()
        self.redacted: set[str] = set()
        self.unwritable: set[str] = set()
        self._redactor = ImportRedactor(self.redacted)

    def take(self, number: int, value: Fields) -> None:
        self._last_line, kind = number, value.pop("kind", None)
        line = _validated(kind, value)
        if not isinstance(line, Owned):
            if self._awaits_end and kind == "export":
                raise Invalid("another export starts before the first has ended, so that one was cut short.")
            self._awaits_end, self._version = kind == "export", None
            if isinstance(line, lines.Start):
                self._begin(line)
            return
        name = self._stored_name(line.owner)
        if self._is_left_out(name, line):
            self.unwritable.update([name.name] * (kind != "owner" and getattr(line, "action", "") != "feedback"))
            return
        batch, fields = self._batch_of(name, line), self._redactor.redact(line.owner, kind, self._fields(line))
        if isinstance(line, lines.OwnerLine):
            self._configure(batch, fields)
        elif isinstance(line, lines.DocumentLine):
            self._add_document(batch, line, Numbered(number, fields))
        elif isinstance(line, lines.RecordLine):
            self._add_record(batch, kind, line, fields)
        elif isinstance(line, lines.RowLine):
            batch.outside.update(fields[name] for name in line.references if line.detached and fields[name])
            batch.rows[kind].append(Numbered(number, self._attributed(batch, fields)))

    def finish(self) -> list[ImportBatch]:
        if not self._last_line:
            raise Invalid("body: it is empty. Send the lines of an export.")
        if self._awaits_end:
            raise Invalid(f"line {self._last_line}: the export stops without its end line, so it was cut short.")
        for batch in self._by_owner.values():
            self._flush(batch)
            _check_references(batch)
            _check_spans(batch)
        return list(self._by_owner.values())

    def _begin(self, start: lines.Start) -> None:
        self._version, own = start.version, self._caller.tenant
        if start.tenant not in (None, own, self._from_tenant):
            raise Conflict(
                f"This is an export of the tenant {start.tenant!r}, and this key would store it in {own!r}, where the "
                "same ids may be other people. Use a key of that tenant or, if that is meant, name it as from_tenant."
            )

    def _is_left_out(self, name: OwnerName, line: Owned) -> bool:
        """A user's own export covers spaces that their key may not write to, and must still give them the rest."""
        is_own_export = self._version is not None and self._caller.user_id is not None
        return is_own_export and name.kind == "space" and not self._may_store(name, line)

    def _may_store(self, name: OwnerName, line: Owned) -> bool:
        # A reader's feedback counts for that reader alone.
        return self._caller.may(name, write=not isinstance(line, lines.VoterLine) or line.shared)

    def _stored_name(self, name: OwnerName) -> OwnerName:
        if self._target:
            self._renamed = self._renamed or name
            if name != self._renamed and (name.kind, self._renamed.kind) != ("space", "user"):
                raise Invalid("a second owner. Leave out user_id and space_id to import a file of several.")
            name = self._target if name == self._renamed else name
        return name

    def _batch_of(self, name: OwnerName, line: Owned) -> ImportBatch:
        if not self._may_store(name, line):
            self._caller.require(name, write=True)
        if name not in self._by_owner:
            self._by_owner[name] = ImportBatch(name, version=self._version)
        return self._by_owner[name]

    def _fields(self, line: Request) -> Fields:
        values = {name: getattr(line, name) for name in lines.own_fields(type(line))}
        if "scope" in values:
            values["scope"] = values["scope"] or self._scope
        if isinstance(line, lines.AssertionLine) and line.words:
            values["words"] = line.words.model_dump(exclude_unset=True)
        if isinstance(line, lines.ChangeLine):
            values["values"] = in_seconds(line.values.model_dump(exclude_unset=True))
        values |= {name: self._without_secrets(values[name]) for name in _FREE_TEXT if values.get(name)}
        return in_seconds(values)

    def _without_secrets(self, value: Any) -> Any:
        value, kinds = redact_json(value)
        self.redacted.update(kinds)
        return value

    def _attributed(self, batch: ImportBatch, fields: Fields) -> Fields:
        """A user who is imported under another name takes their words along. A bound key speaks only for itself."""
        if self._target and self._renamed and self._renamed.kind == "user":
            old, new = self._renamed.name, self._target.name
            fields |= {name: mark + new for name, mark in _PEOPLE.items() if fields.get(name) == mark + old}
        if batch.name.kind != "space":
            return fields
        for name in fields.keys() & {"author", "asker"}:
            fields[name] = self._caller.author_in(batch.name, fields[name])
            batch.authors.update(filter(None, [fields[name]]))
        if "voter" in fields and self._caller.bound_to and fields["voter"] != self._caller.voter(None):
            raise Forbidden("voter: this key may import only its own feedback into a space.")
        return fields

    def _configure(self, batch: ImportBatch, settings: Fields) -> None:
        if any(settings.values()):
            self._caller.require_control(batch.name)
            batch.settings = settings

    def _claim(self, given_id: str) -> None:
        if given_id in self._ids:
            raise Invalid("id: an earlier line has the same one.")
        self._ids.add(given_id)

    def _add_document(self, batch: ImportBatch, line: lines.DocumentLine, entry: Numbered) -> None:
        self._claim(line.id)
        versions = [self._attributed(batch, self._fields(version)) for version in line.versions]
        entry.fields.update(name=self._without_secrets(line.name), versions=versions)
        batch.documents[line.id] = entry

    def _add_record(self, batch: ImportBatch, kind: str, line: lines.RecordLine, fields: Fields) -> None:
        self._claim(line.id)
        batch.kinds[line.id] = kind
        if successor := fields.pop("superseded_by"):
            batch.successors[line.id] = successor
        if isinstance(line, lines.PassageLine):
            if line.document not in batch.documents:
                raise Invalid("document: no earlier line holds a document of this owner with this id.")
            batch.document_of[line.id] = fields.pop("document")
            fields |= {"namespace": NAMESPACE, "scope": batch.documents[line.document].fields["scope"]}
        elif isinstance(line, lines.EventLine):
            batch.event_lengths[line.id] = len(line.text), len(fields["text"])
            batch.uncaptured.update([line.id] * line.capture)
        elif isinstance(line, lines.MemoryLine):
            fields["gaps"] = [[start.timestamp(), end.timestamp()] for start, end in line.gaps]
        batch.unspooled.append(Record(**self._attributed(batch, fields) | self._times(line), kind=kind))  # type: ignore[arg-type]
        if len(batch.unspooled) == _PAGE:
            self._flush(batch)

    def _times(self, line: lines.RecordLine) -> Fields:
        occurred = line.occurred_at or line.created_at
        offset = occurred and occurred.utcoffset()
        at = occurred.timestamp() if occurred else self._now
        return {
            "occurred_at": at,
            "utc_offset": int(offset.total_seconds()) if offset else 0,
            "created_at": line.created_at.timestamp() if line.created_at else self._now,
            "last_accessed_at": line.last_accessed_at.timestamp() if line.last_accessed_at else at,
        }

    def _flush(self, batch: ImportBatch) -> None:
        if batch.unspooled:
            batch.pages.append(self._spool.put(batch.unspooled))
            batch.unspooled = []


def _validated(kind: Any, value: Fields) -> Request:
    if not isinstance(kind, str) or kind not in lines.LINES:
        raise Invalid(f"kind: must be one of {', '.join(lines.LINES)}.")
    if kind == "export" and value.get("version") not in range(1, lines.VERSION + 1):
        raise Invalid(
            f"version: this release reads versions 1 to {lines.VERSION}. Upgrade recalld to import a later one."
        )
    try:
        return lines.LINES[kind].model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part)[:100] for part in fault["loc"]) or kind
        raise Invalid(f"{place}: {fault['msg'].removeprefix('Value error, ')}.") from None


def _check_references(batch: ImportBatch) -> None:
    for kind, rows in batch.rows.items():
        for number, row in rows:
            for name, kinds in lines.ROW_LINES[kind].references.items():
                is_outside = row[name] not in batch.kinds and (
                    row[name] in batch.outside or not row.get("shared", True)
                )
                if is_outside:
                    batch.outside.add(row[name])
                elif row[name] and batch.kinds.get(row[name]) not in kinds:
                    raise Invalid(
                        f"line {number}: {name}: the file holds no {' or '.join(kinds)} of this owner with this id."
                    )


def _check_spans(batch: ImportBatch) -> None:
    for number, span in batch.rows["span"]:
        sent, stored = batch.event_lengths.get(span["event"], (0, 0))
        if not span["start"] <= span["end"] <= sent:
            raise Invalid(f"line {number}: end: the span does not lie within its event's text.")
        if stored != sent:  # Redaction moved the words, so the span can only stand for the whole text.
            span.update(start=0, end=stored)
