"""Excel workbooks. openpyxl streams the values, and one more pass finds what it does not tell while streaming."""

import io
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from xml.etree.ElementTree import iterparse

import openpyxl
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils import range_boundaries

from recalld.errors import Invalid
from recalld.formats.notation import styled
from recalld.formats.packages import Package, attribute, local_name
from recalld.formats.passages import Splitter
from recalld.formats.reading import ParsedDocument, listed
from recalld.formats.sheets.values import shown
from recalld.formats.sheets.workbook import COMMENTS_WARNING, DRAWINGS_WARNING, add_sheet, warn_of_hidden
from recalld.formats.tables import Cell, Grid, one_line

_SHIFTS = {"superscript": 1, "subscript": -1}


def read_xlsx(content: bytes) -> ParsedDocument:
    splitter, hidden, uncalculated = Splitter(), [], list[str]()
    with Package(content, "xlsx") as package:
        parts = _sheet_parts(package)
        options = {"read_only": True, "data_only": True, "rich_text": True, "keep_links": False}
        with closing(openpyxl.load_workbook(io.BytesIO(content), **options)) as workbook:
            for sheet in workbook.worksheets:
                if sheet.sheet_state != "visible":
                    hidden.append(sheet.title)
                    continue
                grid, part = _grid(sheet), parts[sheet.title]
                uncalculated += [f"{sheet.title}!{address}" for address in _finish_grid(grid, package, part)]
                add_sheet(splitter, sheet.title, grid)
                for kind, warning in (("comments", COMMENTS_WARNING), ("drawing", DRAWINGS_WARNING)):
                    if package.related(part, kind):
                        splitter.document.warn(warning)
    warn_of_hidden(splitter, hidden)
    if uncalculated:
        advice = "Open the file in a spreadsheet program and save it"
        splitter.document.warn(f"Formulas without a saved value are empty: {listed('cell', uncalculated)}. {advice}.")
    return splitter.finish()


def _sheet_parts(package: Package) -> dict[str, str]:
    main = next(iter(package.related("", "officeDocument")), None)
    if not main or local_name(workbook := package.xml(main)) != "workbook":
        raise Invalid("The file is not an Excel workbook. Give it the ending of its real format.")
    parts, sheets = package.relationships(main), workbook.iterfind("{*}sheets/{*}sheet")
    return {sheet.attrib["name"]: parts[attribute(sheet, "id")].part for sheet in sheets if attribute(sheet, "id")}


def _grid(sheet: Any) -> Grid:
    grid = Grid()
    sheet.reset_dimensions()  # Some programs declare a wrong size, at which reading would stop.
    for row in sheet.iter_rows():
        for cell in row:
            if cell.value is not None and (text := one_line(_text(cell))):
                grid.put(cell.row, cell.column, Cell(text, is_header=bool(cell.font.b)))
    return grid


def _text(cell: Any) -> str:
    if not isinstance(cell.value, CellRichText):
        return styled(shown(cell.value, cell.number_format), "", is_struck=bool(cell.font.strike))
    text = ""
    for run in cell.value:
        if isinstance(run, TextBlock):
            text += styled(
                run.text, text, shift=_SHIFTS.get(run.font.vertAlign or "", 0), is_struck=bool(run.font.strike)
            )
        else:
            text += run
    return text


def _finish_grid(grid: Grid, package: Package, part: str) -> Iterator[str]:
    """Spread the merged cells, and yield the address of each formula that has no value."""
    with package.open(part) as xml:
        for _, element in iterparse(xml):
            name = local_name(element)
            if name == "c" and len(element) and local_name(element[0]) == "f":
                if element.get("t") != "str" and not element.findtext("{*}v"):
                    yield element.get("r", "")
            elif name == "row":
                element.clear()
            elif name == "mergeCell":
                left, top, right, bottom = (each or 0 for each in range_boundaries(element.attrib["ref"]))
                if cell := grid.get(top, left):
                    grid.put(top, left, cell, bottom - top + 1, right - left + 1)
