"""Builds documents in the binary formats, so that no binary file is kept."""

import csv
import io
import zipfile
from collections import namedtuple
from functools import partial
from itertools import accumulate, count
from xml.sax.saxutils import escape

import openpyxl
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
LEFT, UP = "←", "↑"
_SCHEMAS = "http://schemas.openxmlformats.org"
_OFFICE = f"{_SCHEMAS}/officeDocument/2006"
_Cell = namedtuple("_Cell", "text height width")


def pdf_file(pages, bookmarks=(), **encryption):
    """`pages` are texts of Latin-1 lines, and `bookmarks` pairs of a title and a page index."""
    drawn = [[pdf_text(line, 40, 800 - 12 * at) for at, line in enumerate(text.splitlines())] for text in pages]
    return drawn_pdf(drawn, bookmarks, **encryption)


def drawn_pdf(pages, bookmarks=(), annotations=(), **encryption):
    """Each page is a list of drawing operations. The `annotations` go on the first."""
    writer = PdfWriter()
    font = _names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for operations in pages:
        page, stream = writer.add_blank_page(595, 842), DecodedStreamObject()
        stream.set_data("\n".join(operations).encode())
        page[NameObject("/Resources")] = _names(Font=_names(F1=font))
        page.replace_contents(stream)
    for title, index in bookmarks:
        writer.add_outline_item(title=title, page_number=index)
    for annotation in annotations:
        writer.add_annotation(0, annotation)
    if encryption:
        writer.encrypt(algorithm="RC4-128", **encryption)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def pdf_text(text, x, y, size=10):
    return f"BT /F1 {size} Tf {x} {y} Td <{text.encode('cp1252', 'replace').hex()}> Tj ET"


def pdf_table(rows, ruled=True, rows_per_page=45):
    """The header stands on the first page only."""
    placed = list(_placed(rows))
    widths = [
        max(len(cell.text) for _, at, cell in placed if at == column and cell.width == 1)
        for column in range(len(rows[0]))
    ]
    size = min(9, 520 / (0.6 * sum(widths) + 2 * len(widths)))
    lefts = list(accumulate((size * (0.6 * width + 2) for width in widths), initial=30))
    pages = [[] for _ in range(0, len(rows), rows_per_page)]
    for row, column, cell in placed:
        page, top = pages[row // rows_per_page], 800 - 16 * (row % rows_per_page)
        page.append(pdf_text(cell.text, lefts[column] + 3, top - 11, size))
        if ruled:
            page.append(f"{lefts[column]} {top} {lefts[column + cell.width] - lefts[column]} {-16 * cell.height} re S")
    return drawn_pdf(pages)


def docx_file(paragraphs, padding=0):
    """`paragraphs` are pairs of a style, such as "Heading1", and a text."""
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{word_run(text)}</w:p>' for style, text in paragraphs
    )
    return docx_of(body, padding)


def docx_of(body, padding=0):
    names = f'xmlns:w="{WORD_NAMESPACE}" xmlns:m="{_OFFICE}/math"'
    document = f"<w:document {names}><w:body>{body}</w:body></w:document>"
    return zipped({"word/document.xml": document, "word/media/padding": bytes(padding)})


def word_run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def docx_table(rows):
    cells = {}
    for row, column, cell in _placed(rows):
        for below in range(cell.height):
            merge = "<w:vMerge/>" if below else '<w:vMerge w:val="restart"/>'
            properties = f'<w:tcPr><w:gridSpan w:val="{cell.width}"/>{merge}</w:tcPr>'
            cells[row + below, column] = f"<w:tc>{properties}<w:p>{word_run('' if below else cell.text)}</w:p></w:tc>"
    return docx_of(f"<w:tbl>{_joined(rows, cells, '<w:tr>{}</w:tr>')}</w:tbl>")


def html_table(rows):
    cells = {
        (row, column): f"<td rowspan={cell.height} colspan={cell.width}>{escape(cell.text)}</td>"
        for row, column, cell in _placed(rows)
    }
    return f"<table>{_joined(rows, cells, '<tr>{}</tr>')}</table>".encode()


def csv_table(rows, separator=","):
    """As a spreadsheet saves it: what a merged cell covers is empty."""
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(_unmerged(rows))
    return text.getvalue().encode()


def markdown_table(rows):
    header, *lines = (f"| {' | '.join(row)} |" for row in _unmerged(rows))
    return "\n".join([header, "|---" * len(rows[0]) + "|", *lines]).encode()


def xlsx_table(rows):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Data"
    for row, column, cell in _placed(rows):
        workbook.active.cell(row + 1, column + 1, cell.text)
        if cell.height * cell.width > 1:
            workbook.active.merge_cells(None, row + 1, column + 1, row + cell.height, column + cell.width)
    return saved(workbook)


def saved(workbook):
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def ods_table(rows):
    cells = {
        (row, column): f'<t:table-cell t:number-rows-spanned="{cell.height}" t:number-columns-spanned="{cell.width}">'
        f"<x:p>{escape(cell.text)}</x:p></t:table-cell>"
        for row, column, cell in _placed(rows)
    }
    return ods_of(_joined(rows, cells, "<t:table-row>{}</t:table-row>", covered="<t:covered-table-cell/>"))


def ods_of(rows):
    prefixes = {"o": "office", "t": "table", "x": "text"}
    names = " ".join(
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in prefixes.items()
    )
    sheet = f'<o:body><o:spreadsheet><t:table t:name="Data">{rows}</t:table></o:spreadsheet></o:body>'
    return zipped({"content.xml": f"<o:document-content {names}>{sheet}</o:document-content>"})


def pptx_file(slides):
    """`slides` are triples of the XML of a slide's shapes, its notes, and whether it is shown."""
    names = f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" xmlns:a="{_SCHEMAS}/drawingml/2006/main"'
    # The parts are numbered backwards, as only the list in the presentation gives their order.
    numbers = range(len(slides), 0, -1)
    ids = "".join(f'<p:sldId id="{256 + at}" r:id="r{at}"/>' for at in range(len(slides)))
    parts = {
        "_rels/.rels": _relationships("officeDocument", ["ppt/presentation.xml"]),
        "ppt/presentation.xml": f'<p:presentation {names} xmlns:r="{_OFFICE}/relationships">'
        f"<p:sldIdLst>{ids}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relationships("slide", [f"slides/{number}.xml" for number in numbers]),
    }
    for number, (shapes, notes, is_shown) in zip(numbers, slides, strict=True):
        tree = "<p:cSld><p:spTree>{}</p:spTree></p:cSld>".format
        parts[f"ppt/slides/{number}.xml"] = f'<p:sld {names} show="{is_shown:d}">{tree(shapes)}</p:sld>'
        parts[f"ppt/slides/_rels/{number}.xml.rels"] = _relationships("notesSlide", [f"../notes/{number}.xml"])
        parts[f"ppt/notes/{number}.xml"] = f"<p:notes {names}>{tree(shape(notes) + shape('7', 'sldNum'))}</p:notes>"
    return zipped(parts)


def shape(text, role="body"):
    return (
        f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{role}"/></p:nvPr></p:nvSpPr><p:txBody>{_drawn(text)}</p:txBody></p:sp>'
    )


def pptx_table(rows):
    cells = {
        (
            row,
            column,
        ): f'<a:tc rowSpan="{cell.height}" gridSpan="{cell.width}"><a:txBody>{_drawn(cell.text)}</a:txBody></a:tc>'
        for row, column, cell in _placed(rows)
    }
    table = _joined(rows, cells, "<a:tr>{}</a:tr>", covered="<a:tc/>")
    return pptx_file([(f"<p:graphicFrame><a:tbl>{table}</a:tbl></p:graphicFrame>", "", True)])


def epub_file(chapters, **more_parts):
    """`chapters` are pairs of a title in the table of contents, or None, and HTML."""
    items = "".join(f'<item id="c{at}" href="text/part%20{at}.xhtml"/>' for at in range(len(chapters)))
    spine = "".join(f'<itemref idref="c{at}"/>' for at in range(len(chapters)))
    links = "".join(
        f'<a href="text/part%20{at}.xhtml#top">{title}</a>' for at, (title, _) in enumerate(chapters) if title
    )
    parts = {
        "META-INF/container.xml": '<container><rootfile full-path="book/content.opf"/></container>',
        "book/content.opf": f'<package><manifest>{items}<item id="n" href="nav.xhtml" properties="nav"/></manifest>'
        f"<spine>{spine}</spine></package>",
        "book/nav.xhtml": f'<nav epub:type="toc">{links}</nav>',
    }
    for at, (_, html) in enumerate(chapters):
        parts[f"book/text/part {at}.xhtml"] = f"<html><head><title/></head><body>{html}</body></html>"
    return zipped(parts | more_parts)


TABLE_BUILDERS = {
    "markdown": markdown_table,
    "csv": csv_table,
    "tsv": partial(csv_table, separator="\t"),
    "html": html_table,
    "docx": docx_table,
    "pdf": pdf_table,
    "xlsx": xlsx_table,
    "ods": ods_table,
    "pptx": pptx_table,
    "epub": lambda rows: epub_file([(None, html_table(rows).decode())]),
}
"""Each makes a file of a table. In its rows, `LEFT` and `UP` stand where a merged cell goes on."""


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return file.getvalue()


def _placed(rows):
    for row, values in enumerate(rows):
        for column, text in enumerate(values):
            if text not in (LEFT, UP):
                height = next(n for n in count(1) if row + n == len(rows) or rows[row + n][column] != UP)
                width = next(n for n in count(1) if column + n == len(values) or values[column + n] != LEFT)
                yield row, column, _Cell(text, height, width)


def _unmerged(rows):
    return [["" if text in (LEFT, UP) else text for text in row] for row in rows]


def _joined(rows, cells, template, covered=""):
    lines = ("".join(cells.get((at, column), covered) for column in range(len(row))) for at, row in enumerate(rows))
    return "".join(map(template.format, lines))


def _drawn(text):
    return f"<a:p><a:r><a:t>{escape(text)}</a:t></a:r></a:p>"


def _relationships(kind, targets):
    entries = (
        f'<Relationship Id="r{at}" Type="{_OFFICE}/relationships/{kind}" Target="{target}"/>'
        for at, target in enumerate(targets)
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def _names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )
