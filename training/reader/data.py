"""The marked lives, split into those to train on and those to tune on, and the pairs of facts that they imply."""

import csv
import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from pathlib import Path
from typing import NamedTuple

from bench.datasets import lives as marked
from recalld.text.dates import with_absolute_dates
from recalld.understanding.reader.wording import as_memory
from training import marks
from training.marks import Fact, Life, Span

FOLDER = Path(marks.__file__).parent
LABELLED = FOLDER.parent / "bench" / "labelled"
_PLAIN_HOME = re.compile(r"I live in(?: [A-Z]\w+)+(?:,.*|\.)")
_WRITTEN_RELATIONS = {
    "addition": ("adds",),
    "repeat": ("same",),
    "change": ("replaces", "ends"),
    "uncued change": ("replaces", "ends"),
}


class Lives(NamedTuple):
    training: list[Life]
    development: list[Life]


class Pair(NamedTuple):
    earlier: str
    later: str
    relations: tuple[str, ...]
    """Any of these is right."""


def load_lives(public_data: Path | None, *, english: bool = True) -> Lives:
    """Return all but the held-out batches. Every sixteenth life of a batch is kept for development."""
    batches = marked.batches(held_out=False, english=english)
    if public_data:
        from training import public

        batches.append(public.read(public_data))
    lives = Lives([], [])
    for training, development in map(marked.split, batches):
        lives.training.extend(training)
        lives.development.extend(development)
    return lives


def memory_text(life: Life, fact: Fact) -> str:
    """Return the fact as the service would store it."""
    message = life.messages[fact.message]
    if message.role == "memory":
        return message.text
    words = with_absolute_dates(message.text[slice(*fact.span)], datetime.combine(message.day, time(12), UTC))
    return as_memory(words, [life.messages[at].text[slice(*span)] for at, span in fact.references], message.speaker)


def request_text(life: Life, message: int, span: Span) -> str:
    return as_memory(life.messages[message].text[slice(*span)], (), life.messages[message].speaker)


def current_before(life: Life, message: int, number: float = float("inf")) -> list[Fact]:
    """Return the facts that hold when a message arrives, with those of it that come before the fact `number`."""
    earlier = (each for each in life.facts.values() if (each.message, each.number) < (message, number))
    return [each for each in earlier if each.retired_by is None or each.retired_by >= message]


def written_pairs() -> Iterator[Pair]:
    """Yield the pairs that were written as pairs, but for any that is in a held-out set too."""
    held_out = {
        (row["earlier"], row["later"])
        for name in ("held_out", "casual_held_out", "unseen")
        for row in rows(LABELLED / f"pairs_{name}.tsv")
    }
    for name in ("fitting", "development", "casual_development"):
        for row in rows(LABELLED / f"pairs_{name}.tsv"):
            if (row["earlier"], row["later"]) not in held_out and not _takes_geography(row):
                yield Pair(row["earlier"], row["later"], _WRITTEN_RELATIONS[row["label"]])
    for path in sorted((FOLDER / "reader" / "pairs").glob("*.tsv")):
        for row in rows(path):
            if (row["earlier"], row["later"]) not in held_out and not _takes_geography(row):
                yield Pair(row["earlier"], row["later"], (row["label"],))


def _takes_geography(row: dict[str, str]) -> bool:
    """The network cannot tell a town's district from another town. From such pairs it learns to doubt every move."""
    return row["label"].startswith("add") and all(_PLAIN_HOME.fullmatch(row[side]) for side in ("earlier", "later"))


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
