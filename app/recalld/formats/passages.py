"""Splits a document's text into passages along its headings, pages, paragraphs and sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from recalld.domain.records import ParsedPassage, Span
from recalld.text.sentences import sentence_spans, trimmed

LONGEST_PASSAGE = 2400
LONGEST_HEADING = 300
# Short paragraphs are joined until they reach this length. Filling passages to the brim instead would let one edit
# move every later boundary, and no passage after it would count as unchanged.
_JOIN_THRESHOLD = 600
# An overlong paragraph is cut into pieces of at most this length. Both lengths are set by hand.
_MAX_PIECE_LENGTH = 1400
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*+\n")
_WRAPPED_LINE = re.compile(r"\n(?=[a-zß-ÿа-я])")


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    title: str
    span: Span


class Splitter:
    """Takes a document whole or page by page, and carries the open headings from each page to the next."""

    def __init__(self) -> None:
        self.passages: list[ParsedPassage] = []
        self._open: list[Heading] = []
        self._offset = 0

    def add(self, text: str, headings: list[Heading], page: int | None = None) -> None:
        starts = [heading.span[0] for heading in headings] + [len(text)]
        self._add_section(text, (0, starts[0]), page)
        for heading, end, following in zip(headings, starts[1:], [*headings[1:], None], strict=False):
            self._open = [above for above in self._open if above.level < heading.level] + [heading]
            has_content = text[heading.span[1] : end].strip() or (following and following.level > heading.level)
            self._add_section(text, (heading.span[1] if has_content else heading.span[0], end), page)
        self._offset += len(text)

    def _add_section(self, text: str, section: Span, page: int | None) -> None:
        path = " > ".join(heading.title for heading in self._open if heading.title) or None
        for start, end in _joined(_pieces(text, section)):
            self.passages.append(ParsedPassage(text[start:end], path, page, self._offset + start))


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
