"""Word files. mammoth turns them into HTML, once what it would drop or misread has been put in a form that it reads."""

import io
import re
import zipfile
from collections.abc import Callable
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import mammoth

from recalld.formats.equations import OFFICE_EQUATION, office_equation
from recalld.formats.html.prose import add_html
from recalld.formats.packages import Package, attribute, local_name
from recalld.formats.passages import Splitter
from recalld.formats.reading import ParsedDocument
from recalld.formats.tables import one_line

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LEFT_OUT = {
    "comments": "Comments were left out.",
    "header": "Page headers and footers were left out.",
    "footer": "Page headers and footers were left out.",
    "chart": "Charts were left out.",
    "diagramData": "SmartArt was left out.",
    "oleObject": "Embedded objects were left out.",
    "package": "Embedded objects were left out.",
    "aFChunk": "Embedded objects were left out.",
}


def read_docx(content: bytes) -> ParsedDocument:
    splitter = Splitter()
    with Package(content, "docx") as package:
        prepared = _prepared(package, splitter.document.warn)
    converted = mammoth.convert_to_html(
        prepared,
        style_map="p[style-name='Title'] => h1:fresh",
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda _image: {}),
    )
    # In Word a header's cell may reach into the rows below, but in HTML it ends with its group of rows.
    add_html(splitter, re.sub("</?t(?:head|body)>", "", converted.value))
    return splitter.finish()


def _prepared(package: Package, warn: Callable[[str], None]) -> io.BytesIO:
    """Return a copy of the file with its text parts rewritten."""
    main = next(iter(package.related("", "officeDocument")), "word/document.xml")
    for kind, warning in _LEFT_OUT.items():
        is_text = kind in {"comments", "header", "footer"}
        if any(not is_text or package.xml(part).findtext(f".//{_W}t") for part in package.related(main, kind)):
            warn(warning)
    rewritten = {main, *package.related(main, "footnotes", "endnotes")}
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name in rewritten:
            _rewrite(root := package.xml(name), warn)
            target.writestr(name, ElementTree.tostring(root, encoding="utf-8"))
        for name in set(package.namelist()) - rewritten:
            target.writestr(name, package.read(name) if name.endswith((".xml", ".rels")) else b"")
    return copy


def _rewrite(parent: Element, warn: Callable[[str], None]) -> None:
    parent[:] = [each for child in parent for each in _readable(child, warn)]


def _readable(element: Element, warn: Callable[[str], None]) -> list[Element]:
    """Return what mammoth is to read in the element's place."""
    if element.tag == OFFICE_EQUATION:
        return [_run(f" {one_line(office_equation(element))}")]
    name = local_name(element)
    if name.endswith("Pr") or not len(element):
        return [element]
    if name == "del" and element.find(f".//{_W}delText") is not None:
        warn("Text that is marked as deleted was left out.")
    if name == "r" and _is_set(element, "rPr/vanish") and element.findtext(f"{_W}t"):
        warn("Hidden text was left out.")
        return []
    if name == "sdt" and _is_set(element, "sdtPr/showingPlcHdr"):
        for prompt in element.iter(f"{_W}t"):  # "Click here to enter text" is no answer.
            prompt.text = ""
    _rewrite(element, warn)
    if name in {"oMathPara", "fldSimple", "dir", "bdo", "ruby", "rubyBase"}:
        return list(element)
    if name == "r":
        return _readable_run(element)
    if name == "tr":
        _fill_row_start(element)
    return [element]


def _readable_run(run: Element) -> list[Element]:
    if _is_set(run, "rPr/dstrike") and (properties := _find(run, "rPr")) is not None:
        properties.insert(0, Element(f"{_W}strike"))
    if (choices := _find(run, "fldChar/ffData/ddList")) is None:
        return [run]
    chosen = int(attribute(_find(choices, "result"), "val") or attribute(_find(choices, "default"), "val") or 0)
    entries = choices.findall(f"{_W}listEntry")[chosen : chosen + 1]
    return [*(_run(attribute(entry, "val")) for entry in entries), run]


def _fill_row_start(row: Element) -> None:
    """Give a row that starts further right an empty first cell, so that its others keep their columns."""
    if (skipped := attribute(_find(row, "trPr/gridBefore"), "val")) not in {"", "0"}:
        row.insert(0, cell := Element(f"{_W}tc"))
        SubElement(SubElement(cell, f"{_W}tcPr"), f"{_W}gridSpan", {f"{_W}val": skipped})


def _run(text: str) -> Element:
    run = Element(f"{_W}r")
    SubElement(run, f"{_W}t").text = text
    return run


def _find(element: Element, path: str) -> Element | None:
    return element.find("/".join(_W + step for step in path.split("/")))


def _is_set(element: Element, path: str) -> bool:
    return (found := _find(element, path)) is not None and attribute(found, "val") not in {"0", "false", "off"}
