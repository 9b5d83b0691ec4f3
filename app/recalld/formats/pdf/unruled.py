"""Tables without lines between their cells, found by how their text is drawn: cell by cell, and row by row."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from statistics import median

from recalld.formats.pdf.geometry import FoundTable, PlacedPhrase, joined
from recalld.formats.tables import Cell, Grid

# As shares of the type's size.
_WIDEST_LINE_GAP, _WIDEST_ROW_GAP = 0.5, 2.5
_WORDS_OF_PROSE = 6
_MOST_HEADER_ROWS = 3
_LIST_MARK = re.compile(r"\W|o|\W?\w{1,3}\W")
_FORMULA = re.compile(r"[={}\ufffd]|(?<!\w);$|\);")

Lines = list[PlacedPhrase]
"""The lines of one cell."""
TextRow = list[Lines]


def unruled_tables(phrases: Sequence[PlacedPhrase]) -> Iterator[FoundTable | None]:
    """Yield each run of rows whose cells line up in columns, and None for each where they nearly do."""
    for block in _blocks(list(_rows(phrases))):
        rows = [[joined(lines) for lines in row] for row in block]
        columns = _columns(rows)
        if _is_table(rows, columns):
            held = [phrase for row in block for lines in row for phrase in lines]
            yield FoundTable(_grid(rows, columns).rows(), len(columns), held) if _lines_up(rows, columns) else None


def _rows(phrases: Sequence[PlacedPhrase]) -> Iterator[TextRow]:
    """Yield rows of cells. A phrase wraps its cell, starts the next cell to the right, or starts a row."""
    row: TextRow = []
    for phrase in phrases:
        if row and _wraps(phrase, row):
            row[-1].append(phrase)
            continue
        if len(row) == 1 and (own := _lines_of_first_cell(row[0], phrase)):
            yield from ([[line]] for line in row[0][: -len(own)])
            row = [own, [phrase]]
        elif len(row) > 1 and _is_next_cell(phrase, row):
            row.append([phrase])
        else:
            yield from [row] if len(row) != 1 else ([[line]] for line in row[0])
            row = [[phrase]]
    yield from [row] if len(row) != 1 else ([[line]] for line in row[0])


def _wraps(phrase: PlacedPhrase, row: TextRow) -> bool:
    last = row[-1][-1]
    is_below = last.middle < phrase.top < last.bottom + _WIDEST_LINE_GAP * last.size
    is_clear = len(row) == 1 or phrase.left > max(line.right for line in row[-2])
    return is_below and is_clear and phrase.shares_columns_with(last) and abs(phrase.size - last.size) < 1


def _lines_of_first_cell(lines: Lines, second: PlacedPhrase) -> Lines:
    """Return those of the lines that make a row with `second`. The ones before them stand above the table."""
    start = len(lines)
    while start and lines[start - 1].right < second.left and lines[start - 1].bottom > second.top + 1:
        start -= 1
    own = lines[start:]
    # A cell that is drawn next starts level with this one or, if it is taller and both are centred, somewhat above.
    return own if own and own[0].top - 4 * second.size < second.top < own[-1].bottom else []


def _is_next_cell(phrase: PlacedPhrase, row: TextRow) -> bool:
    top, bottom = min(lines[0].top for lines in row), max(lines[-1].bottom for lines in row)
    return phrase.left > max(line.right for line in row[-1]) and top - 4 * phrase.size < phrase.top < bottom - 1


def _blocks(rows: list[TextRow]) -> Iterator[list[TextRow]]:
    """Yield the runs of close rows. One with a single cell belongs to a run if it is short and more rows follow."""
    block: list[TextRow] = []
    for row in [*filter(None, rows), []]:
        if block and not (row and _continues(block, row)):
            while len(block[-1]) == 1:
                block.pop()
            yield block
            block = []
        if block or len(row) > 1:
            block.append(row)


def _continues(block: list[TextRow], row: TextRow) -> bool:
    first, last = joined([line for lines in row for line in lines]), joined([x for lines in block[-1] for x in lines])
    if not last.top < first.middle or first.top > last.bottom + _WIDEST_ROW_GAP * last.size:
        return False
    if len(row) > 1:
        return True
    widest = max(block[-5:], key=len)
    is_narrow = sum(first.shares_columns_with(joined(lines)) for lines in widest) <= 1
    return is_narrow and len(block[-1]) > 1 and abs(first.size - last.size) < 1


def _columns(rows: list[list[PlacedPhrase]]) -> list[tuple[float, float]]:
    """Return each column's left and right edge. Fuller rows go first, so that a spanning cell joins no columns."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            touched = _touched(cell, columns)
            if not touched:
                columns = sorted([*columns, (cell.left, cell.right)])
            elif len(touched) == 1:
                left, right = columns[touched[0]]
                columns[touched[0]] = min(left, cell.left), max(right, cell.right)
    return _without_split_columns(columns, rows)


def _without_split_columns(
    columns: list[tuple[float, float]], rows: list[list[PlacedPhrase]]
) -> list[tuple[float, float]]:
    """Join a name without values to the values without a name beside it, as when only one of them is set right."""
    depth = 1 + len(list(takewhile(_has_no_digit, rows[1 : min(_MOST_HEADER_ROWS, len(rows) - 1)])))
    named = {at for row in rows[:depth] for cell in row for at in _touched(cell, columns)}
    filled = {at for row in rows[depth:] for cell in row for at in _touched(cell, columns)}
    joined_columns: list[tuple[float, float]] = []
    for at, (left, right) in enumerate(columns):
        if {at - 1, at} & (named - filled) and {at - 1, at} & (filled - named):
            left = joined_columns.pop()[0]
            named, filled = named | {at}, filled | {at}
        joined_columns.append((left, right))
    return joined_columns


def _has_no_digit(row: list[PlacedPhrase]) -> bool:
    return not any(character.isdigit() for cell in row for character in cell.text)


def _touched(cell: PlacedPhrase, columns: list[tuple[float, float]]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if cell.left < right and left < cell.right]


def _is_table(rows: list[list[PlacedPhrase]], columns: list[tuple[float, float]]) -> bool:
    """Tell a table from a list with hanging marks, prose in columns, a formula and words that are merely far apart."""
    full = [row for row in rows if len(row) > 1]
    if len(columns) < 2 or len(full) < (2 if len(columns) > 2 else 3):
        return False
    cells = [cell for row in full for cell in row]
    is_list = len(columns) == 2 and all(_LIST_MARK.fullmatch(row[0].text) for row in full)
    is_prose = all(median(len(cell.text.split()) for cell in row) >= _WORDS_OF_PROSE for row in full)
    is_formula = 8 * sum(bool(_FORMULA.search(cell.text)) for cell in cells) > len(cells)
    return not (is_list or is_prose or is_formula)


def _lines_up(rows: list[list[PlacedPhrase]], columns: list[tuple[float, float]]) -> bool:
    """Whether few cells reach into another column, and they fill a fair share of the grid."""
    cells = [cell for row in rows for cell in row]
    spanning = sum(len(_touched(cell, columns)) > 1 for cell in cells)
    return 4 * spanning <= len(cells) and 3 * len(cells) >= len(rows) * len(columns)


def _grid(rows: list[list[PlacedPhrase]], columns: list[tuple[float, float]]) -> Grid:
    grid = Grid()
    for number, row in enumerate(rows):
        for column, same in groupby(row, lambda cell: _touched(cell, columns)[0]):
            cell = joined(list(same))
            grid.put(number, column, Cell(cell.text, cell.is_bold), 1, len(_touched(cell, columns)))
    return grid
