"""What one clause says, in the terms that capture, conflicts, the profile and the graph share."""

from dataclasses import dataclass, field
from typing import Literal

from recalld.domain.records import Span
from recalld.understanding.statements.measures import Measures
from recalld.understanding.statements.phrases import Phrase

GROUP = "we"
LISTENER = "you"

Tense = Literal["past", "present", "future"]
Cue = Literal[
    "change",  # "now", "moved to"
    "replacement",  # a change that gives something up: "instead", "switched to"
    "implied",  # the attribute is a guess: "joined Acme" may name an employer
    "ended",  # "no longer", "quit", "used to": the value held once, and the statement is negated
    "addition",  # "too", "another"
    "temporary",  # "this week", "for now"
    "happening",  # something done at one time, not a state or a habit
    "wish",  # "want to", "plan to"
    "supposition",  # "if", "might", "maybe"
    "hedge",  # a supposition that is held to be so: "I think"
    "question",
    "request",  # "tell me", "can you"
    "instruction",  # a request that stands: "always answer in German"
    "reported",  # "she says that", or text in quotation marks
    "fragment",  # no statement could be read: a heading, an exclamation, another language
]
UNASSERTED: frozenset[Cue] = frozenset({"wish", "supposition", "question", "request", "reported", "fragment"})


@dataclass(slots=True, kw_only=True)
class Statement:
    """Readings are cached and shared: never change one. A clause with two attributes gives two with one span."""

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

    verb: str = "be"
    """In its base form. It is "be" where the attribute is a noun, as "home" is for "live in"."""
    topic: frozenset[str] = frozenset()
    """The terms of the subject and of an attribute that is a noun: "my home" and "I live" have the same."""
    holder: Phrase | None = field(default=None, repr=False)
    """The subject as written."""
    phrases: tuple[Phrase, ...] = field(default=(), repr=False)
    """The value, then whatever else the predicate holds."""
    former: Phrase | None = field(default=None, repr=False)
    """What is given up: "instead of X", "from X to Y"."""
    status: Phrase | None = field(default=None, repr=False)
    """The state that a thing is said to be in, or to have reached: "is open", "has shipped"."""
    modal: str = ""
    """Either "must" or "can", where the statement is a duty or a leave."""
    measures: Measures = field(default_factory=dict)
    terms: frozenset[str] = field(default=frozenset(), repr=False)
    """The terms of the topic, the phrases and a verb that means something by itself, without measures."""

    @property
    def announced(self) -> bool:
        """Whether it is put forward as a change."""
        return "change" in self.cues

    @property
    def asserted(self) -> bool:
        """Whether the speaker puts it forward as a fact or a standing instruction."""
        return not self.cues & UNASSERTED
