"""Reads a PDF page by page, with its bookmarks as headings."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import closing
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

from pypdf import PageObject, PasswordType, PdfReader
from pypdf.errors import DependencyError

from recalld.errors import Invalid
from recalld.formats.notation import raised
from recalld.formats.passages import LONGEST_HEADING, Heading, Splitter, unwrapped
from recalld.formats.pdf.forms import has_comments, written_fields
from recalld.formats.pdf.geometry import SMALL_TYPE, Layout
from recalld.formats.reading import ParsedDocument, listed
from recalld.text.secrets import redact

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_HYPHENATION = re.compile(r"(?<=[a-z])[-\xad]\n(?=[a-z])")
_UNSURE_TABLES = "A table on {} has no clear ruling, and may have been misread."
_NO_LAYOUT = "Tables and struck-out text on {} were read as plain text"
_NO_EXTRA = _NO_LAYOUT + ". Install recalld[pdf] to have them recognised."
_GAVE_UP = _NO_LAYOUT + ", as the file is too long or damaged. Split it, or save it again."
_PICTURES = "Pictures on {} were left out."
_COMMENTS = "Comments and marks on {} were left out."


def read_pdf(content: bytes) -> ParsedDocument:
    try:
        return _read(_opened(content), content)
    except DependencyError as error:
        if "AES" not in str(error):
            raise
        advice = "Save a copy without encryption. If it opens without a password, installing recalld[pdf] is enough."
        raise Invalid(f"The PDF is encrypted with AES. {advice}") from None


def _read(pdf: PdfReader, content: bytes) -> ParsedDocument:
    splitter, bookmarks = Splitter(), _bookmarks_by_page(pdf)
    doubts: dict[str, list[int]] = defaultdict(list)
    with closing(_layouts(content)) as layouts:
        for index, page in enumerate(pdf.pages):
            splitter.page, layout = index + 1, next(layouts, None)
            _add_page(splitter, page, layout, bookmarks[index])
            for doubt in _doubts(page, layout):
                doubts[doubt].append(index + 1)
    document = splitter.finish()
    if not document.passages:
        raise Invalid("The PDF has no text layer: it is scanned or blank. Run OCR on it first.")
    if blank := sorted(set(range(1, len(pdf.pages) + 1)) - {passage.page for passage in document.passages}):
        count = f"{len(blank)} of {len(pdf.pages)} pages"
        document.warn(f"{count} gave no text: they are scanned or blank ({listed('page', blank)}).")
    for doubt, pages in doubts.items():
        document.warn(doubt.format(listed("page", pages)))
    return document


def _layouts(content: bytes) -> Generator[Layout, None, None]:
    if find_spec("pdfplumber"):
        from recalld.formats.pdf.layout import layouts

        yield from layouts(content)


def _add_page(splitter: Splitter, page: PageObject, layout: Layout | None, bookmarks: list[tuple[int, str]]) -> None:
    parts = layout.parts if layout and layout.parts else [_plain_text(page)]
    fields = written_fields(page, layout.phrases if layout else [])
    for at, part in enumerate(parts):
        if not isinstance(part, str):
            splitter.add_table(part)
            continue
        text = splitter.document.admit(_HYPHENATION.sub("", part.translate(_LIGATURES)) + "\n")
        later = "\n".join(each for each in parts[at + 1 :] if isinstance(each, str))
        waits = [bool(_title_line(title, later) and not _title_line(title, text)) for _, title in bookmarks]
        here = [*waits, True].index(True)
        splitter.add(unwrapped(text), list(_located(bookmarks[:here], text)))
        bookmarks = bookmarks[here:]
    splitter.add(splitter.document.admit(fields))


def _plain_text(page: PageObject) -> str:
    """Return the page's text, with a mark before digits in small type that would else lengthen a number."""
    runs: list[tuple[str, float]] = []

    def note(text: str, graphics: list[float], matrix: list[float], _font: object, size: float) -> None:
        if text:
            runs.append((text, abs(size * matrix[3] * graphics[3])))

    text, done = page.extract_text(visitor_text=note), 0
    for (before, usual), (run, size) in pairwise(runs):
        is_mark = before[-1].isdigit() and run.strip().isdigit() and run[0].isdigit() and size < SMALL_TYPE * usual
        if is_mark and (at := text.find(before + run, done)) >= 0:
            done = at + len(before)
            text = text[:done] + raised(run) + text[done + len(run.strip()) :]
    return text


def _doubts(page: PageObject, layout: Layout | None) -> Iterator[str]:
    if layout is None:
        yield _GAVE_UP if find_spec("pdfplumber") else _NO_EXTRA
    else:
        yield from [_UNSURE_TABLES] * layout.is_unsure + [_PICTURES] * layout.has_pictures
    if has_comments(page):
        yield _COMMENTS


def _opened(content: bytes) -> PdfReader:
    """Open the PDF. One that only restricts printing or copying opens with the empty password."""
    pdf = PdfReader(io.BytesIO(content))
    if pdf.is_encrypted and pdf.decrypt("") == PasswordType.NOT_DECRYPTED:
        raise Invalid("The PDF is encrypted. Save a copy without the password.")
    return pdf


def _bookmarks_by_page(pdf: PdfReader) -> dict[int | None, list[tuple[int, str]]]:
    by_page = defaultdict(list)
    for level, bookmark in _flattened(pdf.outline, 1):
        title = "".join(filter(str.isprintable, " ".join(str(bookmark.title or "").split())))
        by_page[pdf.get_destination_page_number(bookmark)].append((level, redact(title)[0][:LONGEST_HEADING]))
    return by_page


def _flattened(outline: list[Any], level: int) -> Iterator[tuple[int, Any]]:
    for item in outline:
        yield from _flattened(item, level + 1) if isinstance(item, list) else [(level, item)]


def _located(bookmarks: list[tuple[int, str]], text: str) -> Iterator[Heading]:
    """Yield a heading for each bookmark: at the line that spells its title, or else where the one before ended."""
    end = 0
    for level, title in bookmarks:
        line = _title_line(title, text, end)
        start, end = line.span() if line else (end, end)
        yield Heading(level, title, (start, end))


def _title_line(title: str, text: str, start: int = 0) -> re.Match[str] | None:
    return re.compile(rf"^[\d. ]{{0,12}}{re.escape(title)} *$", re.MULTILINE | re.IGNORECASE).search(text, start)
