"""What an HTML page says, as Markdown without emphasis, links or escapes."""

import turbohtml
from turbohtml import Element, Markdown

HEADING_MARK = "\x1f"
"""Follows a heading's hashes, and so tells it from a paragraph that starts with one."""

_NOT_CONTENT = "nav, [role=navigation], script, style, noscript, template, svg, [hidden], del"
_HEADINGS = [f"h{level}" for level in range(1, 7)]
_TABLE_PARTS = {"thead", "tbody", "tfoot", "tr", "th", "td", "caption"}


def _heading(heading: Element, title: str) -> str:
    return "#" * int(heading.tag[1]) + HEADING_MARK + " ".join(title.split())


def _table(table: Element, _: str) -> str:
    """Render a table as lines of cells.

    turbohtml's own rendering stays HTML where Markdown has no form for a table, as with merged cells.
    """
    rows = (row.select("th, td") if row.tag == "tr" else [row] for row in table.select("caption, tr"))
    return "\n".join(" | ".join(" ".join(cell.to_markdown(_AS_PROSE).split()) for cell in row) for row in rows)


_AS_PROSE = Markdown(
    converters={**dict.fromkeys(_HEADINGS, _heading), "table": _table, "hr": lambda *_: ""},
    inline=Markdown.Inline(ignore_emphasis=True),
    links=Markdown.Links(ignore=True),
    images=Markdown.Images(mode="alt"),
    escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
)


def as_prose(html: str) -> str:
    """Return a page's content as plain Markdown, with its headings marked."""
    page = turbohtml.parse(html, positions=False)
    page.remove(_NOT_CONTENT)
    for link in page.select("a[href^='#']"):
        if link.text.strip() in {"#", "¶", "§"}:
            link.extract()
    for table in page.select("table"):
        if _lays_out_the_page(table):
            _into_blocks(table)
    return page.to_markdown(_AS_PROSE)


def _lays_out_the_page(table: Element) -> bool:
    return bool(table.select_one(", ".join(["table", *_HEADINGS]))) or not table.select_one(":is(th, td) + *")


def _into_blocks(part: Element) -> None:
    part.tag = "div"
    for child in part.children:
        if isinstance(child, Element) and child.tag in _TABLE_PARTS:
            _into_blocks(child)
