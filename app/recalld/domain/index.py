"""What the index keeps of a record, and the pool that a search reads back.

These layouts are stored: changing one needs a migration that indexes every record again.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recalld.domain.claims import Claim
from recalld.domain.records import Span

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Keys = NDArray[np.uint32]

FLAGS = ("memory", "passage", "assistant", "machine", "question", "first_person", "second_person", "timed", "numeric")
POSITION_BITS = 24
HEADER = np.dtype(
    [
        ("place", "<i8"),  # Its chat or document, then its position there: neighbours differ by one.
        ("occurred_at", "<f8"),
        ("number", "<u4"),
        ("part", "<i4"),
        ("span", "<u4", 2),
        ("mentioned", "<f4", 2),  # The period that its text speaks of, or NaN.
        ("speaker", "<u4"),
        ("scale", "<f4"),  # Makes a unit vector of its int8 vector.
        ("terms", "<u2"),
        ("novelty", "u1"),  # The share of its terms, of 255, that the turns just before it did not use.
        ("flags", "u1", 13),
    ]
)
KEYWORDS_PART = -1


@dataclass(frozen=True, slots=True)
class Part:
    """A window of a record's text, or its keywords."""

    index: int
    span: Span
    vector: Floats
    terms: Keys
    words: bytes
    """For each term, the signs of its vector in context."""


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """The vectors, terms and flags under which one record is indexed."""

    vector: Floats
    parts: list[Part]
    speaker: int
    flags: tuple[int, ...]
    mentioned: tuple[float, float] | None
    claims: tuple[Claim, ...] | None = None
    """A memory's reading, which is stored in its own row."""

    @property
    def terms(self) -> Keys:
        return np.concatenate([part.terms for part in self.parts])


@dataclass(frozen=True, slots=True)
class Pool:
    """The parts among which a search chooses. Those of one record are next to each other."""

    owners: NDArray[np.int64]
    headers: NDArray[np.void]
    vectors: NDArray[np.int8]
    terms: Keys
    """The terms of all parts, end to end."""

    def __len__(self) -> int:
        return len(self.headers)

    def cosines(self, vectors: Floats) -> Floats:
        """Return each part's cosine with one vector, or a row of cosines for each of several."""
        cosines: Floats = (self.vectors.astype(np.float32) @ vectors.T).T * self.headers["scale"]
        return cosines

    @staticmethod
    def join(pools: list["Pool"]) -> "Pool":
        if len(pools) == 1:
            return pools[0]
        return Pool(*(np.concatenate([getattr(pool, field) for pool in pools]) for field in Pool.__slots__))


def term_keys(terms: Iterable[str]) -> Keys:
    """Return the 32-bit hash of each term."""
    return np.array([zlib.crc32(term.encode()) for term in terms], "<u4")


def signs(vectors: Floats) -> NDArray[np.uint8]:
    """Return the sign bits of the vectors, packed into bytes."""
    return np.packbits(vectors > 0, axis=-1)


def packed_signs(vectors: Floats) -> NDArray[np.uint64]:
    """Return the signs as 64-bit numbers, the last filled up with zeros."""
    bits = signs(vectors)
    if spare := -bits.shape[-1] % 8:
        bits = np.concatenate([bits, np.zeros((*bits.shape[:-1], spare), np.uint8)], axis=-1)
    return bits.view("<u8")


_UNSEEN_RECORDS = 10


@dataclass(frozen=True, slots=True)
class Statistics:
    """How many records the owners have, and how many of them hold each term of the question."""

    records: float
    frequencies: Floats

    def __add__(self, other: "Statistics") -> "Statistics":
        return Statistics(self.records + other.records, self.frequencies + other.frequencies)

    @property
    def rarity(self) -> Floats:
        """Each term's inverse document frequency."""
        return np.log((self.records + _UNSEEN_RECORDS) / (self.frequencies + 0.5))
