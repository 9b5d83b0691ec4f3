"""CSV and TSV, with whichever separator the file has."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from recalld.errors import Invalid
from recalld.formats.decoding import decoded
from recalld.formats.passages import Splitter
from recalld.formats.reading import ParsedDocument, check_length, listed
from recalld.formats.sheets.workbook import add_sheet
from recalld.formats.tables import Cell, Grid, one_line

# Where two fit equally well the earlier wins, since commas also stand in numbers and prose.
_SEPARATORS = "\t;|,"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 200_000
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[^\w\r\n]*(?:\r\n?|\n)')
_CUT_IN_QUOTES = re.compile(r'"[\t;|,]|[\t;|,]"')
_QUOTED_FOR_EXCEL = re.compile(r'^="([^"]*)"$')
_HAS_MARK = re.compile(r"[.,]|\d[ '’]\d")
_DECIMAL_COMMA = re.compile(r"([^\w,.]{0,3})(\d+|\d{1,3}(?:[. '’]\d{3})+)(?:,(\d+))?( ?[^\d\s,.]{0,4})")

Rows = list[list[str]]


def read_delimited(content: str | bytes) -> ParsedDocument:
    splitter, grid = Splitter(), Grid()
    text = decoded(content, splitter.document.warn).removeprefix("\ufeff")
    check_length(len(text))
    declared = _DECLARED_SEPARATOR.match(text)
    text = text[declared.end() :] if declared else text
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda each: _fit(text, each))
    rows = [[_QUOTED_FOR_EXCEL.sub(r"\1", one_line(value)) for value in row] for row in _rows(text, separator)]
    _use_decimal_points(rows, is_expected=separator == ";")
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            if value:
                grid.put(number, column, Cell(value))
    if overlong := _overlong(rows):
        advice = "so their values may stand under the wrong names. Put values that hold the separator in quotes"
        splitter.document.warn(f"Some rows have more cells than the others ({listed('row', overlong)}), {advice}.")
    add_sheet(splitter, "", grid)
    return splitter.finish()


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(text: str, separator: str) -> int:
    """Score a separator by how many of the first rows it divides, and how many of those into the same number."""
    # A comma between digits may be a decimal one, so it is no evidence.
    sample = re.sub(r"(?<=\d),(?=\d)", "", text[:_SAMPLE_CHARACTERS])
    try:
        rows = islice(_reader(sample, separator, strict=False), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1 and not any(map(_CUT_IN_QUOTES.search, row)))
    except csv.Error:
        return 0
    # A file of one column is taken for comma-separated.
    return 2 * (widths.total() + max(widths.values())) if widths else separator == ","


def _rows(text: str, separator: str) -> Rows:
    rows: Rows = []
    try:
        for row in _reader(text, separator, strict=True):
            rows.append(row)
    except csv.Error as error:
        if separator == "\t":  # Many programs write TSV without quoting, so that a quote is a character like any other.
            return [line.split("\t") for line in re.split(r"\r\n?|\n", text)]
        advice = "A value that holds a quote must stand in quotes, with that one doubled"
        raise Invalid(f"Row {len(rows) + 1} cannot be read ({error}). {advice}.") from None
    return rows


def _overlong(rows: Rows) -> list[int]:
    """Return the numbers of the rows that have values beyond the width of most."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    usual = max(widths, key=widths.__getitem__, default=0)
    widest = max(usual, next((len(row) for row in rows if len(row) > 1), 0))
    return [number for number, row in enumerate(rows, 1) if widths and any(row[widest:])]


def _use_decimal_points(rows: Rows, *, is_expected: bool) -> None:
    """Write "1.234,5" as "1234.5" in the columns that can only mean that.

    "1,234" could be either. It follows the file's other columns if semicolons separate them, and else stays as it is.
    """
    columns: dict[int, list[tuple[list[str], re.Match[str] | None]]] = {}
    for row in rows:
        for column, value in enumerate(row):
            if value.lstrip("+-−(€$£ ")[:1].isdigit() and _HAS_MARK.search(value):
                columns.setdefault(column, []).append((row, _DECIMAL_COMMA.fullmatch(value)))
    numeric = {at: [(row, match) for row, match in found if match] for at, found in columns.items()}
    numeric = {at: found for at, found in numeric.items() if len(found) == len(columns[at])}
    certain = {at for at, found in numeric.items() if any(_is_certain(match) for _, match in found)}
    for at, found in numeric.items():
        if at in certain or (certain and is_expected):
            for row, (before, whole, fraction, after) in ((row, match.groups()) for row, match in found):
                row[at] = before + re.sub(r"\D", "", whole) + (f".{fraction}" if fraction else "") + after


def _is_certain(number: re.Match[str]) -> bool:
    _, whole, fraction, _ = number.groups()
    return bool(fraction) and (len(fraction) != 3 or len(whole) > 3 or whole == "0")
