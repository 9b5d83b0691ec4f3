"""The memories of a batch that are not yet stored, searchable in the ways that the index searches stored ones."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from recalld.domain.claims import topics_of
from recalld.domain.records import Record
from recalld.inference.embedding import Vectors
from recalld.text.terms import terms

FIRST_NEW_NUMBER = 1 << 62
"""Provisional numbers start here, so that they sort after those of stored records."""

_ROW = np.dtype([("group", "i8"), ("is_scoped", "?"), ("key", "i8"), ("start", "f8"), ("end", "f8")])


class PendingMemories:
    """Each search covers those of the given memory's scope and namespace that held at its time or later."""

    def __init__(self, dimensions: int) -> None:
        self.memories: list[Record] = []
        self._vectors: Vectors = np.zeros((1, dimensions), np.float32)
        self._rows: NDArray[np.void] = np.zeros(1, _ROW)
        self._codes: dict[Hashable, int] = {}
        self._postings: defaultdict[str, list[int]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self.memories)

    def add(self, memory: Record, vector: Vectors) -> None:
        """Give the memory its provisional number."""
        position = len(self)
        if position == len(self._rows):
            self._vectors, self._rows = np.tile(self._vectors, (2, 1)), np.tile(self._rows, 2)
        memory.number, self._vectors[position] = FIRST_NEW_NUMBER + position, vector
        self.memories.append(memory)
        self.refresh(memory)
        for term in {*terms(memory.text), *map(topic_term, topics_of(memory.claims or ()))}:
            self._postings[term].append(position)

    def refresh(self, memory: Record) -> None:
        """Take note of a change to its key or its period."""
        end = math.inf if memory.ends_at is None else memory.ends_at
        row = self._group(memory), bool(memory.scope), self._code(memory.key), memory.occurred_at, end
        self._rows[memory.number - FIRST_NEW_NUMBER] = row

    def vectors(self, numbers: Iterable[int]) -> dict[int, Vectors]:
        """Return the vectors of those of these memories that are pending."""
        return {number: self._vectors[number - FIRST_NEW_NUMBER] for number in numbers if number >= FIRST_NEW_NUMBER}

    def nearest(self, memory: Record, vector: Vectors, limit: int) -> list[tuple[int, float]]:
        """Return numbers with their cosines: the closest first, then the earliest."""
        return self._nearest_of(self._admitted(memory), vector, limit)

    def nearest_across(self, memory: Record, vector: Vectors, limit: int) -> list[tuple[int, float]]:
        """Do the same among the scoped memories or, for one that has a scope, among those without."""
        rows = self._rows[: len(self)]
        others = (rows["is_scoped"] != bool(memory.scope)) & (rows["end"] > memory.occurred_at)
        return self._nearest_of(others, vector, limit)

    def _nearest_of(self, admitted: NDArray[np.bool_], vector: Vectors, limit: int) -> list[tuple[int, float]]:
        positions = np.flatnonzero(admitted)
        cosines = np.round(self._vectors[positions] @ vector, 4)
        best = np.lexsort((self._rows["start"][positions], -cosines))[:limit]
        return list(zip(_numbers(positions[best]), cosines[best].tolist(), strict=True))

    def containing(self, memory: Record, wanted: Iterable[str], limit: int) -> list[int]:
        """Return the numbers of those with the most and rarest of the terms."""
        scores = np.zeros(len(self))
        for holders in filter(None, map(self._postings.get, wanted)):
            scores[holders] += 1 / len(holders)
        positions = np.flatnonzero(scores * self._admitted(memory))
        return _numbers(positions[np.argsort(-scores[positions], kind="stable")[:limit]])

    def in_slot(self, memory: Record, limit: int) -> list[int]:
        """Return the numbers of the earliest that have its key."""
        positions = np.flatnonzero(self._admitted(memory) & (self._rows["key"][: len(self)] == self._code(memory.key)))
        return _numbers(positions[np.argsort(self._rows["start"][positions], kind="stable")[:limit]])

    def _admitted(self, memory: Record) -> NDArray[np.bool_]:
        rows = self._rows[: len(self)]
        admitted: NDArray[np.bool_] = (rows["group"] == self._group(memory)) & (rows["end"] > memory.occurred_at)
        return admitted

    def _group(self, memory: Record) -> int:
        return self._code((memory.scope, memory.namespace, memory.own_chat))

    def _code(self, value: Hashable) -> int:
        return self._codes.setdefault(value, len(self._codes))


def topic_term(topic: str) -> str:
    """Return the term under which `containing` finds a topic. No text gives it."""
    return f"<{topic}>"


def _numbers(positions: NDArray[np.intp]) -> list[int]:
    return [FIRST_NEW_NUMBER + position for position in positions.tolist()]
