"""The two built-in models, in int8 on onnxruntime."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tokenizers import Tokenizer

from recalld.inference.downloads import model_file
from recalld.inference.embedding import DEFAULT_MODEL, MULTILINGUAL_MODEL, Embedder, Vectors, Window, WindowText, unit
from recalld.inference.multilingual import HALF, Layers, layer_weights, load_base, quantised
from recalld.inference.pinned import EMBEDDER, EMBEDDER_SHA256
from recalld.inference.sessions import open_session

_DIMENSIONS = 384
_MOST_THREADS = 8
_FEW_WINDOWS = 16


class OnnxEmbedder(Embedder):
    """Embeds with `encode`, which gives a vector for each token id.

    Each window runs alone, on one core: a batch would save little, and in int8 it would change the vectors.
    A write's windows are spread over the cores. A query or a small write never queues behind them.
    """

    def __init__(self, name: str, tokenizer: Tokenizer, encode: Callable[[Sequence[int]], Vectors]) -> None:
        super().__init__(name, _DIMENSIONS, tokenizer)
        self._token_vectors = encode
        self._cores = min(os.cpu_count() or 1, _MOST_THREADS)
        self._threads = ThreadPoolExecutor(self._cores, "embedding")

    def _read(self, pieces: list[WindowText], query: bool) -> Iterable[Window]:
        return map(self._run, pieces) if query or len(pieces) == 1 else self._spread(pieces)

    def _spread(self, pieces: list[WindowText]) -> Iterator[Window]:
        """Run pieces in the pool, queueing only a few at a time so that concurrent writes take turns."""
        ahead = 2 * self._cores
        queued = deque(self._threads.submit(self._run, piece) for piece in pieces[:ahead])
        for position, piece in enumerate(pieces):
            future = queued.popleft()
            # A small write takes back what the pool has not begun.
            window = self._run(piece) if len(pieces) <= _FEW_WINDOWS and future.cancel() else future.result()
            if position + ahead < len(pieces):
                queued.append(self._threads.submit(self._run, pieces[position + ahead]))
            yield window

    def _run(self, piece: WindowText) -> Window:
        tokens = self._token_vectors(piece.encoding.ids)
        offsets = np.array(piece.encoding.offsets)
        return Window(piece.source, piece.span, unit(tokens.sum(axis=0)), tokens[1:-1], offsets[1:-1])


def default_embedder() -> OnnxEmbedder:
    """Load all-MiniLM-L6-v2."""
    tokenizer, graph = (
        model_file(EMBEDDER, name, EMBEDDER_SHA256) for name in ("tokenizer.json", "onnx/model_quantized.onnx")
    )
    session = open_session(graph)

    def encode(pieces: Sequence[int]) -> Vectors:
        ids = np.array([pieces], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens: Vectors = session.run(None, inputs)[0][0]
        return tokens

    return OnnxEmbedder(DEFAULT_MODEL, Tokenizer.from_file(str(tokenizer)), encode)


def multilingual_embedder() -> OnnxEmbedder:
    """Load paraphrase-multilingual-MiniLM-L12-v2."""
    base = load_base()
    upper = Layers(quantised(layer_weights(HALF)))
    return OnnxEmbedder(MULTILINGUAL_MODEL, base.tokenizer, lambda ids: upper.run(base.lower_half(ids)))
