"""PowerPoint files: each slide's text, tables, chart data and notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from recalld.errors import Invalid
from recalld.formats.equations import office_equation
from recalld.formats.headers import table_of
from recalld.formats.notation import styled
from recalld.formats.packages import Package, attribute, local_name
from recalld.formats.passages import Splitter
from recalld.formats.reading import ParsedDocument, listed
from recalld.formats.tables import Cell, Grid, Table, one_line

_TITLES = {"title", "ctrTitle"}
_PAGE_FURNITURE = {"sldNum", "dt", "ftr", "hdr", "sldImg"}
_TRUE = {"1", "true"}


def read_pptx(content: bytes) -> ParsedDocument:
    splitter = Splitter()
    left_out: dict[str, list[int]] = {"Hidden slides": [], "Pictures and embedded objects": [], "Comments": []}
    with Package(content, "pptx") as package:
        for number, part in enumerate(_slide_parts(package), 1):
            slide = package.xml(part)
            if slide.get("show") in {"0", "false"}:
                left_out["Hidden slides"].append(number)
                continue
            _add_slide(splitter, number, slide, package, part)
            if any(local_name(shape) in {"pic", "oleObj"} for shape in slide.iter()):
                left_out["Pictures and embedded objects"].append(number)
            if package.related(part, "comments"):
                left_out["Comments"].append(number)
    for what, numbers in left_out.items():
        if numbers:
            splitter.document.warn(f"{what} were left out: {listed('slide', numbers)}.")
    return splitter.finish()


def _slide_parts(package: Package) -> list[str]:
    main = next(iter(package.related("", "officeDocument")), None)
    if not main or local_name(presentation := package.xml(main)) != "presentation":
        raise Invalid("The file is not a PowerPoint file. Give it the ending of its real format.")
    parts = package.relationships(main)
    return [parts[attribute(each, "id")].part for each in presentation.iterfind("{*}sldIdLst/{*}sldId")]


def _add_slide(splitter: Splitter, number: int, slide: Element, package: Package, part: str) -> None:
    shapes = list(_shapes(slide))
    title = one_line(" ".join(_text(shape) for shape in shapes if _role(shape) in _TITLES))
    texts = [_text(shape) for shape in shapes if _role(shape) not in _TITLES and local_name(shape) == "sp"]
    texts += [_text(package.xml(diagram)) for diagram in package.related(part, "diagramData")]
    texts += [picture.get("descr", "") for picture in slide.iterfind(".//{*}nvPicPr/{*}cNvPr")]
    tables = [_table(table) for shape in shapes for table in shape.iterfind(".//{*}tbl")]
    tables += [_chart(package.xml(chart)) for chart in package.related(part, "chart")]
    notes = [_text(shape) for page in package.related(part, "notesSlide") for shape in _shapes(package.xml(page))]

    splitter.start_part(title, f"slide {number}")
    for table in filter(None, tables):
        splitter.add_table(table)
    body = "\n\n".join(filter(None, texts)) or ("" if any(tables) else title)
    if spoken := "\n".join(filter(None, notes)):
        body += f"\n\nNotes: {spoken}"
    splitter.add(splitter.document.admit(f"{body}\n"))


def _shapes(parent: Element) -> Iterator[Element]:
    """Yield the shapes that are shown, also those in groups."""
    for child in parent:
        properties = child.find("*/{*}cNvPr")
        if properties is not None and properties.get("hidden") in _TRUE:
            continue
        if local_name(child) in {"sp", "graphicFrame"}:
            yield from [child] * (_role(child) not in _PAGE_FURNITURE)
        elif local_name(child) != "Fallback":  # A picture of the equation that stands before it.
            yield from _shapes(child)


def _role(shape: Element) -> str | None:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type")


def _text(shape: Element) -> str:
    return "\n".join(filter(None, map(_paragraph, shape.iterfind(".//{*}p"))))


def _paragraph(paragraph: Element) -> str:
    pieces = [""]
    for child in paragraph:
        if local_name(child) == "br":
            pieces.append("\n")
        elif local_name(child) == "m":
            pieces.append(one_line(office_equation(child)))
        elif text := child.findtext("{*}t"):
            style = next((each.attrib for each in child.iterfind("{*}rPr")), {})
            shift = int(float(style.get("baseline", "0").rstrip("%")))
            pieces.append(
                styled(text, pieces[-1], shift=shift, is_struck=style.get("strike", "noStrike") != "noStrike")
            )
    return "".join(pieces).strip()


def _table(table: Element) -> Table | None:
    grid = Grid()
    for number, row in enumerate(table.iterfind("{*}tr")):
        for column, cell in enumerate(row.iterfind("{*}tc")):
            # The positions that a merged cell covers have elements too.
            if not grid.get(number, column):
                height, width = int(cell.get("rowSpan", 1)), int(cell.get("gridSpan", 1))
                grid.put(number, column, Cell(one_line(_text(cell))), height, width)
    return table_of(rows) if (rows := grid.rows()) else None


def _chart(chart: Element) -> Table | None:
    """Return the values that a chart keeps of its data: a row for each category, and a column for each series."""
    grid = Grid()
    for column, series in enumerate(chart.iterfind(".//{*}ser"), 1):
        grid.put(0, column, Cell(one_line(series.findtext("{*}tx//{*}v") or f"Series {column}")))
        for name, at in (("cat", 0), ("xVal", 0), ("val", column), ("yVal", column)):
            for point in series.iterfind(f"{{*}}{name}//{{*}}pt"):
                if not grid.get(row := int(point.attrib["idx"]) + 1, at):
                    grid.put(row, at, Cell(one_line(point.findtext("{*}v") or "")))
    title = " ".join(one_line(_text(each)) for each in chart.iterfind("{*}chart/{*}title"))
    return table_of(rows, title, has_header=True) if (rows := grid.rows()) else None
