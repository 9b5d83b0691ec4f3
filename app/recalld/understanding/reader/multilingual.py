"""The multilingual reader's network: the embedder's lower half, and an upper half and heads that we trained."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from recalld.domain.records import Span
from recalld.inference.embedding import Vectors, unit
from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.inference.multilingual import Layers, load_base
from recalld.inference.pinned import MULTILINGUAL
from recalld.understanding.reader import inputs
from recalld.understanding.reader.network import OUTPUTS, Logits, Network, Output, pieces

MARKS = ("second part", "likeness", "in the other part")
"""What the upper half is told of each token."""
# The lower half is not trained, so the special tokens and a line break stand as pieces that it knows.
_STAND_INS = ("<pad>", "<s>", "</s>", "<unk>", "▁Me", "▁Bot", "▁...", "|")
_LINE_BREAK = len(inputs.SPECIAL_TOKENS)
_LAST_SPECIAL_OF_BASE = 3
_LINE = re.compile(r"[^\n]+|\n")
_CACHED_PARTS = 64


class LowerHalf:
    """Reads each of an input's two parts alone, as the base model is used to. Training uses the same code."""

    def __init__(self, cached_parts: int = _CACHED_PARTS) -> None:
        self._base = load_base()
        self._stand_ins: list[Any] = [self._base.tokenizer.token_to_id(each) for each in _STAND_INS]
        self._read: Callable[[tuple[int, ...]], Vectors] = lru_cache(cached_parts)(self._read_part)

    def tokenize(self, text: str) -> Iterator[tuple[int, Span]]:
        """Yield the id and the span of each piece of a text. A special token that somebody types is unknown."""
        for line in _LINE.finditer(text):
            if line[0] == "\n":
                yield _LINE_BREAK, line.span()
            for id, (start, end) in pieces(self._base.tokenizer, line[0]):
                ours = id + len(_STAND_INS) if id > _LAST_SPECIAL_OF_BASE else inputs.UNKNOWN
                yield ours, (line.start() + start, line.start() + end)

    def run(self, ids: Sequence[int]) -> tuple[Vectors, Vectors]:
        """Return each token's vector and its `MARKS`."""
        cut = ids.index(inputs.SEPARATOR) + 1
        first, second = ids[:cut], ids[cut:]
        closed = second if second[-1] == inputs.SEPARATOR else (*second, inputs.SEPARATOR)
        one, other = self._read(tuple(first)), self._read((inputs.START, *closed))[1 : len(second) + 1]
        cosines, same = unit(one) @ unit(other).T, np.equal.outer(first, second)
        marks = [
            np.arange(len(ids)) >= cut,
            *(np.concatenate([each.max(axis=1), each.max(axis=0)]) for each in (2 * cosines - 1, same)),
        ]
        return np.concatenate([one, other]), np.array(marks, np.float32).T

    def _read_part(self, ids: tuple[int, ...]) -> Vectors:
        count = len(_STAND_INS)
        return self._base.lower_half([id - count if id >= count else self._stand_ins[id] for id in ids])


class MultilingualNetwork(Network):
    """paraphrase-multilingual-MiniLM-L12-v2, fine-tuned."""

    files = FittedFile(
        FITTED_FOLDER / "reader_multilingual",
        "python -m training.reader --model multilingual",
        MULTILINGUAL,
        (*OUTPUTS, *MARKS),
    )
    multilingual = True

    def __init__(self) -> None:
        folder = self.files.verify()
        self._lower = LowerHalf()
        with np.load(folder / "layers.npz") as layers, np.load(folder / "heads.npz") as heads:
            self._upper = Layers(dict(layers))
            self._heads = {name: each.astype(np.float32) for name, each in heads.items()}

    def tokenize(self, text: str) -> Iterator[tuple[int, Span]]:
        return self._lower.tokenize(text)

    def run(self, output: Output, ids: list[int]) -> Logits:
        states, marks = self._lower.run(ids)
        states = self._upper.run(states + self._linear("marks", marks))
        if output == "tokens":
            return self._head("token_heads", states)
        one, other = (states[marks[:, 0] == side].mean(axis=0) for side in (0, 1))
        return self._head("relation_head", np.concatenate([one, other, np.abs(one - other), one * other]))

    def _head(self, name: str, states: Vectors) -> Logits:
        return self._linear(f"{name}.2", np.maximum(self._linear(f"{name}.0", states), 0))

    def _linear(self, name: str, states: Vectors) -> Vectors:
        # einsum stays on this thread, where BLAS would wake one for each core.
        result: Vectors = (
            np.einsum("...i,oi->...o", states, self._heads[f"{name}.weight"]) + self._heads[f"{name}.bias"]
        )
        return result
