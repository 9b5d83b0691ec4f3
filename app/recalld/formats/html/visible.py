"""Reduces a page to what its reader sees or can unfold, and spells out what plain text would lose."""

import re
from collections.abc import Callable

from turbohtml import Document, Element, Text

from recalld.formats.equations import mathml_equation
from recalld.formats.notation import struck, styled, tick_box
from recalld.formats.tables import one_line

# KaTeX writes each equation twice, once as MathML.
_NOT_CONTENT = "nav, [role=navigation], script, style, noscript, template, svg, datalist, rp, .katex-html"
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.IGNORECASE)
_FOLDS = (
    "details, dd, [role=tabpanel], [role=region], [aria-labelledby], [itemprop=acceptedAnswer], [hidden=until-found],"
    " [class*=faq i], [id*=faq i], [class*=accordion i], [class*=collaps i], [class*=answer i], [class*=tab-pane]"
)
_TOGGLE_ATTRIBUTES = ("aria-controls", "data-target", "data-bs-target", "href")
_STRUCK = "s, strike, [style*=line-through i]"
_RAISED = "sup, [style*='vertical-align:super' i], [style*='vertical-align: super' i]"
_NOT_FILLED_IN = {"hidden", "password", "submit", "reset", "button", "image", "file"}
_BLOCKS = "p, div, li, td, th, h1, h2, h3, h4, h5, h6"


def keep_what_is_shown(page: Document, warn: Callable[[str], None]) -> None:
    """Change the page in place, and warn of any text that is taken out."""
    page.remove(_NOT_CONTENT)
    for link in page.select("a[href^='#']"):
        if link.text.strip() in {"#", "¶", "§", "↑", "↩", "↩︎"}:
            link.extract()
    for equation in page.select("math"):
        equation.replace_with(Text(one_line(mathml_equation(equation))))
    _remove_hidden(page, warn)
    for field in page.select("input, select, textarea"):
        field.replace_with(Text(f" {_field_value(field)} "))
    _mark_styles(page)
    if page.select_one("img:not([alt]), iframe, object, embed, canvas"):
        warn("Pictures and embedded objects without a description were left out.")


def _remove_hidden(page: Document, warn: Callable[[str], None]) -> None:
    toggles = page.select("[aria-controls], [data-target], [data-bs-target], [aria-expanded]")
    opened = {name.lstrip("#") for each in toggles for key in _TOGGLE_ATTRIBUTES for name in _words(each, key)}
    for element in page.select("body :is([hidden], [style], del)"):
        if element.tag == "del":
            _remove(element, "Text that is marked as deleted was left out.", warn)
        elif _is_hidden(element) and element.attr("id") not in opened and not _is_folded(element):
            _remove(element, "Hidden text was left out.", warn)


def _is_hidden(element: Element) -> bool:
    return element.attr("hidden") is not None or bool(_HIDING_STYLE.search(element.attr("style") or ""))


def _is_folded(element: Element) -> bool:
    """Whether a click would show the element, as it does the answer under a question."""
    if (fold := element.closest(_FOLDS)) and fold.tag not in {"body", "html"}:
        return True
    before = next((each for each in element.previous_siblings if isinstance(each, Element)), None)
    return before is not None and (before.tag == "button" or before.text.rstrip(" \n\t+▼▾").endswith(("?", "？")))


def _remove(element: Element, warning: str, warn: Callable[[str], None]) -> None:
    if element.text.strip():
        warn(warning)
    # A hidden cell gives up its column, as it does on the screen.
    element.extract()


def _field_value(field: Element) -> str:
    if field.tag == "select":
        chosen = field.select("option[selected]") or field.select("option")[: field.attr("multiple") is None]
        return ", ".join(one_line(option.text) for option in chosen)
    if field.tag == "textarea":
        return field.text
    kind = (field.attr("type") or "text").lower()
    if kind in {"checkbox", "radio"}:
        return tick_box(field.attr("checked") is not None)
    return "" if kind in _NOT_FILLED_IN else field.attr("value") or ""


def _mark_styles(page: Document) -> None:
    for element in reversed(page.select(f"{_RAISED}, sub")):
        before = element.previous_sibling
        shift = -1 if element.tag == "sub" else 1
        if not element.select_one(_BLOCKS) and not element.matches(_BLOCKS):
            element.replace_with(Text(styled(element.text, before.text if before else "", shift=shift)))
    for element in page.select(f":is({_STRUCK}):not(:is({_STRUCK}) *)"):
        for text in [each for each in element.descendants if isinstance(each, Text)]:
            text.replace_with(Text(struck(text.text)))
    for element in page.select("rt"):
        element.replace_with(Text(f"({element.text})"))
    for element in page.select("label, button, legend"):
        element.append(Text(" "))


def _words(element: Element, attribute: str) -> list[str]:
    return (element.attr(attribute) or "").split()
