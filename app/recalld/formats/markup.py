"""Plain text, Markdown, HTML and DOCX. The last two are read by way of Markdown."""

import io
import re
import zipfile
from collections.abc import Callable
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from turbohtml.detect import detect

from recalld.errors import Invalid, TooLarge
from recalld.formats.passages import LONGEST_HEADING, Heading, Splitter
from recalld.formats.prose import HEADING_MARK, as_prose
from recalld.formats.reading import LARGEST_UNPACKED, ParsedDocument

_BLOCKS = MarkdownIt("commonmark").disable("inline")
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n\w[\w -]*:.*?\n---[ \t]*\n", re.DOTALL)
_MARKED_HEADING = re.compile(rf"^(#{{1,6}}){HEADING_MARK}(.*)", re.MULTILINE)
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def decoded(content: str | bytes) -> str:
    """Return the content as text in its detected encoding, or raise `Invalid` if it is binary."""
    text = content if isinstance(content, str) else content.decode(detect(content).codec or "utf-8", "replace")
    if "\x00" in text or text.startswith("%PDF-"):
        raise Invalid("The file is not text. Give it the ending of its real format, or save it as UTF-8.")
    return text


def read_text(content: str | bytes) -> ParsedDocument:
    return _split(decoded(content), lambda _: [])


def read_markdown(content: str | bytes) -> ParsedDocument:
    return _split(decoded(content), _markdown_headings)


def read_html(content: str | bytes) -> ParsedDocument:
    return _split(as_prose(decoded(content)), _marked_headings)


def read_docx(content: bytes) -> ParsedDocument:
    import mammoth

    _check_package(content)
    converted = mammoth.convert_to_html(
        io.BytesIO(content),
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda _image: {}),
    )
    return read_html(converted.value)


def _check_package(content: bytes) -> None:
    if content.startswith(_OLE_SIGNATURE):
        raise Invalid("The Word file is encrypted or in the old .doc format. Save it as .docx without a password.")
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        # zipfile never unpacks more than a member declares.
        if sum(member.file_size for member in package.infolist()) > LARGEST_UNPACKED:
            raise TooLarge(f"The Word file unpacks to over {LARGEST_UNPACKED // 2**20} MB. Split it into several.")


def _split(text: str, find_headings: Callable[[str], list[Heading]]) -> ParsedDocument:
    document, splitter = ParsedDocument(), Splitter()
    text = document.admit(text)
    headings = [heading for heading in find_headings(text) if len(heading.title) <= LONGEST_HEADING]
    splitter.add(text.replace(HEADING_MARK, " "), headings)
    document.passages = splitter.passages
    return document


def _marked_headings(text: str) -> list[Heading]:
    return [Heading(len(found[1]), found[2], found.span()) for found in _MARKED_HEADING.finditer(text)]


def _markdown_headings(text: str) -> list[Heading]:
    body = front_matter.end() if (front_matter := _FRONT_MATTER.match(text)) else 0
    line_starts = list(accumulate((len(line) + 1 for line in text[body:].split("\n")), initial=body))
    return [
        Heading(
            int(token.tag[1]), title.content, (line_starts[token.map[0]], min(line_starts[token.map[1]], len(text)))
        )
        for token, title in pairwise(_BLOCKS.parse(text[body:]))
        if token.type == "heading_open" and token.map and token.level == 0
    ]
