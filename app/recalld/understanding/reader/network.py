"""What the two readers' networks have in common. `training/reader` makes their files."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from recalld.domain.records import Span
from recalld.inference.manifests import FittedFile
from recalld.understanding.reader import inputs, labels

Logits = NDArray[np.float32]
Output = Literal["tokens", "relations"]

OUTPUTS = (*(f"{head}: {' '.join(names)}" for head, names in labels.HEADS.items()), " ".join(labels.RELATIONS))


class Network(ABC):
    """Each input runs alone: int8 scales are set for a whole batch, so a text's reading would depend on its company."""

    files: ClassVar[FittedFile]
    multilingual: ClassVar[bool]

    @abstractmethod
    def tokenize(self, text: str) -> Iterable[tuple[int, Span]]:
        """Return the id and the span of each piece of a text."""

    def tag(self, window: inputs.MessageWindow) -> Logits:
        """Return the logits of each token, laid out as `labels.COLUMNS` says."""
        return self.run("tokens", window.ids)

    def relate(self, earlier: str, later: str) -> dict[str, float]:
        """Return the chance of each of `labels.RELATIONS`."""
        logits = self.run("relations", inputs.pair_ids(self.tokenize, earlier, later))
        return dict(zip(labels.RELATIONS, softmax(logits).tolist(), strict=True))

    @abstractmethod
    def run(self, output: Output, ids: list[int]) -> Logits:
        """Return one of the outputs for an input."""


def pieces(tokenizer: Tokenizer, text: str) -> Iterable[tuple[int, Span]]:
    """Return the id and the span of each piece of a text, without the tokenizer's own start and end."""
    encoding = tokenizer.encode(text, add_special_tokens=False)
    return zip(encoding.ids, encoding.offsets, strict=True)


def softmax(logits: Logits) -> Logits:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances: Logits = powers / powers.sum(axis=-1, keepdims=True)
    return chances


def sigmoid(logits: Logits) -> Logits:
    chances: Logits = (1 + np.tanh(logits / 2)) / 2
    return chances
