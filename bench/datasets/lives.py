"""The project's own marked lives, as chats."""

from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from bench.datasets.common import Chat, Half, Turn
from training import marks
from training.marks import Life

FOLDER = Path(marks.__file__).with_name("lives")
LANGUAGES_FOLDER = FOLDER.with_name("languages")
NOW = datetime(2026, 12, 30, 12, tzinfo=UTC)
"""When the probes are asked."""
DEVELOPMENT_EVERY = 16


def batches(*, held_out: bool, english: bool = True) -> list[list[Life]]:
    """Return the lives of each folder, in English or else in the other languages."""
    folders = sorted(each for each in (FOLDER if english else LANGUAGES_FOLDER).iterdir() if each.is_dir())
    found = [marks.read_batch(each) for each in folders if each.name.startswith("held_out") == held_out]
    for life in () if english else (life for batch in found for life in batch):
        life.language = life.name.removeprefix("drill-").partition("-")[0]
    return found


def load(half: Half, *, english: bool = True) -> list[Life]:
    """Return the held-out lives for the report, or each sixteenth of the others, which training leaves out."""
    if half == "report":
        return [life for batch in batches(held_out=True, english=english) for life in batch]
    return [life for batch in batches(held_out=False, english=english) for life in split(batch)[1]]


def split(batch: list[Life]) -> tuple[list[Life], list[Life]]:
    """Return the lives of a batch to train on, and those for development."""
    # The batch of another language may have fewer than sixteen.
    first = DEVELOPMENT_EVERY - 1 if batch and batch[0].language == "en" else 0
    return [life for at, life in enumerate(batch) if at % DEVELOPMENT_EVERY != first], batch[first::DEVELOPMENT_EVERY]


def as_chat(life: Life) -> Chat:
    """A turn's id is its position, and the role of a memory that a program posts is `memory`."""
    turns = [
        Turn(str(at), each.text, each.role, str(each.chat), _time(each.day, at), each.speaker)
        for at, each in enumerate(life.messages)
    ]
    return Chat(life.name, turns, [])


def _time(day, position: int) -> datetime:
    return datetime.combine(day, time(9), UTC) + timedelta(minutes=position)
