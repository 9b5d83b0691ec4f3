"""The one form of a table, whatever file it came from: column names, and rows that have a value for each column.

| Drug | Dose Adults | Dose Children |
| Beta | 20 mg | 2 mg |
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from recalld import limits
from recalld.errors import TooLarge
from recalld.formats.reading import MOST_CELLS, ParsedDocument, check_length
from recalld.text.secrets import Expected, expected_under, redact, redact_expected
from recalld.text.table_lines import line_of


@dataclass(frozen=True, slots=True, eq=False)
class Cell:
    """A cell as the file has it. A merged one is the same object at each position that it spans."""

    text: str
    is_header: bool = False


class GridRow(NamedTuple):
    """A row as the file has it: its cells by column, without the empty ones."""

    number: int
    cells: dict[int, Cell]


class Row(NamedTuple):
    number: int
    values: list[str]
    """One for each column, or one in all if it spans the table."""
    section: str = ""
    """The last row above it that spans the table."""


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: list[str]
    rows: list[Row]


class Grid:
    """Collects the cells of a table or a sheet, and spreads merged ones over what they span."""

    def __init__(self, most_cells: int = MOST_CELLS) -> None:
        self._rows: dict[int, dict[int, Cell]] = {}
        self.room, self._characters = most_cells, 0
        """How many more positions may be filled."""

    def put(self, row: int, column: int, cell: Cell, height: int = 1, width: int = 1) -> None:
        self.room -= height * width
        self._characters += height * width * len(cell.text)
        if self.room < 0:
            raise TooLarge("The tables have too many cells, counting all that merged ones span. Split the document.")
        check_length(self._characters)
        for number in range(row, row + height):
            cells = self._rows.setdefault(number, {})
            for at in range(column, column + width):
                cells[at] = cell

    def get(self, row: int, column: int) -> Cell | None:
        return self._rows.get(row, {}).get(column)

    def rows(self) -> list[GridRow]:
        """Return the rows that hold anything."""
        rows = (
            GridRow(number, {at: cell for at, cell in sorted(cells.items()) if cell.text})
            for number, cells in sorted(self._rows.items())
        )
        return [row for row in rows if row.cells]


def one_line(text: str) -> str:
    return " ".join(text.split())


def written(table: Table, document: ParsedDocument) -> list[str]:
    """Return the line of column names and a line for each row, without secrets."""
    secrets = [_secret_in(table, column) for column in range(len(table.columns))]
    columns = table.columns
    if len(columns) == 2 and secrets[0]:
        # In a list of labels and values, the first pair only seems to name the columns.
        columns = _without_secrets(columns, [None, secrets[0]._replace(certain=False)], document)
        secrets = secrets if columns == table.columns else [None, None]
    rows = (_without_secrets(row.values, secrets, document) for row in table.rows)
    return [_line(columns, document), *(_line(values, document) for values in rows)]


def _secret_in(table: Table, column: int) -> Expected | None:
    """Return the secret that a column's name labels. One named "Pin" that counts from 1 lists a chip's pins."""
    expected = expected_under([table.columns[column]])
    values = (value for row in table.rows for value in row.values[column : column + 1])
    return None if expected == Expected("code") and any(value in {"1", "2"} for value in values) else expected


def _line(values: Iterable[str], document: ParsedDocument) -> str:
    line = line_of(values)
    if len(line) > limits.TEXT_CHARACTERS:
        raise TooLarge(f"A row of a table has over {limits.TEXT_CHARACTERS:,} characters. Is a quote left open?")
    return document.admit(line)


def _without_secrets(values: list[str], secrets: Sequence[Expected | None], document: ParsedDocument) -> list[str]:
    """Redact the values that their column's name labels as secret or, in a table of two columns, their row's."""
    if len(values) == 2 and not any(secrets) and values[0] not in {"Pin", "Pins"}:  # As in a price list.
        secrets = [None, expected_under([values[0].rstrip(": ")])]
    if not any(secrets) or len(values) != len(secrets):
        return values
    kept = []
    for value, expected in zip(values, secrets, strict=True):
        if expected:
            value, kinds = redact(value)
            value, found = redact_expected(value, expected)
            document.note_redacted(kinds + [expected.kind] * len(found))
        kept.append(value)
    return kept
