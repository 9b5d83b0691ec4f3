"""The default model, all-MiniLM-L6-v2 in int8, on onnxruntime."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from huggingface_hub import constants as hub
from tokenizers import Tokenizer

from recalld.errors import StartupError
from recalld.inference.embedding import DEFAULT_MODEL, Embedder, Window, WindowText, unit
from recalld.inference.manifests import sha256
from recalld.inference.pinned import EMBEDDER, EMBEDDER_SHA256
from recalld.inference.sessions import open_session

_DIMENSIONS = 384
_MOST_THREADS = 8
_FEW_WINDOWS = 16


class OnnxEmbedder(Embedder):
    """Embeds with the default model.

    Each window runs alone, on one core: a batch would save little, and in int8 it would change the vectors.
    A write's windows are spread over the cores. A query or a small write never queues behind them.
    """

    def __init__(self) -> None:
        super().__init__(DEFAULT_MODEL, _DIMENSIONS, Tokenizer.from_file(str(_model_file("tokenizer.json"))))
        self._session = open_session(_model_file("onnx/model_quantized.onnx"))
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
        ids = np.array([piece.encoding.ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, inputs)[0][0]
        offsets = np.array(piece.encoding.offsets)
        return Window(piece.source, piece.span, unit(tokens.sum(axis=0)), tokens[1:-1], offsets[1:-1])


def _model_file(name: str) -> Path:
    """Return a file of the pinned revision, or the same bytes from another cached revision, or else download it."""
    # The cache is read directly: importing the hub's client costs time and memory, and it would call the hub.
    snapshots = Path(hub.HF_HUB_CACHE, "models--" + EMBEDDER.repository.replace("/", "--"), "snapshots")
    if (pinned := snapshots / EMBEDDER.revision / name).is_file():
        return pinned
    copies = (path for path in snapshots.glob(f"*/{name}") if path.is_file() and sha256(path) == EMBEDDER_SHA256[name])
    return next(copies, None) or _download(name)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(EMBEDDER.repository, name, revision=EMBEDDER.revision))
    except Exception as error:  # The hub's client raises its HTTP library's errors, which differ by version.
        raise StartupError(
            f"Cannot download {name} of the embedding model {EMBEDDER}: {error} "
            f"The first start needs the hub (or HF_ENDPOINT), or a copy of the model in {hub.HF_HUB_CACHE}."
        ) from error
