"""Builds PDF and Word files, so that no binary file is kept."""

import io
import zipfile
from xml.sax.saxutils import escape

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

WORD_NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def pdf_file(pages, bookmarks=(), **encryption):
    """`pages` are texts of Latin-1 lines, and `bookmarks` pairs of a title and a page index."""
    writer = PdfWriter()
    font = _names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for text in pages:
        page, stream = writer.add_blank_page(595, 842), DecodedStreamObject()
        lines = " ".join(f"<{line.encode('latin-1', 'replace').hex()}> Tj T*" for line in text.splitlines())
        stream.set_data(f"BT /F1 10 Tf 12 TL 40 800 Td {lines} ET".encode())
        page[NameObject("/Resources")] = _names(Font=_names(F1=font))
        page.replace_contents(stream)
    for title, index in bookmarks:
        writer.add_outline_item(title=title, page_number=index)
    if encryption:
        writer.encrypt(algorithm="RC4-128", **encryption)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def docx_file(paragraphs, padding=0):
    """`paragraphs` are pairs of a style, such as "Heading1", and a text."""
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{escape(text)}</w:t></w:r></w:p>'
        for style, text in paragraphs
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        document = f'<w:document xmlns:w="{WORD_NAMESPACE}"><w:body>{body}</w:body></w:document>'
        package.writestr("word/document.xml", document)
        package.writestr("word/media/padding", bytes(padding))
    return file.getvalue()


def _names(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )
