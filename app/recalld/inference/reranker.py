"""Reorder results with a cross-encoder, which reads the question and a text together: slower than vectors, surer."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np

from recalld.errors import Invalid, StartupError
from recalld.inference.embedding_transformers import load_model
from recalld.inference.pinned import RERANKER

DEFAULT_RERANKER = RERANKER.repository
# Alone it does worse on chat than the ranker, as it sees no neighbours, speakers or dates.
# The weight was chosen on 405 questions.
_CROSS_ENCODER_WEIGHT = 0.2


class Reranker:
    def __init__(self, name: str) -> None:
        self._model = load_model("CrossEncoder", name, RERANKER.revision if name == DEFAULT_RERANKER else None)
        self._lock = threading.Lock()

    def rerank(self, question: str, texts: Sequence[str], relevances: Sequence[float]) -> list[float]:
        """Return the same relevances, reassigned in the order that the ranker and the cross-encoder give together."""
        merits = np.log(np.maximum(relevances, 1e-30)) + _CROSS_ENCODER_WEIGHT * self.odds(question, texts)
        dealt = np.empty(len(texts))
        dealt[np.argsort(merits, kind="stable")] = sorted(relevances)
        return list(map(float, dealt))

    def odds(self, question: str, texts: Sequence[str]) -> np.ndarray:
        pairs = [(question, text) for text in texts]
        with self._lock:
            return np.asarray(self._model.predict(pairs, activation_fn=lambda odds: odds, show_progress_bar=False))


@cache
def load_reranker(name: str = DEFAULT_RERANKER) -> Reranker:
    """Load the reranker once. The first query that asks for it does so, and a missing extra is that query's error."""
    try:
        return Reranker(name)
    except StartupError as error:
        raise Invalid(f"rerank: {error}") from error
