"""Tables and JSON for a terminal."""

import json
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from datetime import datetime

    from recalld.schemas.memories import Memory
    from recalld.schemas.queries import Answer, Result

# Control characters drive a terminal, and the bidirectional ones reorder the rest of a line.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NARROWEST_TEXT = 30
_LONGEST_TEXT = 400


def plain(text: str) -> str:
    """Return the text as one line, with terminal control characters escaped."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def minute(time: "datetime | None") -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else "never"


def print_json(value: Any) -> None:
    from pydantic_core import to_jsonable_python

    click.echo(json.dumps(to_jsonable_python(value), indent=2))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, with the last column wrapped to the terminal's width."""
    from tabulate import tabulate

    cells = [["" if cell is None else plain(str(cell)) for cell in row] for row in rows]
    taken = sum(max(map(len, column)) + 4 for column in list(zip(headers, *cells, strict=True))[:-1])
    room = max(shutil.get_terminal_size((10**6, 0)).columns - taken, _NARROWEST_TEXT)
    # Tabulate's own wrapping fails on a cell such as "10,497".
    wrapped = [[*row[:-1], textwrap.fill(row[-1], room)] for row in cells]
    click.echo(tabulate(wrapped, headers, disable_numparse=True))


def print_memories(memories: Sequence["Memory"]) -> None:
    if not memories:
        return click.echo("No memories.")
    rows = [(each.id, each.occurred_at.date(), _state(each), _shortened(each.text)) for each in memories]
    return print_table(["Id", "Since", "Status", "Text"], rows)


def print_answer(answer: "Answer") -> None:
    if not answer.results:
        return click.echo("Nothing found.")
    rows = [(each.id, f"{each.relevance:.2f}", each.kind, _found_text(each)) for each in answer.results]
    print_table(["Id", "Relevance", "Kind", "Text"], rows)
    doubt = f". {plain(answer.ambiguity.message)}" if answer.ambiguity else ""
    return click.echo(f"\nVerdict: {answer.verdict}{doubt}")


def _state(memory: "Memory") -> str:
    marks = memory.pinned and "pinned", memory.disputed_with and "disputed", memory.scope and f"in {memory.scope}"
    return ", ".join([memory.status, *(mark for mark in marks if mark)])


def _found_text(result: "Result") -> str:
    source = result.document.name if result.document else result.name or result.role
    text = _shortened(result.text, result.span[0])
    return (
        ("(outdated) " if result.outdated else "")
        + (f"(in {result.scope}) " if result.scope else "")
        + (f"{source}: {text}" if source else text)
    )


def _shortened(text: str, start: int = 0) -> str:
    start = max(0, min(start, len(text) - _LONGEST_TEXT))
    end = start + _LONGEST_TEXT
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")
