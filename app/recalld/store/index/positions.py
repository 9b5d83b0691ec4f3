"""Where a record stands in its chat or document, however the writes of several interleave."""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection, bindparam, select

from recalld.domain.index import POSITION_BITS, IndexEntry
from recalld.domain.records import Record
from recalld.store.tables.index import index_parts

_PARTS = index_parts.c
# Set by hand: novelty is measured against the last few turns only.
_MOST_PARTS_COMPARED = 12
_BEFORE = (
    select(_PARTS.place, _PARTS.terms)
    .where(_PARTS.owner == bindparam("owner"), _PARTS.place.between(bindparam("first"), bindparam("last")))
    .where(_PARTS.number + 0 < bindparam("number"))  # The sum keeps the planner on the index of positions.
    .order_by(_PARTS.place.desc(), _PARTS.number.desc(), _PARTS.part.desc())
    .limit(_MOST_PARTS_COMPARED)
)


@dataclass(frozen=True, slots=True)
class Placing:
    """A record's index position, and how new its terms are there."""

    place: int
    novelty: int


@dataclass(slots=True)
class _Thread:
    last_position: int
    last_terms: deque[list[int]] = field(default_factory=lambda: deque(maxlen=_MOST_PARTS_COMPARED))

    def append(self, entry: IndexEntry) -> Placing:
        terms = set(entry.terms.tolist())
        novelty = 255 * len(terms.difference(*self.last_terms)) // (len(terms) + 3)
        self.last_terms.extend(part.terms.tolist() for part in entry.parts)
        self.last_position += 1
        return Placing(self.last_position, novelty)


def placings(conn: Connection, records: Sequence[Record], entries: Sequence[IndexEntry]) -> Iterator[Placing]:
    """Yield the position and novelty of each new record in its chat or document."""
    threads: dict[int, _Thread] = {}
    for record, entry in zip(records, entries, strict=True):
        first = _first_position(record)
        if first not in threads:
            threads[first] = _Thread(first - 1) if record.kind == "memory" else _thread_before(conn, record, first)
        yield threads[first].append(entry)


def _thread_before(conn: Connection, record: Record, first: int) -> _Thread:
    bounds = {"first": first, "last": first + (1 << POSITION_BITS) - 1}
    rows = conn.execute(_BEFORE, bounds | {"owner": record.owner, "number": record.number}).all()
    thread = _Thread(rows[0].place if rows else first - 1)
    thread.last_terms.extend(np.frombuffer(row.terms, "<u4").tolist() for row in reversed(rows))
    return thread


def _first_position(record: Record) -> int:
    """Return the first index position of the record's chat or document. A memory is a thread of its own."""
    thread = {"event": record.session_id, "passage": record.document, "memory": record.number}[record.kind]
    identity = (record.owner, record.kind, thread, *filter(None, [record.scope]))
    digest = hashlib.blake2b(repr(identity).encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> (POSITION_BITS + 2) << POSITION_BITS
