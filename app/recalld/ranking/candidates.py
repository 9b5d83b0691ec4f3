"""A pool as records, in the order of their chats, with what each has in common with the question."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recalld.ranking.entries import POSITION_BITS, TRAITS, Floats, Indices, Pool
from recalld.ranking.question import Question

REACH = 2
"""How many turns on each side lend a record their context."""
_OFFSETS = np.arange(-REACH, REACH + 1)[:, None]
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_UNSEEN_RECORDS = 10
_DATE_TERM_WEIGHT = 0.2


@dataclass(frozen=True, slots=True)
class Statistics:
    """How many records the owners have, and how many of them hold each term of the question."""

    records: float
    frequencies: Floats

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(self.records + other.records, self.frequencies + other.frequencies)


class Candidates:
    """Arrays have one column for each record, and those about terms one row for each term of the question."""

    def __init__(self, pool: Pool, question: Question, statistics: Statistics | None = None) -> None:
        """Without statistics, the pool holds every record that could be returned."""
        self.pool, self.question = pool, question
        self.parts = np.lexsort((pool.headers["number"], pool.headers["place"]))
        """Rows of the pool, in the order of their records."""
        numbers, owners = pool.headers["number"][self.parts], pool.owners[self.parts]
        is_first = _changes(owners << 32 | numbers)
        self._first_parts = np.flatnonzero(is_first)
        self.record_of_part = is_first.cumsum() - 1
        self.headers = pool.headers.take(self.parts[self._first_parts])
        self.owners = owners[self._first_parts]
        self.traits = dict(zip(TRAITS, self.headers["traits"].T.astype(np.float32, order="C"), strict=False))
        self.lengths = self.by_record(np.add, pool.headers["terms"][self.parts].astype(np.float32))
        self._part_counts = self._count_terms()
        self.counts = self.by_record(np.add, self._part_counts)
        self.present = self.counts > 0
        self.statistics = statistics or Statistics(len(self), self.present.sum(axis=1, dtype=np.float32))
        self.rarity = np.log((self.statistics.records + _UNSEEN_RECORDS) / (self.statistics.frequencies + 0.5))
        self.spoken_by = question.keys[:, None] == self.headers["speaker"]
        self.is_name = self.spoken_by.any(axis=1)

    def __len__(self) -> int:
        return len(self.headers)

    @cached_property
    def term_weights(self) -> Floats:
        """They sum to one. A speaker's name says whose turn to look for, and a date when: neither says what."""
        weights = self.rarity * np.sqrt(np.square(self.question.words).sum(axis=1))
        weights *= np.where(self.is_name, 1e-3, np.where(self.question.in_date, _DATE_TERM_WEIGHT, 1))
        return (weights / (weights.sum() + 1e-12)).astype(np.float32)

    @cached_property
    def subject(self) -> Floats:
        """The question's vector without the speakers' names and the dates."""
        left_out = self.is_name | np.array(self.question.in_date, bool)
        return self.question.vector if left_out.all() else self.question.vector_without(left_out)

    @cached_property
    def part_cosines(self) -> Floats:
        return self.pool.cosines(self.subject)[self.parts]

    @cached_property
    def cosines(self) -> Floats:
        return self.by_record(np.maximum, self.part_cosines)

    @cached_property
    def saturated(self) -> Floats:
        """BM25's term frequencies."""
        usual = max(float(self.lengths.sum()) / len(self), 1)
        damping = _SATURATION * (1 - _LENGTH_EFFECT) + self.lengths * (_SATURATION * _LENGTH_EFFECT / usual)
        return self.counts * (_SATURATION + 1) / (self.counts + damping)

    @cached_property
    def part_shortfalls(self) -> Floats:
        """How far each part is behind the best part of its record."""
        if len(self) == len(self.parts):
            return np.zeros(len(self), np.float32)
        fits = self.part_cosines + self.term_weights @ (self._part_counts > 0)
        return self.by_record(np.maximum, fits)[self.record_of_part] - fits

    @cached_property
    def around(self) -> Indices:
        """The records from `REACH` before each one to `REACH` after it. Where there is none, the record itself."""
        places = self.headers["place"].copy()
        found = places.searchsorted(places + _OFFSETS)
        return np.where(places.take(found, mode="clip") == places + _OFFSETS, found, np.arange(len(self)))

    @cached_property
    def among_people(self) -> NDArray[np.bool_]:
        """Whether each record stands next to a turn of a speaker with another name."""
        return self._differs_from_next(self.headers["speaker"])

    @cached_property
    def in_dialogue(self) -> NDArray[np.bool_]:
        return self.among_people | self._differs_from_next(self.traits["assistant"])

    def best(self, scores: Floats, limit: int) -> Indices:
        """The records with the highest scores. Of equals, the later comes first."""
        cut = max(len(self) - limit, 0)
        high = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
        return high[np.lexsort((self.headers["number"][high], scores[high]))[::-1][:limit]]

    def best_in_session(self, values: Floats) -> Floats:
        starts, sessions = self._sessions
        return np.maximum.reduceat(values, starts, axis=-1).take(sessions, axis=-1)

    def by_record(self, combine: np.ufunc, of_parts: Floats) -> Floats:
        return of_parts if len(self) == len(self.parts) else combine.reduceat(of_parts, self._first_parts, axis=-1)

    def spans(self, records: Indices) -> list[list[int]]:
        """The window of each record that fits best."""
        parts = self.parts
        if len(self) != len(parts):
            is_keywords = self.pool.headers["part"][parts] < 0
            parts = parts[np.lexsort((self.part_shortfalls, is_keywords, self.record_of_part))]
        spans: list[list[int]] = self.pool.headers["span"][parts[self._first_parts[records]]].tolist()
        return spans

    @cached_property
    def _sessions(self) -> tuple[Indices, Indices]:
        is_first = _changes(self.headers["place"] >> POSITION_BITS)
        return np.flatnonzero(is_first), is_first.cumsum() - 1

    def _differs_from_next(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        differs: NDArray[np.bool_] = (values[self.around[REACH - 1 : REACH + 2 : 2]] != values).any(axis=0)
        return differs

    def _count_terms(self) -> Floats:
        keys, pool = self.question.keys, self.pool
        terms, offsets = np.divmod(np.flatnonzero(keys[:, None] == pool.terms), max(len(pool.terms), 1))
        rows = pool.headers["terms"].cumsum(dtype=np.intp).searchsorted(offsets, "right")
        counts = np.bincount(terms * len(pool) + rows, minlength=len(keys) * len(pool))
        return counts.reshape(len(keys), len(pool)).take(self.parts, axis=1).astype(np.float32)


def _changes(values: NDArray[np.int64]) -> NDArray[np.bool_]:
    changes = np.ones(len(values), bool)
    changes[1:] = values[1:] != values[:-1]
    return changes
