"""What people have filled in or typed onto a PDF. It is stored beside the page's text, not in it."""

from collections.abc import Iterator, Sequence
from typing import Any

from pypdf import PageObject
from pypdf.generic import DictionaryObject, StreamObject, create_string_object

from recalld.formats.notation import tick_box
from recalld.formats.pdf.geometry import PlacedPhrase
from recalld.formats.tables import one_line

# Flags of a field and of an annotation: PDF 32000-1, 12.7.4 and 12.5.3.
_PASSWORD, _PUSH_BUTTON, _HIDDEN = 1 << 13, 1 << 16, 1 << 1
_COMMENTS = {"/Text", "/StrikeOut", "/Caret", "/Ink", "/Stamp", "/FileAttachment"}
_DEEPEST_FIELD = 32
_FARTHEST_LABEL = 150


def written_fields(page: PageObject, phrases: Sequence[PlacedPhrase]) -> str:
    """Return a line for each filled field and each tick box, with its label. `phrases` are the page's, if known."""
    lines = []
    for annotation in _annotations(page):
        if annotation.get("/Subtype") == "/FreeText":
            lines.append(_text(_inherited(annotation, "/Contents")))
        elif annotation.get("/Subtype") == "/Widget":
            lines.append(_field(annotation, _box(annotation, page), phrases))
    return "".join(f"{line}\n" for line in lines if line)


def has_comments(page: PageObject) -> bool:
    return any(annotation.get("/Subtype") in _COMMENTS for annotation in _annotations(page))


def _annotations(page: PageObject) -> Iterator[DictionaryObject]:
    found = (each.get_object() for each in page.annotations or ())
    return (each for each in found if isinstance(each, DictionaryObject) and not _flags(each, "/F") & _HIDDEN)


def _field(widget: DictionaryObject, box: PlacedPhrase, phrases: Sequence[PlacedPhrase]) -> str:
    kind, value = _inherited(widget, "/FT"), _inherited(widget, "/V")
    if kind not in {"/Tx", "/Ch", "/Btn"} or _flags(widget, "/Ff") & (_PASSWORD | _PUSH_BUTTON):
        return ""
    printed = _printed_label(box, phrases, is_button=kind == "/Btn")
    tip, name = _text(_inherited(widget, "/TU")), _text(_inherited(widget, "/T"))
    if kind == "/Btn":
        state = _inherited(widget, "/AS") or value
        is_ticked = state not in {None, "/Off", ""}
        # The buttons of a group share a name, and only their states tell them apart.
        choice = f": {_text(state).lstrip('/')}" if is_ticked and "/T" not in widget else ""
        label = " ".join(dict.fromkeys(filter(None, [tip, printed]))) if printed else (tip or name) + choice
        return f"{tick_box(is_ticked)} {label}" if printed or is_ticked or "/T" in widget else ""
    shown = {_text(each[0]): _text(each[1]) for each in _resolved(widget, "/Opt") if isinstance(each, list)}
    values = [shown.get(_text(each), _text(each)) for each in (value if isinstance(value, list) else [value])]
    return f"{(tip or printed or name).rstrip(': ')}: {', '.join(values)}" if any(values) else ""


def _printed_label(box: PlacedPhrase, phrases: Sequence[PlacedPhrase], *, is_button: bool) -> str:
    """Return the nearest words where a label stands: after a tick box, and before or above any other field."""
    level = [each for each in phrases if box.top < each.middle < box.bottom]
    after = [(each.left - box.right, each) for each in level if each.left >= box.left]
    before = [(box.left - each.right, each) for each in level if each.left < box.left]
    above = [(box.top - each.bottom, each) for each in phrases if each.shares_columns_with(box) and each.top < box.top]
    above = [(distance, each) for distance, each in above if distance < 2 * each.size]
    for candidates in (after, before) if is_button else (before, above):
        if near := [each for each in candidates if each[0] < _FARTHEST_LABEL]:
            return min(near, key=lambda each: each[0])[1].text.strip("_. ")
    return ""


def _box(widget: DictionaryObject, page: PageObject) -> PlacedPhrase:
    corners = [float(each) for each in _resolved(widget, "/Rect")] or [0.0] * 4
    (left, right), (low, high) = sorted(corners[0::2]), sorted(corners[1::2])
    height = float(page.mediabox.height)
    return PlacedPhrase("", left, right, height - high, height - low, high - low)


def _inherited(field: Any, key: str) -> Any:
    """Return a field's own entry, or else that of the nearest group that holds it."""
    for _ in range(_DEEPEST_FIELD):
        if not isinstance(field, DictionaryObject):
            break
        if key in field:
            return field[key]
        field = field["/Parent"] if "/Parent" in field else None  # noqa: SIM401 - `get` does not follow references
    return None


def _resolved(field: DictionaryObject, key: str) -> list[Any]:
    return [each.get_object() for each in _inherited(field, key) or ()]


def _flags(field: DictionaryObject, key: str) -> int:
    return flags if isinstance(flags := _inherited(field, key), int) else 0


def _text(value: Any) -> str:
    if isinstance(value, StreamObject):
        value = create_string_object(value.get_data())
    return one_line(value.replace("\ufeff", "")) if isinstance(value, str) else ""
