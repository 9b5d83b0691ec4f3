"""Which records stand next to each other, in a chat or a document."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recalld.domain.index import POSITION_BITS, Floats, Indices
from recalld.domain.question import Marks

REACH = 2
"""How many turns on each side lend a record their context."""
OFFSETS = np.arange(-REACH, REACH + 1)[:, None]


class Runs:
    """The stretches of equal values in an array."""

    def __init__(self, values: NDArray[np.int64]) -> None:
        is_first = np.ones(len(values), bool)
        np.not_equal(values[1:], values[:-1], out=is_first[1:])
        self.starts = is_first.nonzero()[0]
        self.of_each = is_first.cumsum() - 1
        self.are_single = len(self.starts) == len(values)

    def combine(self, how: np.ufunc, values: Floats) -> Floats:
        """Return one value for each run, along the last axis."""
        return values if self.are_single else how.reduceat(values, self.starts, axis=-1)

    def best(self, values: Floats) -> Floats:
        """Return the values with each replaced by the highest of its run."""
        highest: Floats = self.combine(np.maximum, values).take(self.of_each, axis=-1)
        return highest


class Threads:
    """Each record's neighbours, session and position in its chat or document.

    Short messages that one person sends in a row are one thought, and count as one turn.
    """

    def __init__(self, index_positions: NDArray[np.int64], speakers: NDArray[np.int64], is_short: Marks) -> None:
        """Find the neighbours from index positions, which must be sorted."""
        self.sessions = Runs(index_positions >> POSITION_BITS)
        first = self.sessions.starts[self.sessions.of_each]
        goes_on = np.zeros(len(speakers), bool)
        goes_on[1:] = (np.diff(index_positions) == 1) & (np.diff(speakers) == 0) & is_short[1:] & is_short[:-1]
        if goes_on.any():
            # Where nobody else speaks, each message is a note of its own.
            goes_on &= self.sessions.best((speakers != speakers[first]).astype(np.float32)) > 0
        joined = goes_on.cumsum()
        self._turns = Runs(turns := index_positions - joined + joined[first])
        wanted = turns + OFFSETS
        # Of the turn before, the last message is nearest, and of the turn after, the first.
        found = np.where(OFFSETS < 0, turns.searchsorted(wanted, "right") - 1, turns.searchsorted(wanted))
        is_there = (turns.take(found, mode="clip") == wanted) & (OFFSETS != 0)
        self.around: Indices = np.where(is_there, found, np.arange(len(turns)))
        """A record of each turn from `REACH` before each one to `REACH` after it. Where there is none, itself."""
        self.positions = turns & (1 << POSITION_BITS) - 1

    def nearby(self, values: Floats) -> Floats:
        """Return, along a new axis before the last, the highest value of each turn around each record."""
        return (values if self._turns.are_single else self._turns.best(values)).take(self.around, axis=-1)

    def alternates(self, values: NDArray[Any]) -> Marks:
        """Whether the turn before or after each record has another value."""
        differs: Marks = (values[self.around[REACH - 1]] != values) | (values[self.around[REACH + 1]] != values)
        return differs
