"""Find the records that answer a text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np

from recalld.inference.embedding import Embedder
from recalld.language.terms import terms
from recalld.ranking.entries import Floats, Pool, term_keys
from recalld.records import Filters, Owner, Span
from recalld.store.database import Connection
from recalld.store.index.filters import scope_of
from recalld.store.index.reading import read_pool

Method = Literal["ranker", "exact", "hybrid", "keyword", "vector"]
RELEVANCE_FLOOR = 0.2
"""Under this relevance a record does not fit."""


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    vector: Floats
    terms: list[str]


@dataclass(frozen=True, slots=True)
class Hit:
    owner: int
    number: int
    relevance: float
    span: Span
    signals: dict[str, float] | None = None


def ask(embedder: Embedder, text: str, now: datetime) -> Question:
    return Question(text, embedder.embed([text])[0], list(dict.fromkeys(terms(text))))


def recall(
    conn: Connection,
    owners: Sequence[Owner],
    question: Question,
    filters: Filters,
    limit: int,
    explain: bool = False,
    method: Method = "ranker",
) -> list[Hit]:
    """Best first."""
    if not owners:
        return []
    pool = Pool.join([read_pool(conn, scope_of(owner.number, filters), len(question.vector)) for owner in owners])
    rows = np.repeat(np.arange(len(pool)), pool.headers["terms"])
    matched = np.bincount(rows[np.isin(pool.terms, term_keys(question.terms))], minlength=len(pool))
    keyword = np.minimum(matched / max(len(question.terms), 1), 1)
    cosine = pool.cosines(question.vector).clip(0, 1)
    scores = 0.75 * cosine + 0.25 * keyword
    hits: dict[tuple[int, int], Hit] = {}
    for row in np.argsort(-scores)[: 4 * limit]:
        key = int(pool.owners[row]), int(pool.headers["number"][row])
        signals = {"meaning": float(cosine[row]), "terms": float(keyword[row])} if explain else None
        start, end = pool.headers["span"][row].tolist()
        hits.setdefault(key, Hit(*key, float(scores[row]), (start, end), signals))
    return list(hits.values())[:limit]
