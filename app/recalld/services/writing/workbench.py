"""The index entries of one write, which are made before and between its attempts."""

from collections.abc import Hashable, Iterable

from recalld.inference.embedding import Embedder
from recalld.records import Record, is_searchable
from recalld.services.writing.indexing import Entry, prepare

EMBEDDED = ("text", "keywords", "key", "heading", "name", "role", "occurred_at", "utc_offset")
"""The fields that an entry is made from."""


class Workbench:
    def __init__(self, embedder: Embedder, expected: Iterable[Record]) -> None:
        self._embedder = embedder
        self._entries: dict[Hashable, Entry] = {}
        self.wanted = {_key(record): record for record in expected if is_searchable(record.text)}
        self.make_wanted()

    def entry(self, record: Record) -> Entry | None:
        """One that is not at hand becomes wanted."""
        if (entry := self._entries.get(key := _key(record))) is None:
            self.wanted[key] = record
        return entry

    def make_wanted(self) -> None:
        if self.wanted:
            self._entries.update(zip(self.wanted, prepare(self._embedder, list(self.wanted.values())), strict=True))
            self.wanted = {}


def _key(record: Record) -> Hashable:
    return record.kind, *record.keywords, *(getattr(record, name) for name in EMBEDDED if name != "keywords")
