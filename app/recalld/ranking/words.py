"""Word vectors: each term's meaning in its context, which matches "puppy" to "dog" where terms alone do not."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from recalld.domain.index import Floats, Indices, packed_signs
from recalld.ranking.candidates import Candidates, highest
from recalld.text.terms import Located

# Both limits are set by hand, to bound the cost of a query.
_MOST_PARTS_READ = 80
_MOST_TERMS_MATCHED = 16
_SAME_TERM_MATCH = 0.6
_UNRELATED_MATCH = 0.1


def word_vectors(located: Sequence[Located], tokens: Floats, offsets: NDArray[np.int64]) -> Floats:
    """Return, for each term, the sum of the tokens that it overlaps."""
    spans = np.array([term[1:] for term in located], np.int64).reshape(-1, 2)
    overlaps = (offsets[:, 1] > spans[:, :1]) & (offsets[:, 0] < spans[:, 1:])
    vectors: Floats = overlaps.astype(np.float32) @ tokens
    return vectors


def parts_to_read(found: Candidates, scores: Floats) -> Indices:
    """Return the parts whose word vectors are worth reading, as indices of `found.parts`."""
    part_scores = scores[found.records.of_each] - 10 * found.part_shortfalls
    best = highest(part_scores, _MOST_PARTS_READ)[-2 * _MOST_PARTS_READ :]
    return best[found.pool.headers["terms"][found.parts[best]] > 0]


def word_matches(found: Candidates, parts: Indices, words: list[bytes]) -> Floats:
    """Return how well each record's closest word matches each term.

    Where a record's word vectors were not read, only the same term matches.
    """
    matches = np.maximum(found.present * _SAME_TERM_MATCH, _UNRELATED_MATCH)
    if words:
        terms = np.argsort(-found.term_weights, kind="stable")[:_MOST_TERMS_MATCHED]
        of_parts = np.zeros((len(matches), len(found.parts)), np.float32)
        of_parts[terms[:, None], parts] = _closest(found.question.words[terms], words)
        np.maximum(matches, found.records.combine(np.maximum, of_parts), out=matches)
    return matches


def _closest(asked: Floats, words: list[bytes]) -> Floats:
    """Return, for each asked word and each part, the best agreement of signs, from -1 to 1."""
    asked_signs = packed_signs(asked)[:, :, None]
    width = asked_signs.shape[1]
    stored = np.frombuffer(b"".join(words), "<u8").reshape(-1, width).T.copy()
    differences = np.bitwise_count(asked_signs ^ stored).sum(axis=1, dtype=np.uint16)
    starts = np.array([0, *accumulate(map(len, words[:-1]))]) // (8 * width)
    agreement: Floats = 1 - np.minimum.reduceat(differences, starts, axis=1) * np.float32(2 / asked.shape[1])
    return agreement
