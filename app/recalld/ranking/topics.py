"""Groups memories into topics: each joins the closest topic's first memory, or starts a topic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# A cosine. Set by hand: low, since a shared term is required too.
_TOPIC_THRESHOLD = 0.5
# A cosine. Set by hand: it only selects the pairs to compare.
_DUPLICATE_THRESHOLD = 0.85
_MOST_LEADERS_TRIED = 5


class Point(NamedTuple):
    """A memory's number, vector and terms."""

    number: int
    vector: NDArray[np.float32]
    terms: frozenset[str]


def group(new: Sequence[Point], leaders: Sequence[Point]) -> dict[int, int]:
    """Return each new memory's topic.

    A memory must share a term with the topic's leader, since some models find everything close.
    """
    points = [*leaders, *new]
    vectors = np.stack([point.vector for point in points])
    cosines = vectors[len(leaders) :] @ vectors.T
    leads = np.arange(len(points)) < len(leaders)
    topics = {}
    for row, point in enumerate(new):
        close = np.flatnonzero(leads & (cosines[row] >= _TOPIC_THRESHOLD))
        closest = close[np.argsort(-cosines[row, close], kind="stable")[:_MOST_LEADERS_TRIED]]
        topics[point.number] = next(
            (points[at].number for at in closest if points[at].terms & point.terms), point.number
        )
        leads[len(leaders) + row] = topics[point.number] == point.number
    return topics


def near_duplicates(new: Sequence[int], vectors: dict[int, NDArray[np.float32]]) -> list[tuple[int, int]]:
    """Pair each new memory with the closest older one, if the two are close enough to compare."""
    numbers = sorted(vectors)
    matrix = np.stack([vectors[number] for number in numbers])
    cosines = np.stack([vectors[number] for number in new]) @ matrix.T
    cosines[np.array(new)[:, None] <= np.array(numbers)] = -1
    closest = cosines.argmax(axis=1)
    return [(numbers[at], new[row]) for row, at in enumerate(closest) if cosines[row, at] >= _DUPLICATE_THRESHOLD]
