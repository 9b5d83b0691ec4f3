"""Builds the index again with the configured model.

From the first step to the last, the database names no model that exists. So the service refuses to start in between,
and vectors of two models are never compared.
"""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from recalld.domain.records import Owner, is_searchable
from recalld.errors import Conflict
from recalld.inference.embedding import Embedder, load_embedder
from recalld.services.core import indexing
from recalld.services.core.access import every_owner
from recalld.services.core.runtime import MODEL_STATE, existing_database
from recalld.services.events.service import queue_reading
from recalld.settings import Settings
from recalld.store import checks, lessons, records, state, transfer
from recalld.store.database import Connection, Database
from recalld.store.index import writing
from recalld.store.migrate import migrate
from recalld.understanding import reading_for

_POSITION = "reindex_position"
_BATCH = 128


class Position(NamedTuple):
    """The last record that is done."""

    owner: int = 0
    number: int = 0
    done: int = 0


def reindex(settings: Settings, *, capture: bool = False) -> Iterator[tuple[int, int]]:
    """Rebuild the index, yielding how many records are done and the total.

    It resumes an unfinished move to the same model. Memories are read again, as each built-in model has its own reader.
    With `capture`, the users' messages that gave no memory are queued to be read too.
    """
    with (
        existing_database(settings) as database,
        database.in_use(alone=True) as unused,
        reading_for(settings.embedding_model),
    ):
        if not unused:
            raise Conflict("The service is running on this database. Stop it, reindex, and start it again.")
        migrate(database)
        embedder = load_embedder(settings.embedding_model)
        with database.write() as conn:
            position, total = _begin(conn, embedder), checks.count_records(conn)
        yield position.done, total
        for owner in every_owner(database, after=position.owner - 1):
            if owner.number != position.owner:
                position = _start_owner(database, embedder, owner, position)
            while following := _index_batch(database, embedder, owner, position, capture):
                position = following
                yield position.done, total
        with database.write() as conn:
            writing.compact(conn)
            state.put(conn, MODEL_STATE, embedder.name)


def _begin(conn: Connection, embedder: Embedder) -> Position:
    unfinished = f"an unfinished move to {embedder.name}"
    if state.get(conn, MODEL_STATE) != unfinished:
        state.put(conn, MODEL_STATE, unfinished)
        _save_position(conn, Position())
    return Position(*json.loads(state.get(conn, _POSITION) or "[]"))


def _start_owner(database: Database, embedder: Embedder, owner: Owner, position: Position) -> Position:
    _embed_lessons(database, embedder, owner)
    with database.write() as conn:
        writing.drop_owner(conn, owner.number)
        return _save_position(conn, Position(owner.number, 0, position.done))


def _index_batch(
    database: Database, embedder: Embedder, owner: Owner, position: Position, capture: bool
) -> Position | None:
    with database.read() as conn:
        if not (batch := transfer.records_after(conn, owner.number, position.number, _BATCH)):
            return None
    searchable = [record for record in batch if is_searchable(record.text)]
    entries = indexing.prepare(embedder, searchable, owner.narrative) if searchable else []
    with database.write() as conn:
        writing.add(conn, searchable, entries)
        pairs = zip(searchable, entries, strict=True)
        # The graph is not read again, which would drop a person's splits and what an LLM added.
        if changed := [replace(each, claims=entry.claims) for each, entry in pairs if each.claims != entry.claims]:
            records.save(conn, changed, ["claims"])
        if capture:
            said = (each for each in searchable if each.role == "user" and each.superseded_at is None)
            queue_reading(conn, owner.number, [each.number for each in said if not each.captured], True, time.time())
        return _save_position(conn, Position(owner.number, batch[-1].number, position.done + len(batch)))


def _embed_lessons(database: Database, embedder: Embedder, owner: Owner) -> None:
    after = None
    while True:
        with database.read() as conn:
            if not (page := lessons.page(conn, owner.number, after, _BATCH)):
                return
        vectors = embedder.embed([lesson.question for lesson in page])
        with database.write() as conn:
            for lesson, vector in zip(page, vectors, strict=True):
                lessons.put(conn, owner.number, lesson, vector)
        after = page[-1]


def _save_position(conn: Connection, position: Position) -> Position:
    state.put(conn, _POSITION, json.dumps(position))
    return position
