"""A query's text, as the ranker reads it."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from recalld.language.dates import Period, find_periods
from recalld.ranking.entries import Floats, Keys, term_keys

_MOST_PERIODS = 4
_CUES = {
    "when": r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|date|day|time)\b|\bmany (?:day|week|month|year)s\b",
    "personal": r"\b(?:i|my|me|we|our)\b",
    "assistant": r"\b(?<!\bcan )(?<!could )(?<!would )(?<!will )(?<!thank )(?<!\bdo )(?<!\bare )your?\b",
    "past": r"\b(?:did|was|were|had|been|(?:have|has) (?:i|we|you|he|she|they)|said|told|so far|[a-z]{3,20}ed)\b",
}
_PATTERNS = {cue: re.compile(pattern) for cue, pattern in _CUES.items()}


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    vector: Floats
    terms: list[str]
    """Each once. The next three follow their order."""
    keys: Keys
    words: Floats
    """Each term's share of the vector. Its length is how much the model made of the term."""
    in_date: list[bool]
    periods: list[tuple[float, float]]
    past_periods: list[tuple[float, float]]
    """Those in which the answer may have been said: "last week", but not the "tonight" of a plan."""
    cues: frozenset[str]
    multilingual: bool
    """Whether the model that read it knows other scripts than Latin."""

    @property
    def is_identifier(self) -> list[bool]:
        """Such as `ERR_4012` or `C++`, which a near miss does not match."""
        marked = zip(self.terms, self.in_date, strict=True)
        return [len(term) > 2 and term.isascii() and not term.isalpha() and not dated for term, dated in marked]

    @property
    def is_unreadable(self) -> list[bool]:
        """In a script that the model does not know, only the same term is a match."""
        return [not (self.multilingual or term.isascii()) for term in self.terms]

    def undated(self) -> "Question":
        """For fiction, whose dates are not the calendar's."""
        return replace(self, in_date=[False] * len(self.terms), periods=[], past_periods=[])

    def vector_without(self, left_out: np.ndarray) -> Floats:
        """The vector with some terms taken out of its mean."""
        if not left_out.any() or self.words.shape[1] != len(self.vector):
            return self.vector
        rest: Floats = self.vector - self.words[left_out].sum(axis=0)
        return rest / np.sqrt(rest @ rest + 1e-9)


def read_question(
    text: str, now: datetime, vector: Floats, words: dict[str, tuple[int, Floats]], multilingual: bool
) -> Question:
    """`words` holds the offset and the word vector of each term."""
    lowered = text.lower()
    cues = frozenset(cue for cue, pattern in _PATTERNS.items() if pattern.search(lowered))
    periods = find_periods(text, now)[:_MOST_PERIODS]
    past = [period for period in periods if period.end <= now or (period.start <= now and "past" in cues)]
    return Question(
        text=text,
        vector=vector,
        terms=list(words),
        keys=term_keys(words),
        words=np.array([word for _, word in words.values()] or np.zeros((0, 1)), np.float32),
        in_date=[any(period.span[0] <= start < period.span[1] for period in periods) for start, _ in words.values()],
        periods=list(map(_seconds, periods)),
        past_periods=list(map(_seconds, past)),
        cues=cues,
        multilingual=multilingual,
    )


def _seconds(period: Period) -> tuple[float, float]:
    return period.start.timestamp(), period.end.timestamp()
