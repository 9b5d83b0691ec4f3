"""Reads from a message's vector what it is after: its purpose, and the kind of fact that a reply would need.

`python -m training.context` writes the weights, which hold for the default model alone.
"""

from functools import cache
from typing import Literal, NamedTuple, get_args

import numpy as np

from recalld.domain.claims import TOPICS
from recalld.domain.index import Floats
from recalld.inference import pinned
from recalld.inference.manifests import FITTED_FOLDER, FittedFile

Purpose = Literal["fact", "task", "general", "profile", "last_chat", "upcoming", "timeline"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)
REQUESTS_FILE = FittedFile(
    FITTED_FOLDER / "requests.npz",
    script="python -m training.context --data DATA --store STORE",
    base_model=pinned.EMBEDDER,
    features=(*PURPOSES, *TOPICS),
)


class Wanted(NamedTuple):
    """What a message is after. "Plan my dinner" wants a diet, though the two texts are far apart."""

    purposes: Floats
    """The chance of each of `PURPOSES`."""
    direction: Floats
    """Its product with a fact's vector adds to the log-odds that the reply needs the fact."""
    topics: Floats
    """What each of `TOPICS` adds to them."""

    @property
    def purpose(self) -> Purpose | None:
        """The purpose that is likelier than all others together."""
        return PURPOSES[int(self.purposes.argmax())] if self.purposes.max() > 0.5 else None


class RequestHeads(NamedTuple):
    """Linear maps from a message's vector. Their last rows are biases."""

    purposes: Floats
    direction: Floats
    topics: Floats

    def read(self, vector: Floats) -> Wanted:
        logits, direction, topics = (vector @ head[:-1] + head[-1] for head in self)
        powers = np.exp(logits - logits.max())
        return Wanted(powers / powers.sum(), direction, topics)


@cache
def fitted_heads() -> RequestHeads:
    """Load the weights, once they are checked against their manifest."""
    with np.load(REQUESTS_FILE.verify()) as saved:
        return RequestHeads(*(saved[name].astype(np.float32) for name in RequestHeads._fields))
