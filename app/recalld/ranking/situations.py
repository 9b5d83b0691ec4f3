"""What a message calls for but does not say: "plan my dinner" needs an allergy, which the model finds unrelated.

`python -m training.ranker` writes the vectors, which hold for the default model alone.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from recalld.domain.index import Floats
from recalld.inference import pinned
from recalld.inference.manifests import FITTED_FOLDER, FittedFile

_FOR_A_SITUATION, _FAINT_SIGN = 3, 0.07


class Situations(NamedTuple):
    """Each array has a row for each everyday situation, such as cooking or reviewing code."""

    signs: Floats
    """Its product with a message's vector says how far the message is in that situation."""
    facts: Floats
    """The direction of the facts that are worth knowing there."""
    needs: Floats
    """One row: it points from what is the same for everyone towards what depends on who asks."""

    def expected(self, vector: Floats) -> Floats:
        return (self.signs @ vector) @ self.facts

    def need(self, vector: Floats) -> float:
        """About 1 for a request that depends on who asks, and -1 for general knowledge or small talk."""
        in_a_situation = _FOR_A_SITUATION * (float((self.signs @ vector).max()) - _FAINT_SIGN)
        return min(max(float(self.needs[0] @ vector) + in_a_situation, -1), 1)


SITUATIONS_FILE = FittedFile(
    FITTED_FOLDER / "situations.npy",
    script="python -m training.ranker --data DATA --cache CACHE",
    base_model=pinned.EMBEDDER,
    features=Situations._fields,
)


@cache
def fitted_situations() -> Situations:
    """Load the vectors, once they are checked against their manifest."""
    rows = np.load(SITUATIONS_FILE.verify()).astype(np.float32)
    return Situations(*np.split(rows, [len(rows) // 2, -1]))
