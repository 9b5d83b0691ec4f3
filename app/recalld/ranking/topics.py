"""Groups memories into topics: each joins the closest topic's first memory, or starts a topic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_RELATED = 0.5
_NEARLY_THE_SAME = 0.85
_LEADERS_TRIED = 5


class Point(NamedTuple):
    number: int
    vector: NDArray[np.float32]
    terms: frozenset[str]


def group(new: Sequence[Point], leaders: Sequence[Point]) -> dict[int, int]:
    """Each new memory's topic. It must share a term with the leader, since some models find everything close."""
    points = [*leaders, *new]
    vectors = np.stack([point.vector for point in points])
    cosines = vectors[len(leaders) :] @ vectors.T
    leads = np.arange(len(points)) < len(leaders)
    topics = {}
    for row, point in enumerate(new):
        close = np.flatnonzero(leads & (cosines[row] >= _RELATED))
        closest = close[np.argsort(-cosines[row, close], kind="stable")[:_LEADERS_TRIED]]
        topics[point.number] = next(
            (points[at].number for at in closest if points[at].terms & point.terms), point.number
        )
        leads[len(leaders) + row] = topics[point.number] == point.number
    return topics


def near_twins(new: Sequence[int], vectors: dict[int, NDArray[np.float32]]) -> list[tuple[int, int]]:
    """Each new memory with the closest older one, where the two are close enough to be worth comparing."""
    numbers = sorted(vectors)
    matrix = np.stack([vectors[number] for number in numbers])
    cosines = np.stack([vectors[number] for number in new]) @ matrix.T
    cosines[np.array(new)[:, None] <= np.array(numbers)] = -1
    closest = cosines.argmax(axis=1)
    return [(numbers[at], new[row]) for row, at in enumerate(closest) if cosines[row, at] >= _NEARLY_THE_SAME]
