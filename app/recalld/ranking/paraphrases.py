"""Tells by their word vectors whether two questions ask the same.

Their cosine cannot tell: any two about one person are close.
"""

import numpy as np

from recalld.domain.question import Question

# Set by hand. Above this cosine, the allowed gap widens.
_COSINE_THRESHOLD = 0.8
# In words without a counterpart.
_GAP_THRESHOLD, _SAME_RECORD_GAP_THRESHOLD = 1.9, 3.6
_GAP_FOR_COSINE = 5


def are_the_same(one: Question, other: Question, *, find_the_same: bool) -> bool:
    """Whether two questions ask the same. Those that find the same record may differ more in their words."""
    beyond = max(float(one.vector @ other.vector) - _COSINE_THRESHOLD, 0)
    return _gap(one, other) <= (
        _SAME_RECORD_GAP_THRESHOLD if find_the_same else _GAP_THRESHOLD + _GAP_FOR_COSINE * beyond
    )


def _gap(one: Question, other: Question) -> float:
    """Estimate how many words of either have no counterpart in the other. A synonym counts as a part of one."""
    if not (one.terms and other.terms):
        return float(len(one.terms) + len(other.terms))
    first, second = (each.words / (np.linalg.norm(each.words, axis=1, keepdims=True) + 1e-9) for each in (one, other))
    cosines = first @ second.T
    free = one.intent.requesting_terms | (set(one.terms) & set(other.terms))
    closest = zip([*one.terms, *other.terms], [*cosines.max(axis=1), *cosines.max(axis=0)], strict=True)
    return float(sum(1 - cosine for term, cosine in closest if term not in free))
