"""Turns a file's bytes into text."""

import re
from collections.abc import Callable

from turbohtml.detect import Detection, detect

from recalld.errors import Invalid

# Windows-1250 has "Ł" where Windows-1252 has "£", and the detector favours letters.
_POUNDS = re.compile(rb"(?<![\x80-\xff])\xa3 ?\d")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def decoded(content: str | bytes, warn: Callable[[str], None] = lambda _: None) -> str:
    """Return the content as text in its detected encoding, or raise `Invalid` if it is binary or damaged."""
    text = content if isinstance(content, str) else _detected(content, warn)
    if "\x00" in text or text.startswith("%PDF-"):
        raise Invalid("The file is not text. Give it the ending of its real format, or save it as UTF-8.")
    return text


def _detected(content: bytes, warn: Callable[[str], None]) -> str:
    match = detect(content, Detection(tld="uk" if _POUNDS.search(content) else None))
    text = content.decode(match.codec or "utf-8", "replace")
    if not (content.isascii() or (match.encoding or "UTF").upper().startswith("UTF") or "\x00" in text):
        _refuse_damaged_utf8(content)
        warn(f"The file is not UTF-8, and was read as {match.encoding}. If letters are wrong, save it as UTF-8.")
    elif "\ufffd" in text:
        warn("Some characters are damaged, and stand as \ufffd.")
    return text


def _refuse_damaged_utf8(content: bytes) -> None:
    """Refuse UTF-8 with a stray or missing byte, all of whose accents another encoding would garble."""
    text = content.decode(errors="replace")
    if 0 < 2 * text.count("\ufffd") <= len(_NOT_ASCII.findall(text)):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise Invalid(f"The file is UTF-8, but line {line} has a stray byte or is cut short. Mend it or save it again.")
