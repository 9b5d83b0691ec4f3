"""Vectors of the short phrases that comparing statements asks about, such as "home" and "address"."""

from collections.abc import Iterable

from recalld.inference.embedding import Embedder, Vectors

_MOST_KEPT = 2048


class Phrases:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._kept: dict[str, Vectors] = {}

    def known(self, phrase: str) -> Vectors | None:
        return self._kept.get(phrase)

    def embed(self, phrases: Iterable[str]) -> dict[str, Vectors]:
        wanted = list(phrases)
        vectors = dict(zip(wanted, self._embedder.embed(wanted), strict=True)) if wanted else {}
        if len(self._kept) + len(vectors) > _MOST_KEPT:
            self._kept = {}
        self._kept.update(vectors)
        return vectors

    def similarity(self, first: str, second: str) -> float:
        """For use outside a write transaction."""
        vectors = {phrase: vector for phrase in (first, second) if (vector := self.known(phrase)) is not None}
        vectors |= self.embed({first, second} - vectors.keys())
        return float(vectors[first] @ vectors[second])
