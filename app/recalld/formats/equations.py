"""Writes equations on one line, as people type them: `x = (a+b)/c^2`. It reads Office Math and MathML."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

import turbohtml

from recalld.formats.notation import grouped
from recalld.formats.packages import attribute, local_name

_OFFICE_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
OFFICE_EQUATION = f"{_OFFICE_MATH}oMath"


def office_equation(element: Element) -> str:
    """Return the text of an element of Office Math, as Word and PowerPoint store it."""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if name.endswith("Pr") or name == "del":
        return ""
    each = [(local_name(child), office_equation(child)) for child in element if not child.tag.endswith("Pr")]
    parts, texts = dict(each), [text for _, text in each]
    base, scripts = parts.get("e", ""), _scripts(parts.get("sub", ""), parts.get("sup", ""))
    match name:
        case "f":
            is_stack = _property(element, "type", "") == "noBar"
            return " choose ".join(texts) if is_stack else _fraction(parts.get("num", ""), parts.get("den", ""))
        case "sSub" | "sSup" | "sSubSup":
            return grouped(base) + scripts
        case "sPre":
            return f" {scripts} {base}"
        case "limLow" | "limUpp":
            return f"{base}{'_' if name == 'limLow' else '^'}{grouped(parts.get('lim', ''))} "
        case "rad":
            return _root(base, parts.get("deg", ""))
        case "nary":
            return f"{_property(element, 'chr', '∫')}{scripts} {base}"
        case "d":
            inside = _property(element, "sepChr", "|").join(texts)
            return _property(element, "begChr", "(") + inside + _property(element, "endChr", ")")
        case "func":
            return f" {parts.get('fName', '')} {base} "
        case "acc" | "bar":
            return grouped(base) + _property(element, "chr", "\u0302" if name == "acc" else "\u0305")
    return {"m": "; ", "eqArr": "; ", "mr": ", "}.get(name, "").join(texts)


def mathml_equation(element: turbohtml.Element) -> str:
    """Return the text of a MathML element."""
    if element.tag in {"annotation", "annotation-xml", "mphantom"}:
        return ""
    parts = [mathml_equation(child) for child in element.children if isinstance(child, turbohtml.Element)]
    if not parts:
        return element.text.strip()
    if element.tag in _MATHML:
        return _MATHML[element.tag](*[*parts, "", ""][:3])
    if element.tag == "mfenced":
        return f"({', '.join(parts)})"
    text = {"mtable": "; ", "mtr": ", "}.get(element.tag, "").join(parts)
    return _root(text, "") if element.tag == "msqrt" else text


def _scripts(below: str, above: str) -> str:
    """The space keeps what follows out of the exponent."""
    marked = "".join(mark + grouped(text) for mark, text in (("_", below), ("^", above)) if text)
    return marked and f"{marked} "


def _fraction(numerator: str, denominator: str) -> str:
    return f" {grouped(numerator.strip())}/{grouped(denominator.strip())} "


def _root(radicand: str, degree: str) -> str:
    return f" root({degree}, {radicand.strip()})" if degree else f"√({radicand.strip()})"


def _property(element: Element, name: str, default: str) -> str:
    found = element.find(f"{element.tag}Pr/{_OFFICE_MATH}{name}")
    return default if found is None else attribute(found, "val")


_MATHML: dict[str, Callable[[str, str, str], str]] = {
    "mfrac": lambda numerator, denominator, _: _fraction(numerator, denominator),
    "mroot": lambda radicand, degree, _: _root(radicand, degree),
    **dict.fromkeys(["msup", "mover"], lambda base, above, _: grouped(base) + _scripts("", above)),
    **dict.fromkeys(
        ["msub", "munder", "msubsup", "munderover"], lambda base, below, above: grouped(base) + _scripts(below, above)
    ),
}
