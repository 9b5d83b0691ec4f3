"""A table as a passage has it: a line of column names and a line for each row, as `| a | b |`."""

import re
from collections.abc import Iterable, Sequence

from recalld.text import fence
from recalld.text.terms import terms
from recalld.text.tokens import count_tokens

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_MARKS_TOKENS = 12  # The outer borders, the line breaks and the marks of what is left out.
_LEAST_CELL_TOKENS = 10


def is_table(text: str) -> bool:
    return "\n" in text and all(line.startswith("| ") and line.endswith(" |") for line in text.split("\n"))


def cells_of(line: str) -> list[str]:
    """Return a line's values. Its outer borders may be missing, as they may in Markdown."""
    cells = [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(line.removeprefix("|"))]
    return cells if cells[-1] else cells[:-1]


def line_of(values: Iterable[str]) -> str:
    return "|" + "".join(f" {value} |" if value else " |" for value in (each.replace("|", "\\|") for each in values))


def excerpt(table: str, asked: Sequence[str], most_tokens: int) -> str:
    """Return the column names and the rows that best match the terms, as many as fit.

    If not even one fits, it loses the columns that match least, so that each value still stands under its name.
    """
    header, *rows = table.split("\n")
    best = sorted(range(len(rows)), key=lambda at: -_matches(rows[at], asked))
    kept, left = [], most_tokens - count_tokens(header) - 4
    for at in best:
        if (left := left - count_tokens(rows[at]) - 2) < 0:
            break
        kept.append(at)
    if not kept:
        return _narrowed(cells_of(header), cells_of(rows[best[0]]), asked, most_tokens - _MARKS_TOKENS)
    return "\n".join([header, *(rows[at] for at in sorted(kept)), *[fence.GAP] * (len(kept) < len(rows))])


def _narrowed(names: list[str], values: list[str], asked: Sequence[str], room: int) -> str:
    columns = list(zip(names, values, strict=False))
    matches = [_matches(f"{name} {value}", asked) for name, value in columns]
    # The first column says whose row it is. Among equals short values go first, as a long one takes all that is left.
    order = sorted(range(len(columns)), key=lambda at: (at > 0, -matches[at], len(values[at]) > room))
    kept = {}
    for at in order:
        name, value = columns[at]
        left = room - count_tokens(name) - 2
        if count_tokens(value) > left:
            value = fence.excerpt(value, (0, len(value)), asked, left) if left >= _LEAST_CELL_TOKENS else ""
            if not value.strip(f" {fence.GAP}"):
                continue
        kept[at], room = (name, value), left - count_tokens(value)
    shown = [kept[at] for at in sorted(kept)] + [(fence.GAP, fence.GAP)] * (len(kept) < len(columns))
    return "\n".join(map(line_of, zip(*shown, strict=True))) if kept else ""


def _matches(text: str, asked: Sequence[str]) -> int:
    return len(set(terms(text)).intersection(asked))
