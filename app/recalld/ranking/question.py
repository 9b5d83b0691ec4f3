"""Builds the `Question` that the ranker reads, from a query's intent and vectors."""

from datetime import datetime

import numpy as np

from recalld.domain.index import Floats, term_keys
from recalld.domain.question import Intent, Question
from recalld.ranking.requests import RequestHeads
from recalld.text.dates import DatePeriod, find_periods
from recalld.text.language import ENGLISH, language_of

Words = dict[str, tuple[int, Floats]]
"""The offset and the word vector of each term."""

# Both set by hand, to bound the cost of a very long query.
_MOST_TERMS = 64
_MOST_PERIODS = 4


def build_question(
    intent: Intent, now: datetime, vector: Floats, words: Words, multilingual: bool, heads: RequestHeads | None
) -> Question:
    """Return the question for an intent, from the vectors of its text and of its words."""
    text, cues, words = intent.text, intent.cues, _weightiest(words)
    periods = find_periods(text, now)[:_MOST_PERIODS]
    past = [period for period in periods if period.end <= now or (period.start <= now and "past" in cues)]
    in_date = np.array([any(each.span[0] <= at < each.span[1] for each in periods) for at, _ in words.values()], bool)
    is_unreadable = np.array([not (multilingual or term.isascii()) for term in words], bool)
    is_readable = multilingual or not words or language_of(text) == ENGLISH
    has_topic = not words or (is_readable and is_unreadable.mean() <= 0.5 and not in_date.all())
    return Question(
        intent=intent,
        vector=vector,
        terms=list(words),
        keys=term_keys(words),
        words=np.array([word for _, word in words.values()] or np.zeros((0, 1)), np.float32),
        in_date=in_date,
        is_identifier=np.array([len(term) > 2 and term.isascii() and not term.isalpha() for term in words], bool)
        & ~in_date,
        is_unreadable=is_unreadable,
        is_readable=is_readable,
        periods=list(map(_seconds, periods)),
        past_periods=list(map(_seconds, past)),
        wanted=heads.read(vector) if heads and has_topic else None,
    )


def _weightiest(words: Words) -> Words:
    """Return the terms with the longest word vectors, if there are too many, as in a pasted page."""
    if len(words) <= _MOST_TERMS:
        return words
    kept = set(sorted(words, key=lambda term: -float(words[term][1] @ words[term][1]))[:_MOST_TERMS])
    return {term: word for term, word in words.items() if term in kept}


def _seconds(period: DatePeriod) -> tuple[float, float]:
    return period.start.timestamp(), period.end.timestamp()
