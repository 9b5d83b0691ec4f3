"""A pool as records, in the order of their chats, with what each has in common with the question."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from recalld.domain.index import FLAGS, Floats, Indices, Pool, Statistics
from recalld.domain.question import Question
from recalld.ranking.threads import Runs, Threads

SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_SHORT_MESSAGE_TERMS = 24


class Candidates:
    """The records of a pool, with their matches to the question.

    Arrays have one column for each record, and those about terms one row for each term of the question.
    """

    def __init__(self, pool: Pool, question: Question, statistics: Statistics | None = None) -> None:
        """Match the pool to the question. Without statistics, it must hold every record that could be returned."""
        self.pool, self.question = pool, question
        self.parts = np.lexsort((pool.headers["number"], pool.headers["place"]))
        """Rows of the pool, in the order of their records."""
        self.records = Runs((pool.owners << 32 | pool.headers["number"])[self.parts])
        first_parts = self.parts[self.records.starts]
        self.headers, self.owners = pool.headers.take(first_parts), pool.owners[first_parts]
        self.flags = dict(zip(FLAGS, self.headers["flags"].T.astype(np.float32, order="C"), strict=False))
        self.lengths = self.records.combine(np.add, pool.headers["terms"][self.parts].astype(np.float32))

        speakers = 2 * self.headers["speaker"].astype(np.int64) + (self.flags["assistant"] > 0)
        self.threads = Threads(self.headers["place"].copy(), speakers, self.lengths <= _SHORT_MESSAGE_TERMS)
        self.among_people = self.threads.alternates(self.headers["speaker"])
        self.in_dialogue = self.among_people | self.threads.alternates(self.flags["assistant"])
        self.spoken_by = question.keys[:, None] == self.headers["speaker"]
        self.is_name = self.spoken_by.any(axis=1)

        part_counts = self._count_terms()
        self.counts = self.records.combine(np.add, part_counts)
        self.present = np.minimum(self.counts, 1)
        self.statistics = statistics or Statistics(len(self), self.present.sum(axis=1))
        self.term_weights = question.term_weights(self.statistics.rarity, self.is_name)

        direction = question.wanted.direction if question.wanted else np.zeros_like(question.vector)
        sought = np.array([question.subject(self.is_name), direction])
        part_cosines, part_wanted = pool.cosines(sought).take(self.parts, axis=1)
        self.wanted = self.records.combine(np.maximum, part_wanted)
        """How far each record lies in the direction of the facts that a reply would need."""
        self.cosines = self.records.combine(np.maximum, part_cosines)
        part_fits = part_cosines + self.term_weights @ np.minimum(part_counts, 1)
        self.part_shortfalls = self.records.best(part_fits) - part_fits
        """How far each part is behind the best part of its record."""

    def __len__(self) -> int:
        return len(self.headers)

    def bm25(self, weights: Floats) -> Floats:
        """Return each record's BM25 score under these term weights."""
        usual = max(float(self.lengths.sum()) / len(self), 1)
        damping = SATURATION * (1 - _LENGTH_EFFECT) + self.lengths * (SATURATION * _LENGTH_EFFECT / usual)
        return (weights * (SATURATION + 1)) @ (self.counts / (self.counts + damping))

    def best(self, scores: Floats, limit: int) -> Indices:
        """Return the records with the highest scores. Of equals, the later comes first."""
        high = highest(scores, limit)
        return high[np.lexsort((self.headers["number"][high], scores[high]))[::-1][:limit]]

    def spans(self, records: Indices) -> list[list[int]]:
        """Return the window of each record that fits best."""
        spans: list[list[int]] = self.pool.headers["span"][self._best_parts[records]].tolist()
        return spans

    def vectors(self, records: Indices) -> Floats:
        """Return the unit vector of each record's best window."""
        parts = self._best_parts[records]
        vectors: Floats = self.pool.vectors[parts] * self.pool.headers["scale"][parts, None]
        return vectors

    def rows_of(self, keys: Sequence[tuple[int, int]]) -> Indices:
        """Return where these records are among the candidates, which must hold them."""
        return np.array([self._rows[owner << 32 | number] for owner, number in keys], np.intp)

    def holds(self, keys: Sequence[tuple[int, int]]) -> list[bool]:
        """Return whether each of these records is among the candidates."""
        return [owner << 32 | number in self._rows for owner, number in keys]

    @cached_property
    def _rows(self) -> dict[int, int]:
        return dict(zip((self.owners << 32 | self.headers["number"]).tolist(), range(len(self)), strict=True))

    @cached_property
    def _best_parts(self) -> Indices:
        parts = self.parts
        if not self.records.are_single:
            is_keywords = self.pool.headers["part"][parts] < 0
            parts = parts[np.lexsort((self.part_shortfalls, is_keywords, self.records.of_each))]
        return parts[self.records.starts]

    def _count_terms(self) -> Floats:
        keys, pool = self.question.keys, self.pool
        terms, offsets = np.divmod(np.flatnonzero(keys[:, None] == pool.terms), max(len(pool.terms), 1))
        rows = pool.headers["terms"].cumsum(dtype=np.intp).searchsorted(offsets, "right")
        counts = np.bincount(terms * len(pool) + rows, minlength=len(keys) * len(pool))
        return counts.reshape(len(keys), len(pool)).take(self.parts, axis=1).astype(np.float32)


def highest(scores: Floats, count: int) -> Indices:
    """Return the indices of the `count` highest scores, and of any that equal the last, in no order."""
    cut = max(len(scores) - count, 0)
    high: Indices = (scores >= np.partition(scores, cut)[cut]).nonzero()[0]
    return high
