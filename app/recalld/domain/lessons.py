"""What feedback teaches about a question."""

from dataclasses import dataclass

LONGEST_QUESTION = 400


@dataclass(frozen=True, slots=True)
class Lesson:
    """A voter's feedback that a record is right or wrong for a question."""

    record: int
    voter: str
    shared: bool
    signal: float
    at: float
    author: str | None
    asker: str | None
    question: str
    as_of: float | None = None
    """The earlier time that its query asked about."""
