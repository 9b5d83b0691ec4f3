"""Plain-text forms for what a page shows by position or by a line: raised, lowered and struck-out text, tick boxes."""

import re

# "1st" and "2e" read well as they are. So do marks such as "®", "*" and "[1]".
_CLEAR_WHEN_LOWERED = re.compile(r"st|nd|rd|th|e|er|re|ème|[^\w+−-]*|\[.*\]")


def raised(text: str) -> str:
    """Write an exponent or a footnote mark so that it cannot be read as part of the number before it: 10^2."""
    text = text.strip()
    return text if _CLEAR_WHEN_LOWERED.fullmatch(text) else f"^{grouped(text)}"


def lowered(text: str, after: str) -> str:
    """Write a subscript. Only one that follows a digit needs a mark: H2O, but 101_2."""
    return f"_{grouped(text.strip())}" if after[-1:].isdigit() and text.strip() else text


def grouped(text: str) -> str:
    """Put brackets round anything but one word or number."""
    return text if re.fullmatch(r"[+−-]?\w+(?:\.\d+)?|\([^()]*\)|.?", text) else f"({text})"


def struck(text: str) -> str:
    return text.replace(words, f"~~{words}~~", 1) if (words := text.strip()) else text


def tick_box(is_ticked: bool) -> str:
    return "☒" if is_ticked else "☐"


def styled(text: str, after: str, *, shift: int = 0, is_struck: bool = False) -> str:
    """Write a run of text that follows `after`. A positive `shift` raises it, and a negative one lowers it."""
    if shift:
        text = (raised(text) if shift > 0 else lowered(text.strip(), after)) + " " * text[-1:].isspace()
    return struck(text) if is_struck else text
