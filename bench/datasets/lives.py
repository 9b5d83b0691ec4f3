"""The project's own marked lives, as chats."""

from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from bench.datasets.common import Chat, Half, Turn
from training import marks
from training.marks import Life

FOLDER = Path(marks.__file__).with_name("lives")
NOW = datetime(2026, 12, 30, 12, tzinfo=UTC)
"""When the probes are asked."""
DEVELOPMENT_EVERY = 16


def batches(*, held_out: bool) -> list[list[Life]]:
    folders = sorted(each for each in FOLDER.iterdir() if each.is_dir())
    return [marks.read_batch(each) for each in folders if each.name.startswith("held_out") == held_out]


def load(half: Half) -> list[Life]:
    """Return the held-out lives for the report, or each sixteenth of the others, which training leaves out."""
    if half == "report":
        return [life for batch in batches(held_out=True) for life in batch]
    return [life for batch in batches(held_out=False) for life in batch[DEVELOPMENT_EVERY - 1 :: DEVELOPMENT_EVERY]]


def as_chat(life: Life) -> Chat:
    """A turn's id is its position, and the role of a memory that a program posts is `memory`."""
    turns = [
        Turn(str(at), each.text, each.role, str(each.chat), _time(each.day, at), each.speaker)
        for at, each in enumerate(life.messages)
    ]
    return Chat(life.name, turns, [])


def _time(day, position: int) -> datetime:
    return datetime.combine(day, time(9), UTC) + timedelta(minutes=position)
