"""Find the records that answer a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Literal

import numpy as np

from recalld import understanding
from recalld.domain.index import Indices
from recalld.domain.question import Question
from recalld.domain.records import Filters, Owner, Span
from recalld.inference.embedding import Embedder, unit
from recalld.ranking.baselines import BASELINES
from recalld.ranking.question import Words, build_question
from recalld.ranking.ranker import Ranker, Scored
from recalld.ranking.requests import RequestHeads
from recalld.ranking.words import word_vectors
from recalld.services.search.candidates import gather
from recalld.store.database import Connection
from recalld.store.index import reading
from recalld.text.terms import located_terms

Method = Literal["ranker", "exact", "hybrid", "keyword", "vector"]
"""`exact` is the ranker over every record, however many. The last three are plain searches, also over every record."""

# Set by hand, low because one of several pieces of evidence is often only a tenth likely. bench.ranker measures it.
RELEVANCE_FLOOR = 0.05
"""Under this relevance a record does not fit."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A record that the ranker found, with its relevance and its best span."""

    owner: int
    number: int
    relevance: float
    span: Span
    signals: dict[str, float] | None = None


def ask(embedder: Embedder, heads: RequestHeads | None, text: str, now: datetime | None) -> Question:
    """Read and embed a query's text."""
    intent = understanding.read_question(text)
    text = intent.text
    vector = np.zeros(embedder.dimensions, np.float32)
    words: Words = {}
    for window in sorted(embedder.windows([text], query=True), key=lambda window: window.span):
        vector += window.vector * max(len(window.tokens), 1)
        located = list(located_terms(text[slice(*window.span)]))
        whole = window.tokens.sum(axis=0)
        shares = word_vectors(located, window.tokens, window.offsets) / np.sqrt(whole @ whole + 1e-9)
        for (term, start, _), share in zip(located, shares, strict=True):
            words.setdefault(term, (window.span[0] + start, share))
    return build_question(intent, now or datetime.now(UTC), unit(vector), words, embedder.multilingual, heads)


def score(
    conn: Connection,
    owners: Sequence[Owner],
    question: Question,
    filters: Filters,
    method: Method,
    ranker: Ranker,
) -> Scored | None:
    """Score the owners' candidates for the question. Return None if the filters admit no record."""
    if all(owner.narrative for owner in owners):
        question = question.undated()
    found = gather(conn, owners, question, filters, exact=method != "ranker")
    if found is None:
        return None
    if method in BASELINES:
        scores = BASELINES[method](found)
        return Scored(found, {}, scores, scores)
    return ranker.score(found, partial(reading.read_words, conn))


def as_hits(scored: Scored, chosen: Indices, method: Method, ranker: Ranker, explain: bool) -> list[Hit]:
    """Return these candidates as hits."""
    found = scored.found

    def signals(record: int) -> dict[str, float]:
        return ranker.signals(scored.features, record) if scored.features else {method: float(scored.scores[record])}

    columns = (
        found.owners[chosen].tolist(),
        found.headers["number"][chosen].tolist(),
        scored.relevances[chosen].tolist(),
    )
    return [
        Hit(owner, number, relevance, (start, end), signals(record) if explain else None)
        for owner, number, relevance, (start, end), record in zip(
            *columns, found.spans(chosen), chosen.tolist(), strict=True
        )
    ]
