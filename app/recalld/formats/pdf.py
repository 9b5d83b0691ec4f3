"""PDF: the text layer page by page, with the bookmarks as headings."""

import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pypdf import PasswordType, PdfReader
from pypdf.errors import DependencyError

from recalld.errors import Invalid
from recalld.formats.passages import LONGEST_HEADING, Heading, Splitter, unwrapped
from recalld.formats.reading import ParsedDocument
from recalld.text.secrets import redact

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_HYPHENATION = re.compile(r"(?<=[a-z])[-\xad]\n(?=[a-z])")


def read_pdf(content: bytes) -> ParsedDocument:
    try:
        return _read(_opened(content))
    except DependencyError as error:
        if "AES" not in str(error):
            raise
        advice = "Save a copy without encryption. If it opens without a password, installing `cryptography` is enough."
        raise Invalid(f"The PDF is encrypted with AES. {advice}") from None


def _read(pdf: PdfReader) -> ParsedDocument:
    document, splitter = ParsedDocument(), Splitter()
    bookmarks = _bookmarks_by_page(pdf)
    for index, page in enumerate(pdf.pages):
        text = document.admit(_HYPHENATION.sub("", page.extract_text().translate(_LIGATURES)) + "\n")
        splitter.add(unwrapped(text), list(_located(bookmarks[index], text)), page=index + 1)
    document.passages = splitter.passages
    if not document.passages:
        raise Invalid("The PDF has no text layer: it is scanned or blank. Run OCR on it first.")
    if missing := len(pdf.pages) - len({passage.page for passage in document.passages}):
        document.warnings.append(f"{missing} of {len(pdf.pages)} pages gave no text: they are scanned or blank.")
    return document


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
        line = re.compile(rf"^[\d. ]{{0,12}}{re.escape(title)} *$", re.MULTILINE | re.IGNORECASE).search(text, end)
        start, end = line.span() if line else (end, end)
        yield Heading(level, title, (start, end))
