"""Finds the title, the column names and the data among a grid's rows. Few files mark them, so their shape decides."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from recalld.formats.reading import check_cells
from recalld.formats.tables import Cell, GridRow, Row, Table

_MOST_TITLE_ROWS = 20
_MOST_HEADER_ROWS = 4
_ROWS_TO_COMPARE = 20
_NUMBER = re.compile(r"[\W_]{0,3}\d[\d\s.,'’:/-]*(?:[\W_]{0,3}|(?<= )[^\W\d]{1,5})")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DIGITS = re.compile(r"\d+")


def table_of(rows: Sequence[GridRow], title: str = "", *, has_header: bool = False) -> Table:
    """Return the rows, of which there is at least one, as a table. With `has_header`, the first names the columns."""
    above = 0 if has_header else _title_rows(rows)
    title = " ".join(filter(None, [title, *(cell.text for row in rows[:above] for cell in _distinct(row))]))
    rows = rows[above:]
    # A position that only merged cells reach is no column.
    columns = sorted({at for row in rows for at, cell in row.cells.items() if row.cells.get(at - 1) is not cell})
    check_cells(len(columns) * len(rows))
    header = rows[: 1 if has_header else _header_rows(rows)]
    if header:
        return Table(title, _names(header, columns), list(_data(rows[len(header) :], columns, header)))
    return Table(title, [f"Column {at}" for at in range(1, len(columns) + 1)], list(_data(rows, columns, [])))


def tables_in_sheet(rows: Sequence[GridRow]) -> list[Table]:
    """Return a sheet's tables. An empty row ends one only if another's title or header follows."""
    starts = [0] if rows else []
    for at in range(1, len(rows)):
        if rows[at].number > rows[at - 1].number + 1:
            before = rows[max(starts[-1], at - _ROWS_TO_COMPARE) : at]
            if _starts_table(rows[at : at + _ROWS_TO_COMPARE], before):
                starts.append(at)
    return [table_of(rows[start:end]) for start, end in pairwise([*starts, len(rows)])]


def is_header_above(row: GridRow, data: Sequence[GridRow]) -> bool:
    """Whether the row has only names, some of them in columns where the data has only numbers."""
    if len(row.cells) < 2 or _has_number(row) or not data:
        return False
    values = {at: [each.cells[at].text for each in data if at in each.cells] for at in row.cells}
    if any(cell.text in values[at] for at, cell in row.cells.items()):
        return False
    first = min(row.cells)
    if _DIGITS.search(row.cells[first].text) and _shape(row.cells[first].text) in map(_shape, values[first]):
        return False
    return any(texts and all(map(_is_number, texts)) for texts in values.values())


def _starts_table(rows: Sequence[GridRow], before: Sequence[GridRow]) -> bool:
    above = _title_rows(rows)
    header, data = rows[above], rows[above + 1 :]
    # What stands before may be this very table's title or header.
    if not data or len(before) < 2 or len(before) <= _title_rows([*before, *rows]):
        return False
    if all(cell.is_header for cell in header.cells.values()) and len(header.cells) > 1 and not _has_number(header):
        return not all(cell.is_header for cell in data[0].cells.values()) or _continues_header(header, data[0])
    if not above and len(header.cells) >= 2 and header.cells.keys() == before[-1].cells.keys():
        # A row such as "Ann, unknown" could be data, so more than one column must speak for a header.
        return _texts(header) == _texts(before[0]) or (
            is_header_above(header, data[:3]) and _names_over_numbers(header, data[0], before[-1]) > 1
        )
    return is_header_above(header, data[:3])


def _names_over_numbers(header: GridRow, *others: GridRow) -> int:
    """Count the header's columns that hold a number in any of the other rows."""
    return len({at for row in others for at, cell in row.cells.items() if at in header.cells and _is_number(cell.text)})


def _title_rows(rows: Sequence[GridRow]) -> int:
    """Count the leading rows that are too short to be the header: a title, a note or "Printed:, 1 May"."""
    opening = rows[: _MOST_TITLE_ROWS + _ROWS_TO_COMPARE]
    widths = sorted(len(row.cells) for row in opening if len(_distinct(row)) > 1)
    if not widths:
        return 0
    usual, first = widths[len(widths) // 2], min(at for row in opening for at in row.cells)
    for at in range(min(len(opening) - 1, _MOST_TITLE_ROWS)):
        if not _is_title(opening[at], opening[at + 1], opening[at + 2 : at + 5], usual, first):
            return at
    return 0 if len(opening) > _MOST_TITLE_ROWS else len(opening) - 1


def _is_title(row: GridRow, below: GridRow, further: Sequence[GridRow], usual_width: int, first_column: int) -> bool:
    cells = _distinct(row)
    if len(cells) == 1 and first_column in row.cells:
        return True
    if len(cells) >= usual_width or _continues_header(row, below):
        return False
    is_set_apart = first_column in row.cells and below.number > row.number + 1 and not _has_number(below)
    is_short = 2 * len(cells) <= usual_width and usual_width > 2 and (len(cells) == 1 or not cells[0].is_header)
    return is_short or is_set_apart or is_header_above(below, further)


def _header_rows(rows: Sequence[GridRow]) -> int:
    marked = len(list(takewhile(_is_marked, rows[: _MOST_HEADER_ROWS + 1])))
    # A row of totals under the header is often bold too.
    while (
        marked > 1 and _has_number(rows[marked - 1]) and len(_distinct(rows[marked - 2])) == len(rows[marked - 2].cells)
    ):
        marked -= 1
    if not marked and len(rows) > 1 and _is_like(rows[0], rows[1]):
        return 0
    count = marked if 0 < marked < min(len(rows), _MOST_HEADER_ROWS + 1) else 1
    while count < min(len(rows) - 1, _MOST_HEADER_ROWS) and _continues_header(rows[count - 1], rows[count]):
        if count > 1 and _is_complete(rows[:count], rows[count]):
            break
        count += 1
    return count + _gives_units(rows[count : count + 4])


def _gives_units(rows: Sequence[GridRow]) -> bool:
    """Whether the first row has nothing but words or signs above numbers, such as "kg" and "$"."""
    if len(rows) < 2 or min(rows[0].cells) <= min(rows[1].cells) or any(map(_DIGITS.search, _texts(rows[0]))):
        return False
    return all(at in row.cells and _is_number(row.cells[at].text) for at in rows[0].cells for row in rows[1:])


def _is_complete(header: Sequence[GridRow], below: GridRow) -> bool:
    """Whether a higher row has named the first column already, so that a new cell under it is data."""
    first = min(header[0].cells)
    return first not in header[-1].cells and first in below.cells and first == min(below.cells)


def _is_marked(row: GridRow) -> bool:
    return len(_distinct(row)) > 1 and all(cell.is_header for cell in row.cells.values())


def _is_like(row: GridRow, below: GridRow) -> bool:
    """Whether a first row is data: it opens with an id or a number like the next, and has numbers where that has."""
    first = min(row.cells)
    if row.cells.keys() != below.cells.keys() or not _DIGITS.search(row.cells[first].text) or not _has_number(row):
        return False
    return _shape(row.cells[first].text) == _shape(below.cells[first].text) and all(
        _is_number(cell.text) == _is_number(below.cells[at].text) for at, cell in row.cells.items()
    )


def _continues_header(row: GridRow, below: GridRow) -> bool:
    """Whether the row below divides this one's groups into columns, as "H1, H2" does "2025"."""
    spans = {cell for at, cell in row.cells.items() if row.cells.get(at + 1) is cell}
    if any(below.cells.get(at) is cell for at, cell in row.cells.items()):
        return bool(spans) or not _has_number(below)
    if _has_number(below) or len(_distinct(below)) < 2:
        return False
    if spans:
        return all(cell in spans or at not in below.cells for at, cell in row.cells.items())
    # A file without merged cells leaves the rest of a group empty, and names the first column in just one row.
    first = min(*row.cells, *below.cells)
    has_group = any(at != first and at + 1 not in row.cells and {at, at + 1} <= below.cells.keys() for at in row.cells)
    is_adjacent = below.number == row.number + 1
    return has_group and is_adjacent and (first in row.cells) != (first in below.cells) and not _is_labelled(row)


def _is_labelled(row: GridRow) -> bool:
    return next(iter(row.cells.values())).text.endswith(":")


def _names(header: Sequence[GridRow], columns: list[int]) -> list[str]:
    """Join each column's header cells from the top down."""
    levels = [*(_filled(row, below) for row, below in pairwise(header)), header[-1].cells]
    return [
        " ".join(dict.fromkeys(level[at].text for level in levels if at in level)).removesuffix(" -") for at in columns
    ]


def _filled(row: GridRow, below: GridRow) -> dict[int, Cell]:
    """Spread each group's name over the empty cells to its right, unless merged cells say how far groups reach."""
    cells = dict(row.cells)
    if len(_distinct(row)) == len(cells):
        for at in below.cells:
            if at not in cells and at - 1 in cells and at - 1 in below.cells:
                cells[at] = cells[at - 1]
    return cells


def _data(rows: Sequence[GridRow], columns: list[int], header: Sequence[GridRow]) -> Iterator[Row]:
    repeats, section = [_texts(row) for row in header], ""
    for row in rows:
        if len(columns) > 1 and columns[0] in row.cells and row.cells[columns[0]] is row.cells.get(columns[-1]):
            section = row.cells[columns[0]].text
            yield Row(row.number, [section])
        elif _texts(row) not in repeats:
            yield Row(row.number, [row.cells[at].text if at in row.cells else "" for at in columns], section)


def _distinct(row: GridRow) -> list[Cell]:
    return list(dict.fromkeys(row.cells.values()))


def _texts(row: GridRow) -> list[str]:
    return [cell.text for cell in row.cells.values()]


def _has_number(row: GridRow) -> bool:
    """Whether the row has a number other than a year, which can name a column."""
    return any(_is_number(cell.text) and not _YEAR.fullmatch(cell.text) for cell in row.cells.values())


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def _shape(text: str) -> str:
    return _DIGITS.sub("0", text)
