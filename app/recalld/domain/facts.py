"""What reading a message or a memory takes and gives."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Literal, NamedTuple

from recalld.domain.claims import FactType
from recalld.domain.records import Span

PINNED_TYPES: frozenset[FactType] = frozenset({"instruction", "safety"})


class EarlierTurn(NamedTuple):
    """A message that came before the one being read."""

    text: str
    is_own: bool
    """The same speaker said it."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of a person."""

    text: str
    time: datetime
    """On the speaker's clock."""
    speaker: str | None = None
    earlier: tuple[EarlierTurn, ...] = ()
    """The last few messages of the chat, oldest first."""
    narrative: bool = False

    @property
    def previous(self) -> str:
        """What somebody else said just before."""
        return next((each.text for each in self.earlier[-1:] if not each.is_own), "")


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
    """The speaker asked for it to be remembered, or gave it as an instruction."""
    is_conditional: bool = False
    quoted: frozenset[int] = frozenset()
    """The positions in `Turn.earlier` of the turns from which it is known to have words."""

    @property
    def always_applies(self) -> bool:
        """Whether it belongs in every context: a safety fact, or an instruction without a condition or an end."""
        return self.type in PINNED_TYPES and not (self.lapses_at or self.is_conditional)


ForgetTarget = Literal["named", "named or last", "last", "all"]
"""`named or last` takes what was just said only if it names no memory."""


@dataclass(frozen=True, slots=True)
class ForgetRequest:
    """A request to forget what it names, what was said last, or all."""

    text: str
    target: ForgetTarget
    start: int
    """Where it begins in its message."""
    follows_fact: bool
    """Its own message states a fact before it, so "that" means no earlier message."""


class Reading(NamedTuple):
    """What a message states, and what it asks to forget."""

    facts: list[Fact]
    to_forget: list[ForgetRequest]


class Probe(NamedTuple):
    """What finds memories besides their vectors: topics of `domain.claims`, and index terms."""

    topics: set[str]
    terms: list[str]


Bearing = Literal["repeat", "replace", "dispute", "follow", "add"]


class Comparison(Enum):
    """How a later memory relates to an earlier one, and the reason that is shown for it."""

    SAME = "repeat", "It says the same again."
    BOTH_HOLD = "add", "Both can hold."
    SAME_KEY = "replace", "A later memory has the same key."
    CHANGED = "replace", "A later memory tells of a change to it."
    ENDED = "replace", "A later memory denies it, or says that it has ended."
    PARTLY_CHANGED = "dispute", "A later memory conflicts with a part of it."
    UNSURE = "dispute", "A later memory may change it, or both may hold."
    FOLLOWS = "follow", "A later statement bears on it, and is shown with it."

    def __init__(self, relation: Bearing, reason: str) -> None:
        self.relation = relation
        self.reason = reason
