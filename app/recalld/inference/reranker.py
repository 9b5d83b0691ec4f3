"""A cross-encoder reads the question and a text together, which is slower and surer than comparing their vectors."""

import threading
from collections.abc import Sequence
from functools import cache

import numpy as np

from recalld.errors import Invalid, StartupError
from recalld.inference.embedding_transformers import load_model

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Alone it does worse on chat than the ranker, as it sees no neighbours, speakers or dates.
_SAY = 0.2


class Reranker:
    def __init__(self, name: str) -> None:
        self._model = load_model("CrossEncoder", name)
        self._lock = threading.Lock()

    def rerank(self, question: str, texts: Sequence[str], relevances: Sequence[float]) -> list[float]:
        """The same relevances, dealt out again in the order that the ranker and the cross-encoder give together."""
        merits = np.log(np.maximum(relevances, 1e-30)) + _SAY * self.odds(question, texts)
        dealt = np.empty(len(texts))
        dealt[np.argsort(merits, kind="stable")] = sorted(relevances)
        return list(map(float, dealt))

    def odds(self, question: str, texts: Sequence[str]) -> np.ndarray:
        pairs = [(question, text) for text in texts]
        with self._lock:
            return np.asarray(self._model.predict(pairs, activation_fn=lambda odds: odds, show_progress_bar=False))


@cache
def load_reranker(name: str = DEFAULT_RERANKER) -> Reranker:
    """Loaded by the first query that asks for it, so a missing extra is that request's error."""
    try:
        return Reranker(name)
    except StartupError as error:
        raise Invalid(f"rerank: {error}") from error
