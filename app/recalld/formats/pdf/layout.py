"""Reads what the geometry of a PDF's pages says: where tables are, and what is raised or struck out."""

import io
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

import pdfplumber
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

from recalld.formats.headers import is_header_above, table_of
from recalld.formats.pdf.geometry import FoundTable, Layout, PlacedPhrase
from recalld.formats.pdf.phrases import PhraseReader
from recalld.formats.pdf.ruled import ruled_tables
from recalld.formats.pdf.unruled import unruled_tables
from recalld.formats.tables import Cell, GridRow, Table

# Layout takes several times as long as plain text. This leaves the rest of a long file time to be read as that.
LAYOUT_SECONDS = 110
_PICTURE_SHARE = 0.05  # Of the page. Smaller ones are logos and icons.
_MOST_MARGIN_PHRASES = 4  # A page's running header or footer.
_ROWS_TO_COMPARE = 5


def layouts(content: bytes) -> Iterator[Layout]:
    """Yield the layout of each page, until time runs out or pdfplumber meets damage that pypdf may get past."""
    deadline, tables = time.monotonic() + LAYOUT_SECONDS, _Tables()
    with suppress(PdfminerException, MalformedPDFException), pdfplumber.open(io.BytesIO(content)) as pdf:
        for page in pdf.pages:
            if time.monotonic() > deadline:
                return
            yield _layout(page, tables)
            page.close()


class _Tables:
    """Names the columns of each table, also of one that goes on from the page before without its header."""

    def __init__(self) -> None:
        self._open: tuple[FoundTable, Table] | None = None

    def named(self, found: list[FoundTable], phrases: Sequence[PlacedPhrase]) -> list[Table]:
        tables = [table_of(each.rows) for each in found]
        if found and self._open and _is_outermost(found[0], phrases, at_top=True):
            tables[0] = _continued(found[0], *self._open) or tables[0]
        is_open = found and _is_outermost(found[-1], phrases, at_top=False)
        self._open = (found[-1], tables[-1]) if is_open else None
        return tables


def _continued(found: FoundTable, before: FoundTable, table: Table) -> Table | None:
    """Return the rows under the earlier table's names and title, unless they have a header of their own."""
    own, first = table_of(found.rows), found.rows[0]
    if own.columns == table.columns:
        return replace(own, title=own.title or table.title)
    if len({at for row in found.rows for at in row.cells} | set(range(found.width))) != len(table.columns):
        return None
    is_bold = [all(cell.is_header for cell in row.cells.values()) for row in (first, before.rows[-1])]
    if is_bold == [True, False] or is_header_above(first, found.rows[1:_ROWS_TO_COMPARE]):
        return None
    names = GridRow(-1, {at: Cell(name) for at, name in enumerate(table.columns)})
    return table_of([names, *found.rows], table.title, has_header=True)


def _is_outermost(table: FoundTable, phrases: Sequence[PlacedPhrase], *, at_top: bool) -> bool:
    top, bottom = min(each.top for each in table.phrases), max(each.bottom for each in table.phrases)
    return sum(each.bottom <= top if at_top else each.top >= bottom for each in phrases) <= _MOST_MARGIN_PHRASES


def _layout(page: Page, tables: _Tables) -> Layout:
    reader = PhraseReader(page.chars, page.edges)
    phrases = reader.phrases()
    area = _PICTURE_SHARE * page.width * page.height
    layout = Layout(phrases, bool(phrases) and any(each["width"] * each["height"] > area for each in page.images))
    found = list(ruled_tables(page, phrases))
    taken = {phrase.order for table in found for phrase in table.phrases}
    unruled = list(unruled_tables([phrase for phrase in phrases if phrase.order not in taken]))
    found += filter(None, unruled)
    found.sort(key=lambda table: min(phrase.order for phrase in table.phrases))
    layout.is_unsure = bool(unruled)
    if _needs_plain_reader(phrases, has_tables=bool(found)):
        layout.is_unsure, found = bool(found or unruled), []
    elif found or reader.has_marks:
        layout.parts = list(_parts(phrases, found, tables.named(found, phrases)))
        return layout
    tables.named([], phrases)
    return layout


def _needs_plain_reader(phrases: Sequence[PlacedPhrase], *, has_tables: bool) -> bool:
    """Whether the page has text that pypdf reads better: from right to left, or in a font without a mapping."""
    text = "".join(phrase.text for phrase in phrases)
    if text.count("\ufffd") > (len(text) / 100 if has_tables else 0):
        return True
    return any(unicodedata.bidirectional(each) in {"R", "AL"} for each in set(text))


def _parts(phrases: Sequence[PlacedPhrase], found: list[FoundTable], tables: list[Table]) -> Iterator[str | Table]:
    """Yield text and tables in turn, beginning with text."""
    table_at = {phrase.order: at for at, table in enumerate(found) for phrase in table.phrases}
    done: set[int] = set()
    if phrases[0].order in table_at:
        yield ""
    for at, run in groupby(phrases, lambda phrase: table_at.get(phrase.order)):
        if at is None:
            yield _text(list(run))
        elif at not in done:
            done.add(at)
            yield tables[at]


def _text(phrases: list[PlacedPhrase]) -> str:
    pieces = (
        f"{' ' if phrase.is_level_with(before) else chr(10)}{phrase.text}" for before, phrase in pairwise(phrases)
    )
    return phrases[0].text + "".join(pieces)
