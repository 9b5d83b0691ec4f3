"""What extraction takes and gives, and what all its steps share."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from recalld.understanding.statements import GROUP
from recalld.understanding.statements import SPEAKER
from recalld.understanding.statements import Statement
from recalld.domain.records import Span

FactType = Literal[
    "fact", "preference", "relationship", "goal", "decision", "convention", "plan", "happening", "instruction", "safety"
]
PINNED_TYPES: frozenset[FactType] = frozenset({"instruction", "safety"})
REACH = 400
"""How many characters of an earlier text are searched for what a remark refers to."""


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
    text: str
    """Stands alone. A named speaker's fact starts with the name: "Ana: I live in Oslo."."""
    span: Span
    """Where the turn states it."""
    type: FactType
    confidence: float
    lapses_at: datetime | None = None
    confirmed: bool = False
    """The speaker asked for it to be remembered, or said yes to it."""


def pattern(expression: str) -> re.Pattern[str]:
    """Ignores case, and takes a typographic apostrophe for a plain one."""
    return re.compile(expression.replace("'", "(?:\x27|’)"), re.IGNORECASE)


FIRST_PERSON = pattern(r"\b(?:I|im|ive|me|my|we|us|our)\b")


def is_own(statement: Statement) -> bool:
    """About the speaker, or somebody or something of theirs."""
    return statement.subject in (SPEAKER, GROUP) or statement.subject.startswith(("my ", "our "))


def is_happening(statement: Statement) -> bool:
    """Done at one time, and changing nothing that lasts."""
    dated = (
        statement.tense == "past" and not statement.single and any(each.kind == "when" for each in statement.phrases)
    )
    return ("happening" in statement.cues or dated) and "change" not in statement.cues
