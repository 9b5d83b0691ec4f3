"""EPUB books: the files of the spine in order, each under its title in the table of contents."""

import re

import turbohtml

from recalld.errors import Invalid
from recalld.formats.decoding import decoded
from recalld.formats.html.prose import add_html
from recalld.formats.packages import Package, beside
from recalld.formats.passages import Splitter
from recalld.formats.reading import ParsedDocument, listed
from recalld.formats.tables import one_line

# XHTML may close any element in its start tag. To an HTML parser, <title/> opens a title that holds the whole page.
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]++)([^<>]*+)(?<=/)>")
_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(content: bytes) -> ParsedDocument:
    splitter, missing = Splitter(), []
    with Package(content, "epub") as package:
        root = next(package.xml("META-INF/container.xml").iterfind(".//{*}rootfile")).attrib["full-path"]
        book = package.xml(root)
        items = {item.get("id"): item.attrib for item in book.iterfind("{*}manifest/{*}item")}
        spine = [items[each.get("idref")] for each in book.iterfind("{*}spine/{*}itemref")]
        parts = list(dict.fromkeys(beside(root, item["href"]) for item in spine))
        _refuse_encrypted(package, parts)
        titles = {part: title for item in items.values() for part, title in _contents(package, root, item)}
        title = ""
        for part in parts:
            if not package.has(part):
                missing.append(part)
                continue
            # A long chapter goes on in files that the table of contents does not list.
            title = titles.get(part, title)
            html = _html(package, part, splitter.document)
            splitter.start_part(_title_above(html, title))
            add_html(splitter, html)
    if missing:
        splitter.document.warn(f"The book lacks its {listed('file', missing)}.")
    return splitter.finish()


def _html(package: Package, part: str, document: ParsedDocument) -> str:
    return _SELF_CLOSED.sub(
        lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", decoded(package.read(part), document.warn)
    )


def _title_above(html: str, listed_title: str) -> str:
    """Return the chapter's title, unless its first heading says that already."""
    page = turbohtml.parse(html, positions=False)
    heading, own = (one_line(each.text) if (each := page.select_one(tags)) else "" for tags in ("h1, h2, h3", "title"))
    title = listed_title or ("" if heading else own)
    return "" if title.casefold() in heading.casefold() else title


def _contents(package: Package, root: str, item: dict[str, str]) -> list[tuple[str, str]]:
    """Return the parts and titles that an item lists, if it is a table of contents. A part's first title comes last."""
    if not package.has(part := beside(root, item["href"])):
        return []
    entries = []
    if item.get("media-type") == "application/x-dtbncx+xml":
        entries = [
            (content.attrib["src"], point.findtext("{*}navLabel/{*}text") or "")
            for point in package.xml(part).iterfind(".//{*}navPoint")
            for content in point.iterfind("{*}content")
        ]
    elif "nav" in item.get("properties", "").split():
        page = turbohtml.parse(_html(package, part, ParsedDocument()), positions=False)
        links = page.select(r"nav[epub\:type~=toc] a[href]")
        entries = [(link.attr("href") or "", link.text) for link in links]
    return [(beside(part, address), one_line(title)) for address, title in reversed(entries)]


def _refuse_encrypted(package: Package, parts: list[str]) -> None:
    """Refuse a book whose text is encrypted. Many only obscure their fonts."""
    if package.has(_ENCRYPTION):
        encrypted = {
            beside("", each.get("URI", "")) for each in package.xml(_ENCRYPTION).iterfind(".//{*}CipherReference")
        }
        if not encrypted.isdisjoint(parts):
            raise Invalid("The book is encrypted (DRM). Only a copy without it can be read.")
