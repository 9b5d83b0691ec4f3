"""Find the records that answer a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Literal

import numpy as np

from recalld import understanding
from recalld.domain.index import Floats
from recalld.domain.question import Question
from recalld.domain.records import Filters, Owner, Span
from recalld.inference.embedding import DEFAULT_MODEL, Embedder, unit
from recalld.ranking.baselines import BASELINES
from recalld.ranking.candidates import Candidates
from recalld.ranking.question import Words, build_question
from recalld.ranking.ranker import FITTED, Ranker, outlook, weigh
from recalld.ranking.situations import fitted_situations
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


def ask(embedder: Embedder, text: str, now: datetime | None) -> Question:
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
    situations = fitted_situations() if embedder.name == DEFAULT_MODEL else None
    return build_question(intent, now or datetime.now(UTC), unit(vector), words, embedder.multilingual, situations)


def recall(
    conn: Connection,
    owners: Sequence[Owner],
    question: Question,
    filters: Filters,
    limit: int,
    explain: bool = False,
    method: Method = "ranker",
    ranker: Ranker = FITTED,
) -> list[Hit]:
    """Return the owners' records that best answer the question, best first."""
    if all(owner.narrative for owner in owners):
        question = question.undated()
    found = gather(conn, owners, question, filters, exact=method != "ranker")
    if found is None:
        return []
    if method in BASELINES:
        scores = BASELINES[method](found)
        return _hits(found, scores, limit, lambda record: {method: float(scores[record])} if explain else None)
    features = ranker.features(found, partial(reading.read_words, conn))
    scores = weigh(features, ranker.full)
    relevances = ranker.relevances(scores, outlook(found, features, scores))
    return _hits(found, relevances, limit, lambda record: ranker.signals(features, record) if explain else None)


def _hits(
    found: Candidates, relevances: Floats, limit: int, signals: Callable[[int], dict[str, float] | None]
) -> list[Hit]:
    best = found.best(relevances, limit)
    columns = found.owners[best].tolist(), found.headers["number"][best].tolist(), relevances[best].tolist()
    return [
        Hit(owner, number, relevance, (start, end), signals(record))
        for owner, number, relevance, (start, end), record in zip(
            *columns, found.spans(best), best.tolist(), strict=True
        )
    ]
