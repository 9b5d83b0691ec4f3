"""Fill large stores quickly: straight into the tables, reusing the vectors of a few thousand real turns."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

from tqdm import tqdm

from bench.datasets import locomo, msc
from bench.datasets.common import Chat, Turn
from recalld.domain.index import IndexEntry
from recalld.domain.records import DAY, OwnerName, Record, new_id
from recalld.domain.timeline import Assertion
from recalld.inference.embedding import DEFAULT_MODEL, load_embedder
from recalld.services.core.indexing import prepare
from recalld.services.core.runtime import open_runtime
from recalld.settings import Settings
from recalld.store import assertions, owners, records
from recalld.store.database import Database
from recalld.store.index import writing as index_writing

RECORDS_PER_OTHER_OWNER = 1000
TURNS_PER_SESSION = 20
EVERY_MEMORY = 10
Row = tuple[Record, IndexEntry]


class Filler:
    """The measured chat gets the very same vectors in every store, so that its results can be compared."""

    def __init__(self, data: Path, chat: Chat) -> None:
        self._data, self._chat = data, chat

    def fill(self, settings: Settings, *, own: int = 0, others: int = 0) -> None:
        """Store the chat half way through `own` more records of its owner and `others` of other owners."""
        batches = [(self._chat.id, start) for start in range(0, own, RECORDS_PER_OTHER_OWNER)]
        batches += [(f"other-{start}", start) for start in range(0, others, RECORDS_PER_OTHER_OWNER)]
        middle = len(batches) // 2
        with open_runtime(settings) as runtime:
            self._add_filler(runtime.database, batches[:middle])
            add_rows(runtime.database, self._chat.id, self._measured)
            self._add_filler(runtime.database, batches[middle:])

    def _add_filler(self, database: Database, batches: Sequence[tuple[str, int]]) -> None:
        for owner, start in tqdm(batches, desc="Filling", unit=" thousand", disable=None):
            add_rows(database, owner, list(self._filler(start)))

    def _filler(self, start: int) -> Iterator[Row]:
        """Recent records, of which every tenth is a memory."""
        first, now = start % len(self._pool), time.time()
        for position, (record, entry) in enumerate(
            islice(cycle(self._pool), first, first + RECORDS_PER_OTHER_OWNER), start
        ):
            at = now - 30 * DAY + position
            fields = {"session_id": f"filler-{position // TURNS_PER_SESSION}", "external_id": f"filler-{position}"}
            if position % EVERY_MEMORY == 0:
                fields = {
                    "kind": "memory",
                    "namespace": "profile",
                    "role": None,
                    "session_id": None,
                    "external_id": None,
                }
            yield replace(record, occurred_at=at, last_accessed_at=at, **fields), entry

    @cached_property
    def _measured(self) -> list[Row]:
        return embedded(self._chat.turns)

    @cached_property
    def _pool(self) -> list[Row]:
        chats = [
            chat for half in ("fit", "report") for source in (locomo, msc) for chat in source.load(self._data, half)
        ]
        return embedded([turn for chat in chats if chat.id != self._chat.id for turn in chat.turns])


def embedded(turns: Sequence[Turn]) -> list[Row]:
    events = list(map(_event, turns))
    return list(zip(events, prepare(load_embedder(DEFAULT_MODEL), events), strict=True))


def _event(turn: Turn) -> Record:
    at = turn.occurred_at.timestamp() if turn.occurred_at else time.time()
    fields = {"role": turn.role, "name": turn.name, "session_id": turn.session_id, "external_id": turn.id}
    return Record(kind="event", text=turn.text, occurred_at=at, created_at=at, last_accessed_at=at, **fields)


def add_rows(database: Database, name: str, rows: Sequence[Row]) -> None:
    with database.write() as conn:
        owner = owners.lock_or_create(conn, "default", OwnerName("user", name)).number
        numbered = zip(rows, owners.allocate(conn, owner, len(rows), time.time()), strict=True)
        new = [replace(record, id=new_id(), owner=owner, number=number) for (record, _), number in numbered]
        records.add(conn, "default", new)
        index_writing.add(conn, new, [entry for _, entry in rows])
        if memories := [record for record in new if record.kind == "memory"]:
            assertions.add(
                conn, owner, [Assertion(each.number, each.occurred_at, each.created_at) for each in memories]
            )
