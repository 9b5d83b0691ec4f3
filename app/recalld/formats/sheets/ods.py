"""OpenDocument spreadsheets, which store each cell's value and the text that it shows."""

import re
from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from recalld.errors import Invalid
from recalld.formats.notation import styled
from recalld.formats.packages import Package, attribute, local_name
from recalld.formats.passages import Splitter
from recalld.formats.reading import ParsedDocument
from recalld.formats.sheets.values import shown
from recalld.formats.sheets.workbook import COMMENTS_WARNING, DRAWINGS_WARNING, add_sheet, warn_of_hidden
from recalld.formats.tables import Cell, Grid, one_line

_ROW_GROUPS = {"table-header-rows", "table-row-group", "table-rows"}
_SHOWN_NUMBER = re.compile(r"\d(?:[\d.,'’ ]*\d)?")

Styles = dict[str, dict[str, str]]
"""The properties of each style, by their names without a namespace."""


def read_ods(content: bytes) -> ParsedDocument:
    with Package(content, "ods") as package:
        if package.has(manifest := "META-INF/manifest.xml") and b"encryption-data" in package.read(manifest):
            raise Invalid("The file is encrypted. Save a copy without the password.")
        root = package.xml("content.xml")
    if (body := root.find("{*}body/{*}spreadsheet")) is None:
        raise Invalid("The file is not a spreadsheet. Give it the ending of its real format.")
    splitter, styles, hidden = Splitter(), _styles(root), []
    for sheet in body.iterfind("{*}table"):
        if _style(sheet, styles).get("display") == "false":
            hidden.append(attribute(sheet, "name"))
            continue
        add_sheet(splitter, attribute(sheet, "name"), _grid(sheet, styles))
        for name, warning in (("annotation", COMMENTS_WARNING), ("frame", DRAWINGS_WARNING)):
            if sheet.find(f".//{{*}}{name}") is not None:
                splitter.document.warn(warning)
    warn_of_hidden(splitter, hidden)
    return splitter.finish()


def _styles(root: Element) -> Styles:
    return {
        attribute(style, "name"): {key.rpartition("}")[2]: value for each in style for key, value in each.items()}
        for style in root.iterfind("{*}automatic-styles/{*}style")
    }


def _style(element: Element, styles: Styles) -> dict[str, str]:
    return styles.get(attribute(element, "style-name"), {})


def _grid(sheet: Element, styles: Styles) -> Grid:
    grid, number = Grid(), 1
    for row in _rows(sheet):
        column, times = 0, _count(row, "number-rows-repeated")
        for element in row:
            # Equal neighbours are stored once. Empty ones may run to the sheet's edge, so they are only counted.
            repeats = _count(element, "number-columns-repeated")
            if local_name(element) == "table-cell" and (text := _cell_text(element, styles)):
                is_bold = _style(element, styles).get("font-weight") == "bold"
                size = _count(element, "number-rows-spanned"), _count(element, "number-columns-spanned")
                for down in range(times):
                    for across in range(repeats):
                        grid.put(number + down, column + across, Cell(text, is_bold), *size)
            column += repeats
        number += times
    return grid


def _rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        if local_name(child) == "table-row":
            yield child
        elif local_name(child) in _ROW_GROUPS:
            yield from _rows(child)


def _count(element: Element, name: str) -> int:
    return max(int(attribute(element, name) or 1), 1)


def _cell_text(cell: Element, styles: Styles) -> str:
    text = one_line(" ".join(_text(paragraph, styles) for paragraph in cell if local_name(paragraph) == "p"))
    if day := attribute(cell, "date-value"):
        text = shown(datetime.fromisoformat(day))
    elif number := attribute(cell, "value"):
        text = _number(float(number), text)
    elif not text:
        text = attribute(cell, "string-value") or attribute(cell, "boolean-value").upper()
    return styled(text, "", is_struck=_is_struck(_style(cell, styles)))


def _text(element: Element, styles: Styles) -> str:
    text = element.text or ""
    for child in element:
        if local_name(child) in {"s", "tab", "line-break"}:
            text += " "
        else:
            position = (style := _style(child, styles)).get("text-position", "0")
            shift = -1 if position.startswith(("sub", "-")) else int(not position.startswith("0"))
            text += styled(_text(child, styles), text, shift=shift, is_struck=_is_struck(style))
        text += child.tail or ""
    return text


def _is_struck(style: dict[str, str]) -> bool:
    return style.get("text-line-through-style", "none") != "none"


def _number(value: float, text: str) -> str:
    """Return the shown text with a decimal point and no grouping. The value tells which mark is which."""
    if len(found := _SHOWN_NUMBER.findall(text)) != 1:
        return text or shown(value)
    meant = abs(value) * (100 if "%" in text else 1)
    readings = [re.sub(rf"[^\d{mark}]", "", found[0]).replace(mark, ".") for mark in ".,"]
    best = min(
        (each for each in readings if each.count(".") < 2), key=lambda each: abs(float(each) - meant), default=""
    )
    return text.replace(found[0], best) if best else text
