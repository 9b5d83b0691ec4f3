"""What the index needs from a database beyond common SQL."""

from collections.abc import Hashable, Sequence
from functools import cache
from importlib import import_module
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Connection

from recalld.domain.index import Keys


class Dialect(Hashable, Protocol):
    """The index operations that each database implements in its own way."""

    def joined(self, column: ColumnElement[Any]) -> ColumnElement[bytes]:
        """Return the aggregate that puts blobs end to end."""

    def bit_string(self, bits: bytes) -> bytes | str:
        """Return packed bits as the driver takes them."""

    def hamming(self, column: ColumnElement[Any], parameter: str) -> ColumnElement[float]:
        """Return SQL for the number of bits in which two bit strings differ."""

    def add_postings(self, conn: Connection, postings: Sequence[tuple[int, int, Keys]]) -> None:
        """Note the terms of each owner and record number."""

    def remove_postings(self, conn: Connection, owner: int, numbers: Sequence[int] | None) -> None:
        """Delete the postings of these records or, with None, of all the owner's."""

    def postings(self, conn: Connection, owner: int, key: int, limit: int) -> NDArray[np.int64]:
        """Return the numbers of the latest records that hold a term."""

    def compact(self, conn: Connection) -> None:
        """Drop what removed records left behind."""


def dialect_of(conn: Connection) -> Dialect:
    return _module(conn.dialect.name)


@cache
def _module(name: str) -> Dialect:
    return import_module(f"recalld.store.index.{name}")
