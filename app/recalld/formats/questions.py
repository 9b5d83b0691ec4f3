"""The file that `recalld eval` reads: questions with the records that should answer them, as CSV or JSON Lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict

from recalld.errors import Invalid
from recalld.formats.decoding import decoded
from recalld.formats.foreign import parse_json, shaped
from recalld.schemas.common import Name, Request, Text, Time

Row = tuple[int, list[tuple[str, Any]]]
"""A line number, and each value under the name that the file gives it."""

_DELIMITERS = ",;\t|"
_NEEDED = "`question` and `expected_id` or `expected_text`"
_FORMS = "Save the file as CSV with such a header, or as JSON Lines with nothing before the first object."
_FIELDS = {
    "question": "question",
    "query": "question",
    "expectedid": "expected_id",
    "expectedtext": "expected_text",
    "userid": "user_id",
    "user": "user_id",
    "spaceid": "space_id",
    "space": "space_id",
    "now": "now",
}
_Trimmed = BeforeValidator(lambda value: value.strip() if isinstance(value, str) else value)


class _Entry(Request):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    question: Annotated[Text, _Trimmed]
    expected_id: list[Annotated[Text, _Trimmed]] = []
    expected_text: list[Annotated[Text, _Trimmed]] = []
    user_id: Annotated[Name, _Trimmed] | None = None
    space_id: Annotated[Name, _Trimmed] | None = None
    now: Time | None = None


@dataclass(slots=True)
class Case:
    """A question, with the ids and texts that should answer it."""

    line: int
    question: str
    user_id: str | None
    space_id: str | None
    now: datetime | None
    ids: set[str] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)


def read_cases(content: bytes) -> tuple[list[Case], list[str]]:
    """Return the questions, with rows that repeat one merged, and the names of the columns that were not read."""
    rows = list(_rows(decoded(content)))
    if not rows:
        raise Invalid("The file holds no questions.")
    unread = {name for _, values in rows for name, _ in values if not _field(name)}
    return _merged((line, _entry(line, values)) for line, values in rows), sorted(unread)


def _field(name: str) -> str | None:
    """Return the field that a column names, ignoring case, separators, a plural and a number ("Expected ID 2")."""
    return _FIELDS.get(re.sub(r"[\W\d_]", "", name).casefold().removesuffix("s"))


def _rows(text: str) -> Iterator[Row]:
    if re.match(r"\s*\[\s*\{", text):
        raise Invalid("The file is one JSON array. Write one object a line instead: `jq -c '.[]'` converts it.")
    return _table_rows(text) if text.lstrip()[:1] not in ("{", "") else _json_rows(text)


def _json_rows(text: str) -> Iterator[Row]:
    for line, content in enumerate(io.StringIO(text, newline=None), 1):
        if content.strip():
            entry = parse_json(content.encode(), f"Line {line}, which should hold one whole question,")
            if not isinstance(entry, dict):
                raise Invalid(f"Line {line} is not a JSON object. Write one object a line, with {_NEEDED}.")
            yield line, list(entry.items())


def _table_rows(text: str) -> Iterator[Row]:
    """Return the rows of a CSV file.

    The header is the first row that names the needed columns, under whichever delimiter makes it so.
    """
    for delimiter in _DELIMITERS:
        rows = _cells(text, delimiter)
        if header := next((cells for _, cells in _cells(text, delimiter, strict=False) if _is_header(cells)), None):
            next(line for line, cells in rows if cells == header)
            return (_table_row(line, header, cells) for line, cells in rows if any(cells) and cells != header)
    raise Invalid(f"No row names the columns {_NEEDED}. {_FORMS}")


def _cells(text: str, delimiter: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise Invalid(f"Line {line} is not valid CSV: {error}. Check its quotation marks.") from None


def _is_header(cells: list[str]) -> bool:
    fields = set(map(_field, cells))
    return "question" in fields and not fields.isdisjoint({"expected_id", "expected_text"})


def _table_row(line: int, header: list[str], cells: list[str]) -> Row:
    if any(cells[len(header) :]):
        raise Invalid(f"Line {line} has more cells than the header. Put text that holds the delimiter in quotes.")
    return line, [(name or "(unnamed)", cell) for name, cell in zip(header, cells, strict=False) if cell]


def _entry(line: int, values: list[tuple[str, Any]]) -> _Entry:
    fields: dict[str, Any] = {}
    for name, value in values:
        if not (known := _field(name)) or value in (None, ""):
            continue
        if known.startswith("expected"):
            fields.setdefault(known, []).extend(value if isinstance(value, list) else [value])
        elif fields.setdefault(known, value) != value:
            raise Invalid(f"Line {line} gives `{known}` twice. Keep one.")
    entry = shaped(_Entry, fields, f"Line {line}")
    if not (entry.expected_id or entry.expected_text):
        raise Invalid(f"Line {line} expects nothing. Give it an `expected_id` or an `expected_text`.")
    return entry


def _merged(entries: Iterable[tuple[int, _Entry]]) -> list[Case]:
    cases: dict[tuple[str, str | None, str | None, datetime | None], Case] = {}
    for line, entry in entries:
        asked = entry.question, entry.user_id, entry.space_id, entry.now
        case = cases.setdefault(asked, Case(line, *asked))
        case.ids.update(entry.expected_id)
        case.texts.update(entry.expected_text)
    return list(cases.values())
