"""Runs paraphrase-multilingual-MiniLM-L12-v2 on onnxruntime, from the hub's safetensors.

The package has a graph of six layers without weights. The model's lower half fills it once, and is shared. The embedder
fills it again with the upper half, and the multilingual reader with its own.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recalld.inference.downloads import model_file
from recalld.inference.embedding import Vectors
from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.inference.pinned import MULTILINGUAL, MULTILINGUAL_SHA256
from recalld.inference.sessions import open_session
from recalld.inference.unigram import load_unigram

Weights = dict[str, NDArray[Any]]

WIDTH, HEADS, INNER, HALF, EPSILON = 384, 12, 1536, 6, 1e-12
_PARTS = {
    "attention": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "mix": ("attention.output.dense",),
    "mix_norm": ("attention.output.LayerNorm",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
    "down_norm": ("output.LayerNorm",),
}
LAYERS_FILE = FittedFile(FITTED_FOLDER / "layers.onnx", "python -m training.reader.layers", MULTILINGUAL, (*_PARTS,))
# Seven bits, because full ones overflow on processors without VNNI.
_LARGEST_WEIGHT = 63


class Layers:
    """Six layers in int8. Safe to share between threads."""

    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        self._session = open_session(LAYERS_FILE.verify(), weights)

    def run(self, states: Vectors) -> Vectors:
        """Return what the layers make of one text's token vectors."""
        result: Vectors = self._session.run(None, {"states": states[None]})[0][0]
        return result


class BaseModel:
    """What the embedder and the reader share."""

    def __init__(self) -> None:
        self.tokenizer = load_unigram(_file("tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._file = _TensorFile(_file("model.safetensors"))
        names = ("position_embeddings.weight", "token_type_embeddings.weight", "LayerNorm.weight", "LayerNorm.bias")
        positions, types, self._scale, self._shift = (self._file.tensor(f"embeddings.{name}") for name in names)
        self._positions = positions + types[0]
        self._lower = Layers(quantised(layer_weights(0)))

    def lower_half(self, ids: Sequence[int]) -> Vectors:
        """Return each token's vector after the first six layers."""
        states = self._file.rows("embeddings.word_embeddings.weight", ids) + self._positions[: len(ids)]
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt((states * states).mean(axis=1, keepdims=True) + EPSILON)
        return self._lower.run(states * self._scale + self._shift)


@cache
def load_base() -> BaseModel:
    """Return the model, downloading and loading it at the first call."""
    return BaseModel()


def layer_weights(first: int) -> Weights:
    """Return the weights of six of the model's layers as floats, under names such as `0.mix.bias`."""
    file = _TensorFile(_file("model.safetensors"))
    return {
        f"{layer}.{part}.{kind}": np.concatenate(
            [file.tensor(f"encoder.layer.{first + layer}.{name}.{kind}") for name in names]
        )
        for layer in range(HALF)
        for part, names in _PARTS.items()
        for kind in ("weight", "bias")
    }


def quantised(weights: Weights) -> Weights:
    """Return the weights as `Layers` takes them: each matrix transposed and in int8, with a scale for each column."""
    found = dict(weights)
    for name, matrix in weights.items():
        if matrix.ndim == 2:
            scales = np.abs(matrix).max(axis=1) / np.float32(_LARGEST_WEIGHT)
            found |= {name: np.rint(matrix.T / scales).astype(np.int8, order="C"), f"{name}.scale": scales}
    return found


def _file(name: str) -> Path:
    return model_file(MULTILINGUAL, name, MULTILINGUAL_SHA256)


class _TensorFile:
    """Reads float32 from a safetensors file.

    The safetensors library maps the file or reads a tensor whole. Either way the word table would take up 384 MB.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self._header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()

    def tensor(self, name: str) -> Vectors:
        shape = self._header[name]["shape"]
        return np.fromfile(self._path, "<f4", math.prod(shape), offset=self._offset(name)).reshape(shape)

    def rows(self, name: str, numbers: Sequence[int]) -> Vectors:
        found, start = np.empty((len(numbers), self._header[name]["shape"][1]), "<f4"), self._offset(name)
        with self._path.open("rb", buffering=0) as file:
            for row, number in zip(found, numbers, strict=True):
                file.seek(start + number * row.nbytes)
                file.readinto(row)
        return found

    def _offset(self, name: str) -> int:
        return int(self._start + self._header[name]["data_offsets"][0])
