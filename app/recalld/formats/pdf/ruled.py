"""Tables whose cells are drawn. pdfplumber finds the cells, and this fills them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pdfplumber.page import Page

from recalld.formats.pdf.geometry import FoundTable, PlacedPhrase, joined
from recalld.formats.tables import Cell, Grid

# A page with more is a drawing, in which the search for cells would take minutes.
_MOST_EDGES = 8000
_OVERHANG = 10

Box = tuple[float, float, float, float]


def ruled_tables(page: Page, phrases: Sequence[PlacedPhrase]) -> Iterator[FoundTable]:
    """Yield the tables that have a line between any two cells."""
    if not 0 < len(page.edges) <= _MOST_EDGES:
        return
    for table in page.find_tables():
        if not _is_open_sided(table.bbox, page) and (found := _filled(table.cells, phrases)):
            yield found


def _is_open_sided(box: Box, page: Page) -> bool:
    """Whether the rows reach beyond the cells that were found, as they do in a table without outer lines."""
    left, top, right, bottom = box
    inner = (edge for edge in page.horizontal_edges if top + 1 < edge["top"] < bottom - 1)
    return any(
        edge["x0"] < left - _OVERHANG < left - 1 < edge["x1"] or edge["x0"] < right + 1 < right + _OVERHANG < edge["x1"]
        for edge in inner
    )


def _filled(boxes: Sequence[Box], phrases: Sequence[PlacedPhrase]) -> FoundTable | None:
    lefts, tops = sorted({box[0] for box in boxes}), sorted({box[1] for box in boxes})
    places = {box: (range(*_between(tops, box[1], box[3])), range(*_between(lefts, box[0], box[2]))) for box in boxes}
    box_at = {(row, column): box for box, (rows, columns) in places.items() for row in rows for column in columns}
    contents = defaultdict(list)
    for phrase in phrases:
        x, y = min(phrase.left + phrase.size / 2, (phrase.left + phrase.right) / 2), phrase.middle
        if (box := box_at.get((bisect_right(tops, y) - 1, bisect_right(lefts, x) - 1))) and x < box[2] and y < box[3]:
            contents[box].append(phrase)
    grid = Grid()
    for box, lines in contents.items():
        (rows, columns), phrase = places[box], joined(lines)
        grid.put(rows.start, columns.start, Cell(phrase.text, phrase.is_bold), len(rows), len(columns))
    filled = grid.rows()
    if len({box[0] for box in contents}) < 2 or len(filled) < 2 or _lacks_lines(list(contents.values())):
        return None
    return FoundTable(filled, len(lefts), [phrase for lines in contents.values() for phrase in lines])


def _between(starts: list[float], start: float, end: float) -> tuple[int, int]:
    return bisect_left(starts, start), bisect_left(starts, end - 1)


def _lacks_lines(cells: list[list[PlacedPhrase]]) -> bool:
    """Whether cells hold whole columns of numbers, or several columns: then only some of the lines are drawn."""
    stacked = sum(len(lines) > 2 and not any(char.isalpha() for line in lines for char in line.text) for lines in cells)
    divided = sum(
        any(one.is_level_with(other) and other.left - one.right > 2 * one.size for one, other in pairwise(lines))
        for lines in cells
    )
    return 8 * stacked >= len(cells) or 3 * divided >= len(cells)
