"""Tables and JSON for a terminal."""

import json
import re
import shutil
from collections.abc import Iterable, Sequence
from typing import Any

import click

# Control characters drive a terminal, and the bidirectional ones reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NARROWEST_TEXT = 30


def plain(text: str) -> str:
    """One line in which nothing acts on a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def print_json(value: Any) -> None:
    from pydantic_core import to_jsonable_python

    click.echo(json.dumps(to_jsonable_python(value), indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The last column is wrapped to the terminal's width."""
    from tabulate import tabulate

    cells = [["" if cell is None else plain(str(cell)) for cell in row] for row in rows]
    taken = sum(max(map(len, column)) + 4 for column in list(zip(headers, *cells, strict=True))[:-1])
    room = max(shutil.get_terminal_size((10**6, 0)).columns - taken, _NARROWEST_TEXT)
    widths = [*[None] * (len(headers) - 1), room] if cells else None
    click.echo(tabulate(cells, headers, disable_numparse=True, maxcolwidths=widths))
