"""What an HTML page says: its tables, and the rest as Markdown without emphasis, links or escapes."""

import re
from collections.abc import Iterator
from uuid import uuid4

import turbohtml
from turbohtml import Element, Markdown, Text

from recalld.formats.headers import table_of
from recalld.formats.html.visible import keep_what_is_shown
from recalld.formats.passages import LONGEST_HEADING, LONGEST_PASSAGE, Heading, Splitter
from recalld.formats.reading import MOST_CELLS
from recalld.formats.tables import Cell, Grid, Table, one_line

_HEADING_MARK = "\x1f"
"""Follows a heading's hashes, and so tells it from a paragraph that starts with one."""
_MARKED_HEADING = re.compile(rf"^(#{{1,6}}){_HEADING_MARK}(.*)", re.MULTILINE)
_HEADINGS = [f"h{level}" for level in range(1, 7)]
_TABLE_PARTS = {"thead", "tbody", "tfoot", "tr", "th", "td", "caption"}
_WIDEST_SPAN = 1000  # As in the HTML standard.
# Beyond one for each character. A small page is read in the service's process, so its spans must not make it large.
_SPARE_CELLS = 50_000


def _heading(heading: Element, title: str) -> str:
    return "#" * int(heading.tag[1]) + _HEADING_MARK + one_line(title)


_AS_PROSE = Markdown(
    converters={**dict.fromkeys(_HEADINGS, _heading), "hr": lambda *_: ""},
    inline=Markdown.Inline(ignore_emphasis=True),
    links=Markdown.Links(ignore=True),
    images=Markdown.Images(mode="alt"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)


def add_html(splitter: Splitter, html: str) -> None:
    """Add a page's text and tables to a document."""
    page = turbohtml.parse(html, positions=False)
    keep_what_is_shown(page, splitter.document.warn)
    for element in page.select("table"):
        if _lays_out_the_page(element):
            _into_blocks(element)
    # A word that no page can hold stands in for each table, to tell where it goes in the text.
    tables, placeholder = [], uuid4().hex
    room = min(_SPARE_CELLS + len(html), MOST_CELLS)
    for element in page.select("table:not(table table)"):
        tables.append(_table(element, grid := Grid(room)))
        room = grid.room
        element.tag = "p"
        element.set_text(f"{placeholder}{len(tables) - 1}{placeholder}")
    for at, part in enumerate(page.to_markdown(_AS_PROSE).split(placeholder)):
        if at % 2 == 0:
            _add_text(splitter, part)
        elif table := tables[int(part)]:
            splitter.add_table(table)


def _add_text(splitter: Splitter, text: str) -> None:
    text = splitter.document.admit(text)
    found = (each for each in _MARKED_HEADING.finditer(text) if len(each[2]) <= LONGEST_HEADING)
    splitter.add(text.replace(_HEADING_MARK, " "), [Heading(len(each[1]), each[2], each.span()) for each in found])


def _lays_out_the_page(table: Element) -> bool:
    if table.attr("role") in {"presentation", "none"} or not table.select_one(":is(th, td) + *"):
        return True
    if table.select_one("table") or table.select_one(f"td :is({', '.join(_HEADINGS)})"):
        return not table.select_one(":scope > * > tr > th + th") or any(map(_is_long, table.select("td")))
    return not table.select_one("th") and any(map(_is_long, table.select("td")))


def _is_long(cell: Element) -> bool:
    return len(one_line(cell.text)) > LONGEST_PASSAGE


def _into_blocks(part: Element) -> None:
    part.tag = "div"
    for child in _children(part, *_TABLE_PARTS):
        _into_blocks(child)


def _table(table: Element, grid: Grid) -> Table | None:
    first = 0
    order = {"thead": 0, "tbody": 1, "tfoot": 2}
    for group in sorted(_children(table, *order), key=lambda group: order[group.tag]):
        rows = list(_children(group, "tr"))
        for at, row in enumerate(rows):
            _add_row(grid, first + at, row, len(rows) - at, is_header=group.tag == "thead")
        first += len(rows)
    caption = " ".join(map(_cell_text, _children(table, "caption")))
    if filled := grid.rows():
        return table_of(filled, caption)
    table.insert_before(Text(caption))
    return None


def _add_row(grid: Grid, number: int, row: Element, room: int, *, is_header: bool) -> None:
    column = 0
    for element in _children(row, "th", "td"):
        while grid.get(number, column):
            column += 1
        height, width = min(_span(element, "rowspan") or room, room), min(_span(element, "colspan") or 1, _WIDEST_SPAN)
        grid.put(number, column, Cell(_cell_text(element), is_header or element.tag == "th"), height, width)
        column += width


def _span(cell: Element, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", cell.attr(name) or "")
    return int(digits[1]) if digits else 1


def _cell_text(cell: Element) -> str:
    if not any(isinstance(child, Element) for child in cell.children):
        return one_line(cell.text)
    for inner in cell.select(f"table, {', '.join(_HEADINGS)}"):
        _into_blocks(inner)
    return one_line(cell.to_markdown(_AS_PROSE))


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    return (child for child in parent.children if isinstance(child, Element) and child.tag in tags)
