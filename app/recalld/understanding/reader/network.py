"""Runs the reader's network. `training/reader` makes its files."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.inference.pinned import READER_BASE
from recalld.inference.sessions import open_session
from recalld.inference.unigram import load_unigram
from recalld.understanding.reader import inputs, labels

Logits = NDArray[np.float32]

READER_FILES = FittedFile(
    FITTED_FOLDER / "reader",
    script="python -m training.reader",
    base_model=READER_BASE,
    features=(*(f"{head}: {' '.join(names)}" for head, names in labels.HEADS.items()), " ".join(labels.RELATIONS)),
)


class Network:
    """Each input runs alone: int8 scales are set for a whole batch, so a text's reading would depend on its company."""

    def __init__(self) -> None:
        folder = READER_FILES.verify()
        self.tokenizer = load_unigram(folder / "tokenizer.json")
        self._session = open_session(folder / "network.onnx")

    def tag(self, window: inputs.MessageWindow) -> Logits:
        """Return the logits of each token, laid out as `labels.COLUMNS` says."""
        return self._run("tokens", window.ids)

    def relate(self, earlier: str, later: str) -> dict[str, float]:
        """Return the chance of each of `labels.RELATIONS`."""
        logits = self._run("relations", inputs.pair_ids(self.tokenizer, earlier, later))
        return dict(zip(labels.RELATIONS, softmax(logits).tolist(), strict=True))

    def _run(self, output: str, ids: list[int]) -> Logits:
        logits: Logits = self._session.run([output], {"ids": np.array([ids], np.int64)})[0][0]
        return logits


@cache
def load_reader() -> Network:
    """Return the network, loading it at the first call. Raise `StartupError` if its files are not the code's."""
    return Network()


def softmax(logits: Logits) -> Logits:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances: Logits = powers / powers.sum(axis=-1, keepdims=True)
    return chances


def sigmoid(logits: Logits) -> Logits:
    chances: Logits = (1 + np.tanh(logits / 2)) / 2
    return chances
