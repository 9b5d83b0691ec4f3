"""The default model, all-MiniLM-L6-v2 in int8, on onnxruntime."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import constants as hub
from tokenizers import Tokenizer

from recalld.errors import StartupError
from recalld.inference.embedding import DEFAULT_MODEL, Embedder, Piece, Window, unit

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_DIMENSIONS = 384
_BATCH_TOKENS = 192
_MOST_PADDING = 3
_MOST_THREADS = 8


class OnnxEmbedder(Embedder):
    """A batch runs on one core. A query runs on its caller's thread, so it never queues behind a long write."""

    def __init__(self) -> None:
        super().__init__(DEFAULT_MODEL, _DIMENSIONS, Tokenizer.from_file(str(_model_file("tokenizer.json"))))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The arena and the memory plans would keep the largest batch's memory for good.
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        onnxruntime.disable_telemetry_events()
        model = _model_file("onnx/model_quantized.onnx")
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._threads = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS), "embedding")

    def _read(self, pieces: list[Piece], query: bool) -> Iterable[Window]:
        batches = list(_batches(pieces))
        run_all = map if query or len(batches) == 1 else self._threads.map
        return chain.from_iterable(run_all(self._run, batches))

    def _run(self, batch: list[Piece]) -> list[Window]:
        ids, mask, types = np.zeros((3, len(batch), len(batch[0].encoding)), np.int64)
        for row, piece in enumerate(batch):
            ids[row, : len(piece.encoding)] = piece.encoding.ids
            mask[row, : len(piece.encoding)] = 1
        (states,) = self._session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": types})
        windows = []
        for piece, padded in zip(batch, states, strict=True):
            tokens = padded[: len(piece.encoding)]
            offsets = np.array(piece.encoding.offsets)[1:-1]
            windows.append(Window(piece.source, piece.span, unit(tokens.sum(axis=0)), tokens[1:-1], offsets))
        return windows


def _batches(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """A batch saves about as much as five tokens cost, so pieces share one only if they need hardly any padding."""
    batch: list[Piece] = []
    for piece in pieces:
        length = len((batch or [piece])[0].encoding)
        if batch and (length - len(piece.encoding) > _MOST_PADDING or length * (len(batch) + 1) > _BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(piece)
    if batch:
        yield batch


def _model_file(name: str) -> Path:
    """Looks in the hub's cache first: importing its client costs time and memory, and it would call the hub."""
    snapshots = Path(hub.HF_HUB_CACHE, "models--" + _REPOSITORY.replace("/", "--"), "snapshots")
    return min(snapshots.glob(f"*/{name}"), default=None) or _download(name)


def _download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(_REPOSITORY, name))
    except Exception as error:  # The hub's client raises its HTTP library's errors, which differ by version.
        raise StartupError(
            f"Cannot download {name} of the embedding model {_REPOSITORY}: {error} "
            f"The first start needs the hub (or HF_ENDPOINT), or a copy of the model in {hub.HF_HUB_CACHE}."
        ) from error
