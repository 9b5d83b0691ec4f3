"""What reading a message or a memory takes and gives."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Literal, NamedTuple

from recalld.domain.records import Span

FactType = Literal[
    "fact", "preference", "relationship", "goal", "decision", "convention", "plan", "happening", "instruction", "safety"
]
PINNED_TYPES: frozenset[FactType] = frozenset({"instruction", "safety"})


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of a person."""

    text: str
    time: datetime
    """On the speaker's clock."""
    speaker: str | None = None
    previous: str = ""
    """What somebody else said just before."""
    own_last: str = ""
    """What the same speaker said last in this chat."""
    earlier: tuple[str, ...] = ()
    """The last few messages of the chat, oldest first."""
    narrative: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    """A fact extracted from a turn."""

    text: str
    """Stands alone. A named speaker's fact starts with the name: "Ana: I live in Oslo."."""
    span: Span
    """Where the turn states it."""
    type: FactType
    confidence: float
    lapses_at: datetime | None = None
    confirmed: bool = False
    """The speaker asked for it to be remembered, or said yes to it."""


Bearing = Literal["repeat", "replace", "dispute", "add"]


class Comparison(Enum):
    """How a later memory relates to an earlier one, and the reason that is shown for it."""

    SAME = "repeat", "It says the same again."
    BOTH_HOLD = "add", "Both can hold."
    SAME_KEY = "replace", "A later memory has the same key."
    CHANGED = "replace", "A later memory tells of a change to it."
    DENIED = "replace", "A later memory denies it, or says that it has ended."
    NEW_VALUE = "replace", "A later memory gives a new value where only one can hold."
    OTHER_VALUE = "replace", "A later memory says the same with another value."
    NEW_MEASURE = "replace", "A later memory gives another amount or time for the same thing."
    ANNOUNCED = "replace", "A later memory announces a change to it."
    NEW_HOLDER = "replace", "A later memory puts someone else in that place."
    PARTLY_DENIED = "dispute", "A later memory conflicts with a part of it."
    DATED_BACK = "dispute", "A later memory tells of a change, but dates it years back."
    MAY_BE_NESTED = "dispute", "A later memory names another place or employer, which may be a part of this one."
    UNSURE = "dispute", "A later memory may change it, or both may hold."

    def __init__(self, relation: Bearing, reason: str) -> None:
        self.relation = relation
        self.reason = reason


SPEAKER = "I"


class Claim(NamedTuple):
    """One thing that a text says about a subject."""

    subject: str
    """In lower case, such as "my sister" or "order 8812". The first person is `SPEAKER`."""
    attribute: str
    value: str
    subject_is_name: bool
    asserted: bool
    """It is put forward as a fact, and not as a question, a wish or hearsay."""
