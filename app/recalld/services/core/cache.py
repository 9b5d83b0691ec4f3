"""The slow results that one write needs, which are computed before and between its attempts."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, TypeVar

from recalld.domain.records import Record, is_searchable
from recalld.inference.embedding import Embedder
from recalld.services.core.indexing import IndexEntry, prepare

T = TypeVar("T")

EMBEDDED = frozenset({"text", "keywords", "key", "heading", "name", "author", "role", "occurred_at", "utc_offset"})
"""The fields that an index entry is made from."""


class NotReady(Exception):
    """The attempt lacks something that must be done outside the write lock."""


class WriteCache:
    """Under the write lock it only looks results up, and queues those that are missing for `fill`."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._entries: dict[Hashable, IndexEntry] = {}
        self._results: dict[Hashable, Any] = {}
        self._queued_entries: dict[Hashable, Record] = {}
        self._queued_results: dict[Hashable, Callable[[], Any]] = {}
        self._filling = False

    def entries(self, records: Iterable[Record]) -> list[IndexEntry | None]:
        """Return each record's index entry, or None where it has been queued."""
        keyed = [(_key(record), record) for record in records]
        self._queued_entries |= {key: record for key, record in keyed if key not in self._entries}
        if self._filling:
            self._embed_queued()
        return [self._entries.get(key) for key, _ in keyed]

    def expect(self, records: Iterable[Record]) -> None:
        """Queue the entries of records that the write will add or change."""
        self.entries(record for record in records if is_searchable(record.text))

    def put(self, record: Record, entry: IndexEntry) -> None:
        """Keep an entry that was made elsewhere."""
        self._entries[_key(record)] = entry

    def drop_entries(self, records: Iterable[Record]) -> None:
        for record in records:
            self._entries.pop(_key(record), None)

    def result(self, key: Hashable, compute: Callable[[], T]) -> T | None:
        """Return what `compute` gave for this key, or None if it has been queued."""
        if key not in self._results:
            if not self._filling:
                self._queued_results[key] = compute
                return None
            self._results[key] = compute()
        found: T = self._results[key]
        return found

    def call(self, function: Callable[..., T], *arguments: Hashable) -> T | None:
        """Return what the function gives for these arguments, or None if the call has been queued."""
        return self.result((function, *arguments), partial(function, *arguments))

    def discard(self, key: Hashable) -> None:
        del self._results[key]

    def require_all(self) -> None:
        """Give up the attempt if anything has been queued."""
        if self._queued_entries or self._queued_results:
            raise NotReady

    def fill(self) -> None:
        """Compute what is queued. Never call it inside a transaction."""
        queued, self._queued_results, self._filling = self._queued_results, {}, True
        try:
            self._embed_queued()
            for key, compute in queued.items():
                self.result(key, compute)
        finally:
            self._filling = False

    def _embed_queued(self) -> None:
        if queued := self._queued_entries:
            self._entries.update(zip(queued, prepare(self._embedder, list(queued.values())), strict=True))
            self._queued_entries = {}


def _key(record: Record) -> Hashable:
    return record.kind, *record.keywords, *(getattr(record, name) for name in EMBEDDED if name != "keywords")
