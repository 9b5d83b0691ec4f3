"""Splits a document's text into passages along its headings, pages, paragraphs, sentences and table rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from math import ceil

from recalld.domain.records import ParsedPassage, Span
from recalld.formats.reading import LONGEST_TEXT, MOST_PASSAGES, ParsedDocument
from recalld.formats.tables import Table, written
from recalld.text.secrets import redact
from recalld.text.sentences import sentence_spans, trimmed

LONGEST_PASSAGE = 2400
LONGEST_HEADING = 300
# Short paragraphs are joined until they reach this length. Filling passages to the brim instead would let one edit
# move every later boundary, and no passage after it would count as unchanged.
_JOIN_THRESHOLD = 600
# An overlong paragraph is cut into pieces of at most this length. Both lengths are set by hand.
_MAX_PIECE_LENGTH = 1400
# A table this short fits into a default context whole, where it also answers "which is the cheapest?".
_LONGEST_WHOLE_TABLE = 600
# Past these, neighbouring rows share a passage, so that a long or wide table stays within the document's limits.
_MOST_ROW_PASSAGES = MOST_PASSAGES // 2
_MOST_REPEATED_CHARACTERS = LONGEST_TEXT // 2
# A short line that is no sentence and no "label: value".
_LEAD_IN = re.compile(r"(?!.*(?:[.!?。]$|[^\W\d][.:!?] ))\W*(\w.{0,99}?)[\s*_:：]*")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*+\n")
_WRAPPED_LINE = re.compile(r"\n(?=[a-zß-ÿа-я])")


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    title: str
    span: Span


@dataclass(frozen=True, slots=True)
class _TableRow:
    """A row of a long table, which is yet to be put under its column names."""

    header: str
    passage: ParsedPassage
    number: int | None


class Splitter:
    """Takes a document's text and tables in order, and carries the open headings from each part to the next."""

    def __init__(self) -> None:
        self.document = ParsedDocument()
        self.page: int | None = None
        self.location: str | None = None
        self._parts: list[ParsedPassage | _TableRow] = []
        self._open: list[Heading] = []
        self._offset = 0
        self._lead_in: str | None = None
        self._open_table: dict[str, str | None] = {}
        """The header and the title of a table that the next page may go on with."""
        self._ends_in_bare_heading = False

    def add(self, text: str, headings: Sequence[Heading] = ()) -> None:
        """Add text that the document has admitted."""
        starts = [heading.span[0] for heading in headings] + [len(text)]
        self._add_section(text, (0, starts[0]))
        for heading, end, following in zip(headings, starts[1:], [*headings[1:], None], strict=False):
            self._open = [above for above in self._open if above.level < heading.level] + [heading]
            has_content = text[heading.span[1] : end].strip() or (following and following.level > heading.level)
            self._add_section(text, (heading.span[1] if has_content else heading.span[0], end))
            self._ends_in_bare_heading = not has_content and heading.span[0] < heading.span[1]
        if text.strip():
            self._lead_in = _lead_in(text[headings[-1].span[1] :] if headings else text)
            self._open_table = {}
        self._offset += len(text)

    def start_part(self, title: str = "", location: str | None = None) -> None:
        """Start a sheet, a slide or a chapter, which closes all headings."""
        self._open = [Heading(0, self.document.admit(title)[:LONGEST_HEADING], (0, 0))]
        self.location, self._lead_in, self._ends_in_bare_heading = location, None, False

    def add_table(self, table: Table, *, cite_rows: bool = False, source_lines: Sequence[int] = ()) -> None:
        """Add a short table as one passage, and a long one row by row, each under the column names.

        `source_lines` are where the lines that the rows are numbered by start in the file's text, and where they end.
        """
        if self._ends_in_bare_heading:
            self._parts.pop()
        header, *lines = written(table, self.document)
        title = self.document.admit(table.title) or self._lead_in or self._open_table.get(header)
        self._lead_in, self._open_table = None, {header: title} if self.page else {}
        start, self._ends_in_bare_heading = self._offset, False
        if source_lines:
            offsets = [source_lines[row.number] for row in table.rows] + [source_lines[-1]]
        else:
            offsets = list(accumulate((len(line) + 1 for line in lines), initial=len(header) + 1))
        numbers = [row.number if cite_rows else None for row in table.rows]
        if len(whole := "\n".join([header, *lines])) <= _LONGEST_WHOLE_TABLE or not lines:
            self._parts.append(_cited(self._passage(whole, start, title), numbers))
        else:
            for row, line, offset, number in zip(table.rows, lines, offsets, numbers, strict=False):
                section = redact(row.section)[0]
                self._parts.append(_TableRow(header, self._passage(line, start + offset, title, section), number))
        self._offset += offsets[-1]

    def finish(self) -> ParsedDocument:
        """Return the document with its passages."""
        rows = [part for part in self._parts if isinstance(part, _TableRow)]
        repeated = sum(len(row.header) for row in rows)
        together = ceil(max(len(rows) / _MOST_ROW_PASSAGES, repeated / _MOST_REPEATED_CHARACTERS))
        for _, run in groupby(self._parts, _table_of):
            parts = list(run)
            self.document.passages += [part for part in parts if isinstance(part, ParsedPassage)]
            rows = [part for part in parts if isinstance(part, _TableRow)]
            self.document.passages += [_of_rows(rows[at : at + together]) for at in range(0, len(rows), together or 1)]
        return self.document

    def _add_section(self, text: str, section: Span) -> None:
        for start, end in _joined(_pieces(text, section)):
            self._parts.append(self._passage(text[start:end], self._offset + start))
            self._ends_in_bare_heading = False

    def _passage(self, text: str, offset: int, *titles: str | None) -> ParsedPassage:
        path = [*(heading.title for heading in self._open), *(title[:LONGEST_HEADING] for title in titles if title)]
        return ParsedPassage(text, " > ".join(filter(None, path)) or None, self.page, offset, self.location)


def _lead_in(text: str) -> str | None:
    """Return the last line, if it could be the title of a table that follows."""
    line = text.rstrip().rpartition("\n")[2].strip()
    return found[1] if len(line) <= LONGEST_HEADING and (found := _LEAD_IN.fullmatch(line)) else None


def _table_of(part: ParsedPassage | _TableRow) -> object:
    if isinstance(part, ParsedPassage):
        return None
    return part.header, part.passage.heading, part.passage.page, part.passage.location


def _of_rows(rows: list[_TableRow]) -> ParsedPassage:
    text = "\n".join([rows[0].header, *(row.passage.text for row in rows)])
    return _cited(replace(rows[0].passage, text=text), [row.number for row in rows])


def _cited(passage: ParsedPassage, rows: list[int | None]) -> ParsedPassage:
    if not rows or rows[0] is None:
        return passage
    return replace(passage, location=f"row {rows[0]}" if len(rows) == 1 else f"rows {rows[0]}-{rows[-1]}")


def unwrapped(text: str) -> str:
    """Join the lines that were broken in mid-sentence. The length stays the same."""
    return _WRAPPED_LINE.sub(" ", text)


def _joined(pieces: Iterator[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in pieces:
        if spans and spans[-1][1] - spans[-1][0] < _JOIN_THRESHOLD and end - spans[-1][0] <= LONGEST_PASSAGE:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _pieces(text: str, section: Span) -> Iterator[Span]:
    for paragraph in _paragraphs(text, section):
        start, end = trimmed(text, paragraph)
        while end - start > LONGEST_PASSAGE:
            cut = start + _best_cut(text[start : start + _MAX_PIECE_LENGTH])
            yield trimmed(text, (start, cut))
            start = _next_word(text, cut)
        if start < end:
            yield start, end


def _paragraphs(text: str, section: Span) -> Iterator[Span]:
    start, end = section
    for gap in _PARAGRAPH_BREAK.finditer(text, start, end):
        yield start, gap.start()
        start = gap.end()
    yield start, end


def _best_cut(window: str) -> int:
    """Return where to cut: after the last whole sentence or, failing that, the last whole word."""
    whole_sentences = sentence_spans(unwrapped(window))[:-1]
    cuts = [whole_sentences[-1][1] if whole_sentences else 0, window.rfind(" "), len(window)]
    return next(cut for cut in cuts if cut >= _JOIN_THRESHOLD)


def _next_word(text: str, position: int) -> int:
    while text[position].isspace():
        position += 1
    return position
