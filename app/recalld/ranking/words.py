"""Word vectors: each term's meaning in its context, which matches "puppy" to "dog" where terms alone do not."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recalld.language.terms import Located
from recalld.ranking.entries import Floats


def word_vectors(located: Sequence[Located], tokens: Floats, offsets: NDArray[np.int64]) -> Floats:
    """For each term, the sum of the tokens that it overlaps."""
    spans = np.array([term[1:] for term in located], np.int64).reshape(-1, 2)
    overlaps = (offsets[:, 1] > spans[:, :1]) & (offsets[:, 0] < spans[:, 1:])
    vectors: Floats = overlaps.astype(np.float32) @ tokens
    return vectors
