"""Which records stand next to each other, in a chat or a document."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recalld.domain.index import POSITION_BITS, Floats, Indices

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
    """Each record's neighbours, session and position in its chat or document."""

    def __init__(self, index_positions: NDArray[np.int64]) -> None:
        """Find the neighbours from index positions, which must be sorted."""
        wanted = index_positions + OFFSETS
        found = index_positions.searchsorted(wanted)
        self.around: Indices = np.where(
            index_positions.take(found, mode="clip") == wanted, found, np.arange(len(index_positions))
        )
        """The records from `REACH` before each one to `REACH` after it. Where there is none, the record itself."""
        self.sessions = Runs(index_positions >> POSITION_BITS)
        self.positions = index_positions & (1 << POSITION_BITS) - 1

    def alternates(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether the record before or after each one has another value."""
        differs: NDArray[np.bool_] = (values[self.around[REACH - 1]] != values) | (
            values[self.around[REACH + 1]] != values
        )
        return differs
