"""Takes secrets out of a write before anything is stored."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from recalld.domain.records import Record, in_seconds
from recalld.store import records
from recalld.store.database import Connection
from recalld.text.secrets import OPEN_TURNS, Dialogue, Expected, expected_under, mark, redact_expected, redact_json

Fields = dict[str, Any]

FREE_TEXT = ("text", "keywords", "metadata")
_LABELS = ("key", "type", "keywords")
_AFTER_EVERY_NUMBER = 2**62


def stored_fields(given: Fields) -> tuple[Fields, list[str]]:
    """Return a request's fields as a `Record` holds them, and the kinds of secret that were taken out."""
    fields = in_seconds(given)
    if (occurred_at := given.get("occurred_at")) and (offset := occurred_at.utcoffset()) is not None:
        fields["utc_offset"] = int(offset.total_seconds())
    return without_secrets(fields)


def without_secrets(fields: Fields) -> tuple[Fields, list[str]]:
    """Return the fields with their free text redacted, and the kinds of secret that it held."""
    redacted = {name: redact_json(fields[name]) for name in FREE_TEXT if fields.get(name)}
    kinds = [kind for _, found in redacted.values() for kind in found]
    fields = fields | {name: value for name, (value, _) in redacted.items()}
    return _without_expected(fields, _expected_by(fields), kinds)


def revised_fields(record: Record, values: Fields, kinds: Iterable[str] = ()) -> tuple[Fields, list[str]]:
    """Redact an edit or a correction under the labels that the record will have. `kinds` were taken out before.

    If a new label names the stored text as a secret, the values gain that text, redacted.
    """
    expected = _expected_by(_labels_of(record) | values)
    if "text" not in values:
        stored, found = _without_expected({"text": record.text}, expected)
        return values | (stored if found else {}), sorted({*kinds, *found})
    if not expected and mark("password") in record.text:
        expected = Expected("password", certain=False)
    return _without_expected(values, expected, kinds)


def previous_fields(memory: Record, previous: Fields) -> Fields:
    """Redact what an edit replaced, so that the history does not keep a text that a new label names as a secret."""
    return _without_expected(previous, _expected_by(_labels_of(memory)))[0]


def without_answers(
    conn: Connection, owner: int, sent: Sequence[tuple[Record, list[str]]]
) -> list[tuple[Record, list[str]]]:
    """Redact the events of one chat that answer a question for a secret, whether that is among them or stored.

    Each event comes, and is returned, with the kinds of secret that were taken out of it.
    """
    dialogue, redacted = Dialogue(), []
    for earlier in _turns_before(conn, owner, sent[0][0]) if sent else ():
        dialogue.follow(earlier.text)
    for event, kinds in sent:
        text, found = dialogue.redact(event.text)
        redacted.append((replace(event, text=text), sorted({*kinds, *found})) if found else (event, kinds))
    return redacted


def texts_without_answers(texts: Iterable[str]) -> list[str]:
    """Redact the answers in a chat that is given as the texts of its turns."""
    dialogue = Dialogue()
    return [dialogue.redact(text)[0] for text in texts]


class ImportRedactor:
    """Redacts the lines of an import that hold a secret only in the light of a label or an earlier line."""

    def __init__(self, kinds: set[str]) -> None:
        """The kinds of secret that are taken out are added to `kinds`."""
        self._kinds = kinds
        self._waiting: dict[Hashable, Dialogue] = {}
        self._labelled: dict[str, Expected] = {}

    def redact(self, owner: Hashable, kind: str, fields: Fields) -> Fields:
        found: list[str] = []
        if kind == "event":
            chat = owner, fields["scope"], fields["session_id"]
            dialogue = self._waiting.pop(chat, None) or Dialogue()
            text, found = dialogue.redact(fields["text"])
            fields = fields | {"text": text}
            if dialogue.is_waiting:
                self._waiting[chat] = dialogue
        elif kind == "memory" and (expected := _expected_by(fields)):
            self._labelled[fields["id"]] = expected
            fields, found = _without_expected(fields, expected)
        elif kind == "change" and fields["previous"]:
            previous, found = _without_expected(fields["previous"], self._labelled.get(fields["record"]))
            fields = fields | {"previous": previous}
        self._kinds.update(found)
        return fields


def _labels_of(record: Record) -> Fields:
    return {name: getattr(record, name) for name in _LABELS}


def _expected_by(fields: Mapping[str, Any]) -> Expected | None:
    return expected_under([fields.get("key"), fields.get("type"), *(fields.get("keywords") or ())])


def _without_expected(fields: Fields, expected: Expected | None, kinds: Iterable[str] = ()) -> tuple[Fields, list[str]]:
    if expected and isinstance(fields.get("text"), str):
        text, values = redact_expected(fields["text"], expected)
        if values:
            return fields | {"text": text}, sorted({*kinds, expected.kind})
    return fields, sorted(set(kinds))


def _turns_before(conn: Connection, owner: int, event: Record) -> list[Record]:
    """Return the last stored turns before an event, oldest first. One that is sent again keeps its place."""
    for stored in records.with_external_ids(conn, owner, [event.external_id] if event.external_id else []):
        if (stored.scope, stored.session_id) == (event.scope, event.session_id):
            return records.turns_before(conn, owner, stored, stored.number, OPEN_TURNS)
    return records.turns_before(conn, owner, event, _AFTER_EVERY_NUMBER, OPEN_TURNS)
