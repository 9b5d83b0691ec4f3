"""A query's text, as the ranker reads it."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from recalld.text.dates import Period
from recalld.text.dates import find_periods
from recalld.domain.index import Floats
from recalld.domain.index import Keys
from recalld.domain.index import term_keys
from recalld.ranking.situations import Situations

Marks = NDArray[np.bool_]
Words = dict[str, tuple[int, Floats]]
"""The offset and the word vector of each term."""

_MOST_TERMS = 64
_MOST_PERIODS = 4
_NAME_WEIGHT, _DATE_WEIGHT = 0.001, 0.2
_CUES = {
    "when": r"\bwhen\b|\bhow long\b|\b(?:what|which) (?:year|month|date|day|time)\b|\bmany (?:day|week|month|year)s\b",
    "personal": r"\b(?:i|my|me|we|our)\b",
    "assistant": r"\b(?<!\bcan )(?<!could )(?<!would )(?<!will )(?<!thank )(?<!\bdo )(?<!\bare )your?\b",
    "past": r"\b(?:did|was|were|had|been|(?:have|has) (?:i|we|you|he|she|they)|said|told|so far|[a-z]{3,20}ed)\b",
    "advice": r"\b(?:sh(?:ould|all) (?:i|we)|(?:can|could) (?:i|we)|recommend\w*|suggest\w*|ideas?|tips?|advice)\b"
    r"|\bfor me\b|^\W*(?:please |(?:can|could) you |help me )?"
    r"(?:plan|pick|choose|book|order|buy|find|get|make|draft|arrange)\b",
}
_THE_USER = re.compile(
    r"\b(?:(?:the )?user['’]s|(does|did|is|was|has|can|should|would|will|about|for|to) the user(?!['’-]))\b",
    re.IGNORECASE,
)
_SAID_OF_ME = {"does": "do I", "is": "am I", "has": "have I", "about": "about me", "for": "for me", "to": "to me"}
_PATTERNS = {cue: re.compile(pattern) for cue, pattern in _CUES.items()}


@dataclass(frozen=True, slots=True)
class Question:
    text: str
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
    periods: list[tuple[float, float]]
    past_periods: list[tuple[float, float]]
    """Those in which the answer may have been said: "last week", but not the "tonight" of a plan."""
    cues: frozenset[str]
    expected: Floats
    """Points to the facts that its situation calls for."""
    need: float | None
    """From -1 to 1, how much the reply depends on who asks. None where the situations do not apply."""

    def undated(self) -> "Question":
        """For fiction, whose dates are not the calendar's."""
        return replace(self, in_date=np.zeros_like(self.in_date), periods=[], past_periods=[])

    def term_weights(self, rarity: Floats, is_name: Marks) -> Floats:
        """Each term's share. A speaker's name says whose turn to look for, and a date when: neither says what."""
        roles = np.where(is_name, _NAME_WEIGHT, np.where(self.in_date, _DATE_WEIGHT, 1))
        weights = rarity * roles * np.sqrt(np.square(self.words).sum(axis=1))
        total = _DATE_WEIGHT if self.in_date.all() else 1
        return np.asarray(weights * (total / (weights.sum() + 1e-12)), np.float32)

    def subject(self, is_name: Marks) -> Floats:
        """The vector without the speakers' names and the dates."""
        left_out = is_name | self.in_date
        if np.count_nonzero(left_out) in (0, len(left_out)) or self.words.shape[1] != len(self.vector):
            return self.vector
        rest: Floats = self.vector - left_out.astype(np.float32) @ self.words
        rest /= float(rest @ rest + 1e-9) ** 0.5
        return rest


def in_first_person(text: str) -> str:
    """An agent asks about "the user", who said "I"."""
    return _THE_USER.sub(lambda found: _SAID_OF_ME.get(found[1].lower(), f"{found[1]} I") if found[1] else "my", text)


def read_question(
    text: str, now: datetime, vector: Floats, words: Words, multilingual: bool, situations: Situations | None
) -> Question:
    words, lowered = _weightiest(words), text.lower()
    cues = frozenset(cue for cue, pattern in _PATTERNS.items() if pattern.search(lowered))
    periods = find_periods(text, now)[:_MOST_PERIODS]
    past = [period for period in periods if period.end <= now or (period.start <= now and "past" in cues)]
    in_date = np.array([any(each.span[0] <= at < each.span[1] for each in periods) for at, _ in words.values()], bool)
    is_unreadable = np.array([not (multilingual or term.isascii()) for term in words], bool)
    has_topic = not words or (is_unreadable.mean() <= 0.5 and not in_date.all())
    situations = situations if has_topic else None
    return Question(
        text=text,
        vector=vector,
        terms=list(words),
        keys=term_keys(words),
        words=np.array([word for _, word in words.values()] or np.zeros((0, 1)), np.float32),
        in_date=in_date,
        is_identifier=np.array([len(term) > 2 and term.isascii() and not term.isalpha() for term in words], bool)
        & ~in_date,
        is_unreadable=is_unreadable,
        periods=list(map(_seconds, periods)),
        past_periods=list(map(_seconds, past)),
        cues=cues,
        expected=situations.expected(vector) if situations else np.zeros_like(vector),
        need=situations.need(vector) if situations else None,
    )


def _weightiest(words: Words) -> Words:
    """A pasted page is searched by the terms that the model made most of."""
    if len(words) <= _MOST_TERMS:
        return words
    kept = set(sorted(words, key=lambda term: -float(words[term][1] @ words[term][1]))[:_MOST_TERMS])
    return {term: word for term, word in words.items() if term in kept}


def _seconds(period: Period) -> tuple[float, float]:
    return period.start.timestamp(), period.end.timestamp()
