"""Reads from a message's vector what it is after: its purpose, and the kind of fact that a reply would need."""

from typing import NamedTuple

import numpy as np

from recalld.domain.index import Floats
from recalld.domain.question import Wanted


class RequestHeads(NamedTuple):
    """Linear maps from a message's vector to the fields of `Wanted`. Their last rows are biases."""

    purposes: Floats
    direction: Floats
    topics: Floats

    def read(self, vector: Floats) -> Wanted:
        logits, direction, topics = (vector @ head[:-1] + head[-1] for head in self)
        powers = np.exp(logits - logits.max())
        return Wanted(powers / powers.sum(), direction, topics)
