"""Plain keyword, vector and hybrid search, to measure the ranker against."""

from collections.abc import Callable

import numpy as np

from recalld.domain.index import Floats
from recalld.ranking.candidates import SATURATION, Candidates


def keyword(found: Candidates) -> Floats:
    """Return BM25 scores, as a share of the most that a record could get."""
    rarity = found.statistics.rarity * np.where(found.is_name, 1e-3, 1)
    return np.asarray(found.bm25(rarity) / ((SATURATION + 1) * rarity.sum() + 1e-9), np.float32)


def vector(found: Candidates) -> Floats:
    """Return the cosine of the closest window, taken from -1..1 to 0..1."""
    cosines = found.records.combine(np.maximum, found.pool.cosines(found.question.vector)[found.parts])
    return ((1 + cosines) / 2).clip(0, 1)


def hybrid(found: Candidates) -> Floats:
    """Return the sum of the z-scores of the other two, squeezed into 0..1."""
    total = sum((scores - scores.mean()) / (scores.std() + 1e-6) for scores in (keyword(found), vector(found)))
    return np.asarray(0.5 + np.arctan(total / 4) / np.pi, np.float32)


BASELINES: dict[str, Callable[[Candidates], Floats]] = {"keyword": keyword, "vector": vector, "hybrid": hybrid}
