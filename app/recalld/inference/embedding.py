"""Texts as vectors. A long text is read in windows, so that none of it is lost."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from recalld.domain.records import Span
from recalld.errors import Stopping
from recalld.text.sentences import sentence_spans, trimmed

DEFAULT_MODEL = "all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "multilingual"
BUILT_IN_MODELS = (DEFAULT_MODEL, MULTILINGUAL_MODEL)
"""These run on onnxruntime, and have a reader and other weights that were fitted for them."""
WINDOW_TOKENS = 126
_LARGEST_ENGLISH_VOCABULARY = 60_000  # BERT has 30,522 tokens and RoBERTa 50,265; multilingual BERT has 119,547
_GROUP_CHARACTERS = 32_000
_LONG_CHARACTERS = 4000

Vectors = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class WindowText:
    """A window that is yet to be embedded."""

    source: int
    span: Span
    text: str
    encoding: Encoding


@dataclass(frozen=True, slots=True)
class Window:
    source: int
    """The index of its text."""
    span: Span
    vector: Vectors
    tokens: Vectors
    """One vector for each token, in its context."""
    offsets: NDArray[np.int64]
    """The start and end of each token, counted from the start of the window."""


class Embedder(ABC):
    """Turns texts into vectors. Safe to share between threads."""

    def __init__(self, name: str, dimensions: int, tokenizer: Tokenizer, window_tokens: int = WINDOW_TOKENS) -> None:
        self.name = name
        self.dimensions = dimensions
        self.multilingual = tokenizer.get_vocab_size(with_added_tokens=False) > _LARGEST_ENGLISH_VOCABULARY
        self._window_tokens = window_tokens
        self._tokenizer = tokenizer
        self._stopped = False
        tokenizer.no_padding()
        tokenizer.no_truncation()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one unit row for each text: the mean of its windows."""
        sums = np.zeros((len(texts), self.dimensions), np.float32)
        for window in self.windows(texts):
            sums[window.source] += window.vector * max(len(window.tokens), 1)
        return unit(sums)

    def windows(self, texts: Sequence[str], *, query: bool = False) -> Iterator[Window]:
        """Yield at least one window for each text, in any order. Token vectors are large, so do not keep them."""
        for group in self._groups(texts):
            for window in self._read(sorted(group, key=lambda piece: -len(piece.encoding)), query):
                if self._stopped:
                    raise Stopping
                yield window

    def stop(self) -> None:
        """Make every call, running or later, fail at its next window."""
        self._stopped = True

    @abstractmethod
    def _read(self, pieces: list[WindowText], query: bool) -> Iterable[Window]:
        """Embed pieces that are sorted longest first."""

    def _groups(self, texts: Sequence[str]) -> Iterator[list[WindowText]]:
        group: list[WindowText] = []
        size = 0
        for source, text in enumerate(texts):
            for piece in self._pieces(source, text):
                group.append(piece)
                size += len(piece.text)
                if size >= _GROUP_CHARACTERS:
                    yield group
                    group, size = [], 0
        if group:
            yield group

    def _pieces(self, source: int, text: str) -> Iterator[WindowText]:
        start, end = trimmed(text, (0, len(text)))
        whole = self._encode(text[start:end])
        if len(whole) <= self._window_tokens + 2:
            yield WindowText(source, (start, end), text[start:end], whole)
            return
        token_starts = [start + first for first, last in whole.offsets if last > first]
        for span in pairwise([start, *_cuts(text, token_starts, self._window_tokens), end]):
            first, last = trimmed(text, span)
            yield WindowText(source, (first, last), text[first:last], self._tokenizer.encode(text[first:last]))

    def _encode(self, text: str) -> Encoding:
        # Only `encode_batch` releases the interpreter. `encode` would stop all threads for 1 ms per 1,000 characters.
        return self._tokenizer.encode_batch([text])[0] if len(text) > _LONG_CHARACTERS else self._tokenizer.encode(text)


def load_embedder(model: str) -> Embedder:
    """Load a model: a built-in one on onnxruntime, any other hub name or folder on sentence-transformers."""
    if model in BUILT_IN_MODELS:
        from recalld.inference.embedding_onnx import default_embedder, multilingual_embedder

        return default_embedder() if model == DEFAULT_MODEL else multilingual_embedder()
    from recalld.inference.embedding_transformers import TransformersEmbedder

    return TransformersEmbedder(model)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Vectors = vectors / np.maximum(lengths, 1e-9)
    return scaled


def _cuts(text: str, token_starts: list[int], limit: int) -> Iterator[int]:
    """Offsets that cut a text into even windows of at most `limit` tokens: between sentences, else between words."""
    sentence_starts = {bisect_left(token_starts, start) for start, _ in sentence_spans(text)}

    def merit(token: int, even: int) -> tuple[bool, bool, int]:
        return token in sentence_starts, text[token_starts[token] - 1].isspace(), -abs(token - even)

    done = 0
    while (left := len(token_starts) - done) > limit:
        even = done + left // ceil(left / limit)
        choices = range(done + limit // 3, min(done + limit, len(token_starts) - limit // 6) + 1)
        done = max((merit(token, even), token) for token in choices)[1]
        yield token_starts[done]
