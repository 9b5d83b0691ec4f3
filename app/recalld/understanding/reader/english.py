"""The English reader's network, which ships whole."""

from collections.abc import Iterable

import numpy as np

from recalld.domain.records import Span
from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.inference.pinned import READER_BASE
from recalld.inference.sessions import open_session
from recalld.inference.unigram import load_unigram
from recalld.understanding.reader.network import OUTPUTS, Logits, Network, Output, pieces


class EnglishNetwork(Network):
    """DeBERTa-v3-xsmall, fine-tuned."""

    files = FittedFile(FITTED_FOLDER / "reader", "python -m training.reader", READER_BASE, OUTPUTS)
    multilingual = False

    def __init__(self) -> None:
        folder = self.files.verify()
        self._tokenizer = load_unigram(folder / "tokenizer.json")
        self._session = open_session(folder / "network.onnx")

    def tokenize(self, text: str) -> Iterable[tuple[int, Span]]:
        return pieces(self._tokenizer, text)

    def run(self, output: Output, ids: list[int]) -> Logits:
        logits: Logits = self._session.run([output], {"ids": np.array([ids], np.int64)})[0][0]
        return logits
