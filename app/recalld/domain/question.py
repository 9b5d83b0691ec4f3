"""A query's text, as the search reads it."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from recalld.domain.index import Floats, Keys

Sort = Literal["time", "place", "person", "amount", "reason", "way"]
Purpose = Literal["fact", "task", "general", "profile", "last_chat", "upcoming", "timeline"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)

Marks = NDArray[np.bool_]
_NAME_WEIGHT, _DATE_WEIGHT = 0.001, 0.2


class Intent(NamedTuple):
    """What a query asks for, as far as its words tell."""

    text: str
    """In the first person, also where an agent asked about "the user"."""
    cues: frozenset[str]
    """Of `when`, `personal`, `assistant` and `past`."""
    sort: Sort | None
    looks_back: bool
    """It asks how things were: "Where did I work in May?"."""
    seeks_one: bool
    """It has one answer, and not a list."""
    relatives: frozenset[str]
    """The terms of the people and animals that it calls "my"."""
    requesting_terms: frozenset[str]
    """Terms that ask for an answer and say nothing about it, such as "remind"."""
    generic_terms: frozenset[str]
    """Terms that name a sort of answer, such as "time"."""


class Wanted(NamedTuple):
    """What a message is after, as its vector tells. "Plan my dinner" wants a diet, though the two are far apart."""

    purposes: Floats
    """The chance of each of `PURPOSES`."""
    direction: Floats
    """Added to the message's vector, it points to the facts that a reply would need."""
    topics: Floats
    """What each of `TOPICS` adds to a fact's product with that sum."""

    @property
    def purpose(self) -> Purpose | None:
        """The purpose that is likelier than all others together."""
        return PURPOSES[int(self.purposes.argmax())] if self.purposes.max() > 0.5 else None

    def chance_of(self, purpose: Purpose) -> float:
        return float(self.purposes[PURPOSES.index(purpose)])


@dataclass(frozen=True, slots=True)
class Question:
    """A query's text with its intent, its vector, its terms and its dates."""

    intent: Intent
    vector: Floats
    terms: list[str]
    """Each once. The arrays that follow have a row for each."""
    keys: Keys
    words: Floats
    """Each term's share of the vector. Its length is how much the model made of the term."""
    in_date: Marks
    is_identifier: Marks
    """Such as `ERR_4012` or `C++`, which a near miss does not match."""
    is_unreadable: Marks
    """In a script that the model does not know, only the same term is a match."""
    is_readable: bool
    """The model knows its language."""
    periods: list[tuple[float, float]]
    past_periods: list[tuple[float, float]]
    """Those in which the answer may have been said: "last week", but not the "tonight" of a plan."""
    wanted: Wanted | None
    """None where the model has no heads, or cannot read the text."""

    @property
    def purpose(self) -> Purpose | None:
        return self.wanted.purpose if self.wanted else None

    @property
    def text(self) -> str:
        return self.intent.text

    def undated(self) -> "Question":
        """Return the question without its dates. This is for fiction, whose dates are not the calendar's."""
        return replace(self, in_date=np.zeros_like(self.in_date), periods=[], past_periods=[])

    def term_weights(self, rarity: Floats, is_name: Marks) -> Floats:
        """Return each term's share of the question.

        Names and dates weigh little: they say whose turn to look for and when, but not what.
        """
        roles = np.where(is_name, _NAME_WEIGHT, np.where(self.in_date, _DATE_WEIGHT, 1))
        weights = rarity * roles * np.sqrt(np.square(self.words).sum(axis=1))
        total = _DATE_WEIGHT if self.in_date.all() else 1
        return np.asarray(weights * (total / (weights.sum() + 1e-12)), np.float32)

    def subject(self, is_name: Marks) -> Floats:
        """Return the vector without the speakers' names and the dates."""
        left_out = is_name | self.in_date
        if np.count_nonzero(left_out) in (0, len(left_out)) or self.words.shape[1] != len(self.vector):
            return self.vector
        rest: Floats = self.vector - left_out.astype(np.float32) @ self.words
        rest /= float(rest @ rest + 1e-9) ** 0.5
        return rest


class Hop(NamedTuple):
    """The follow-up question that leads from a first fact to a second."""

    question: str
    name: str
    """What the second fact has to mention."""
    matched: int
    """How many words of the question the first fact accounts for."""


class Descriptions(NamedTuple):
    """The ways in which a memory could word a description such as "my mother"."""

    terms: list[str]
    """Index terms: "mother" and "mum" for "my mother"."""
    openings: list[str]
    """How the memory would begin: "I work at" for "my employer"."""
