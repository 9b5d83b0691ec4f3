"""Plain text, Markdown and HTML."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from recalld.formats.decoding import decoded
from recalld.formats.headers import table_of
from recalld.formats.html.prose import add_html
from recalld.formats.passages import LONGEST_HEADING, Heading, Splitter
from recalld.formats.reading import ParsedDocument, check_length, cleaned
from recalld.formats.tables import Cell, Grid, one_line
from recalld.text.table_lines import cells_of

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n\w[\w -]*:.*?\n---[ \t]*\n", re.DOTALL)
_HTML_TABLE = re.compile(r"<table\b.*</table>", re.DOTALL | re.IGNORECASE)


def read_text(content: str | bytes) -> ParsedDocument:
    splitter = Splitter()
    splitter.add(splitter.document.admit(decoded(content, splitter.document.warn)))
    return splitter.finish()


def read_html(content: str | bytes) -> ParsedDocument:
    splitter = Splitter()
    add_html(splitter, decoded(content, splitter.document.warn))
    return splitter.finish()


def read_markdown(content: str | bytes) -> ParsedDocument:
    splitter = Splitter()
    text = cleaned(decoded(content, splitter.document.warn))
    check_length(len(text))
    lines, done = text.split("\n"), 0
    for token, start, end in list(_tables(text)):
        _add_prose(splitter, "".join(f"{line}\n" for line in lines[done:start]))
        if token.type == "table_open":
            _add_table(splitter, lines[start:end])
        else:
            add_html(splitter, token.content)
        done = end
    _add_prose(splitter, "\n".join(lines[done:]))
    return splitter.finish()


def _tables(text: str) -> Iterator[tuple[Token, int, int]]:
    """Yield each table, be it written with pipes or in HTML, with its first line and the line after it."""
    if "|" in text or "</table>" in text.lower():
        for token in _BLOCKS.parse(text):
            is_html = token.type == "html_block" and _HTML_TABLE.match(token.content.lstrip())
            if token.map and (token.type == "table_open" or is_html):
                yield token, token.map[0], token.map[1]


def _add_table(splitter: Splitter, lines: list[str]) -> None:
    """Add a table from its lines. The parser's own cells will not do, as it drops those beyond the header's."""
    grid = Grid()
    for number, line in enumerate(lines):
        if number != 1:  # The dashes.
            for column, text in enumerate(cells_of(line.lstrip(" \t>"))):
                grid.put(number, column, Cell(one_line(text)))
    if rows := grid.rows():
        starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
        splitter.add_table(table_of(rows, has_header=rows[0].number == 0), source_lines=starts)


def _add_prose(splitter: Splitter, text: str) -> None:
    text = splitter.document.admit(text)
    splitter.add(text, [heading for heading in _headings(text) if len(heading.title) <= LONGEST_HEADING])


def _headings(text: str) -> list[Heading]:
    body = front_matter.end() if (front_matter := _FRONT_MATTER.match(text)) else 0
    line_starts = list(accumulate((len(line) + 1 for line in text[body:].split("\n")), initial=body))
    return [
        Heading(
            int(token.tag[1]), title.content, (line_starts[token.map[0]], min(line_starts[token.map[1]], len(text)))
        )
        for token, title in pairwise(_BLOCKS.parse(text[body:]))
        if token.type == "heading_open" and token.map and token.level == 0
    ]
