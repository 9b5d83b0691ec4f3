"""An embedder that keeps what it computed on disk, so that a refit takes minutes."""

import hashlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from recalld.inference.embedding import Embedder, Window, WindowText


class CachedEmbedder(Embedder):
    def __init__(self, inner: Embedder, folder: Path) -> None:
        super().__init__(inner.name, inner.dimensions, inner._tokenizer, inner._window_tokens)
        self._inner = inner
        folder.mkdir(parents=True, exist_ok=True)
        self._cache = sqlite3.connect(folder / f"{Path(inner.name).name}.db", timeout=600)
        self._cache.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF;"
            "CREATE TABLE IF NOT EXISTS windows (key BLOB PRIMARY KEY, vector, scale, offsets, tokens)"
        )

    def _read(self, pieces: list[WindowText], query: bool) -> Iterator[Window]:
        missing = [piece for piece in pieces if not self._row(piece, query)]
        fresh = zip(missing, self._inner._read(missing, query), strict=True)
        rows = [(_key(piece, query), *_packed(window)) for piece, window in fresh]
        with self._cache:
            self._cache.executemany("INSERT OR IGNORE INTO windows VALUES (?, ?, ?, ?, ?)", rows)
        return (self._window(piece, *self._row(piece, query)) for piece in pieces)

    def _row(self, piece: WindowText, query: bool) -> tuple:
        statement = "SELECT vector, scale, offsets, tokens FROM windows WHERE key = ?"
        return self._cache.execute(statement, (_key(piece, query),)).fetchone()

    def _window(self, piece: WindowText, vector: bytes, scale: float, offsets: bytes, tokens: bytes) -> Window:
        spans = np.frombuffer(offsets, np.int32).reshape(-1, 2).astype(np.int64)
        states = np.frombuffer(tokens, np.int8).reshape(len(spans), -1 if len(spans) else self.dimensions)
        return Window(piece.source, piece.span, np.frombuffer(vector, np.float32), states * np.float32(scale), spans)


def _key(piece: WindowText, query: bool) -> bytes:
    return hashlib.sha1(f"{query}{piece.text}".encode()).digest()


def _packed(window: Window) -> tuple[bytes, float, bytes, bytes]:
    scale = float(np.abs(window.tokens).max(initial=1e-6)) / 127
    tokens = np.rint(window.tokens / scale).astype(np.int8)
    return window.vector.tobytes(), scale, window.offsets.astype(np.int32).tobytes(), tokens.tobytes()
