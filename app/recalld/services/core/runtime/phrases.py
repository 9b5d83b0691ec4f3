"""Vectors of the few fixed phrases that the second hop searches with, such as "I work at"."""

from collections.abc import Collection

from recalld.inference.embedding import Embedder, Vectors


class Phrases:
    """A cache of the vectors of fixed phrases."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._kept: dict[str, Vectors] = {}

    def embed(self, phrases: Collection[str]) -> dict[str, Vectors]:
        if wanted := [phrase for phrase in phrases if phrase not in self._kept]:
            self._kept.update(zip(wanted, self._embedder.embed(wanted), strict=True))
        return {phrase: self._kept[phrase] for phrase in phrases}
