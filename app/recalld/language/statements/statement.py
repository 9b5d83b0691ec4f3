"""What one clause says, in the terms that capture, conflicts, the profile and the graph share."""

from dataclasses import dataclass
from typing import Literal

from recalld.records import Span

SPEAKER = "I"
GROUP = "we"
LISTENER = "you"

Tense = Literal["past", "present", "future"]
Cue = Literal[
    "change",  # "now", "moved to", "switched to"
    "ended",  # "no longer", "quit", "used to": the value held once, and the statement is negated
    "addition",  # "too", "another"
    "temporary",  # "this week", "for now"
    "happening",  # something done at one time, not a state or a habit
    "wish",  # "want to", "plan to"
    "supposition",  # "if", "might", "maybe"
    "question",
    "request",  # "tell me", "can you"
    "instruction",  # a request that stands: "always answer in German"
    "reported",  # "she says that", or text in quotation marks
]
UNASSERTED: frozenset[Cue] = frozenset({"wish", "supposition", "question", "request", "reported"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    span: Span
    """The clause, without the conjunction that leads into it or its closing punctuation."""
    subject: str
    """Whose fact it is, in lower case: "my sister", "maya", "maya's boss", "ios app", "order 8812".

    The first and second person are `SPEAKER`, `GROUP` and `LISTENER`; a named speaker's "I" is that name.
    """
    subject_span: Span | None
    """Where the clause's own subject is written; None when it is implied or shared with the clause before."""
    attribute: str
    """The canonical name of what is said about the subject: "home", "job", "favourite band", "allergy"."""
    value: str
    """As written: "Lyon"."""
    single: bool = False
    """The attribute holds one value at a time."""
    negated: bool = False
    tense: Tense = "present"
    cues: frozenset[Cue] = frozenset()

    @property
    def asserted(self) -> bool:
        """Whether the speaker puts it forward as a fact or a standing instruction."""
        return not self.cues & UNASSERTED
