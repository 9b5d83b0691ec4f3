"""Checks the database, the index and the model. It changes nothing, and may run beside the service."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from recalld.errors import RecalldError
from recalld.inference.embedding import load_embedder
from recalld.services.core import scrubbing
from recalld.services.core.runtime import existing_database
from recalld.services.core.runtime import MODEL_STATE
from recalld.settings import Settings
from recalld.store import checks, jobs, state
from recalld.store.database import Connection, Database
from recalld.store.migrate import known_formats, stored_format

_RESTORE = "Run `recalld restore`."
_REINDEX = "Run `recalld reindex`."


class Finding(NamedTuple):
    check: str
    outcome: Literal["ok", "note", "fault"]
    detail: str


def examine(settings: Settings) -> Iterator[Finding]:
    try:
        with existing_database(settings) as database:
            yield (found := _format(database))
            if found.outcome == "ok":
                yield from _contents(settings, database)
    except RecalldError as error:
        yield Finding("database", "fault", str(error))


def _format(database: Database) -> Finding:
    stored, known = stored_format(database), known_formats()
    if stored == known[-1]:
        return Finding("format", "ok", stored)
    if stored is None or stored in known:
        return Finding("format", "fault", "The database is not in this release's format. `recalld serve` migrates it.")
    return Finding("format", "fault", f"Format {stored} is from a newer recalld. Upgrade recalld.")


def _contents(settings: Settings, database: Database) -> Iterator[Finding]:
    """Each check has its own short view, so that a scrub never waits for them all."""
    for check in (_integrity, _records, _index, _work):
        with database.read() as conn:
            found = check(conn)
        yield found
    with database.read() as conn:
        stored, sizes = state.get(conn, MODEL_STATE), checks.vector_sizes(conn)
    yield _model(settings.embedding_model, stored, sizes)


def _integrity(conn: Connection) -> Finding:
    if faults := checks.damage(conn):
        return Finding("integrity", "fault", f"{'; '.join(faults)}. {_RESTORE}")
    return Finding("integrity", "ok", "no damage")


def _records(conn: Connection) -> Finding:
    faults = {
        "memories that nothing asserts": checks.unasserted_memories(conn),
        "documents with missing or extra passages": checks.incomplete_documents(conn),
    }
    return _counted("records", faults, _RESTORE, f"{checks.count_records(conn)} records")


def _index(conn: Connection) -> Finding:
    faults = {
        "records that no search finds": checks.unindexed(conn),
        "records indexed with another validity": checks.indexed_with_another_end(conn),
    }
    return _counted("index", faults, _REINDEX, "covers every record")


def _counted(check: str, faults: dict[str, int], fix: str, otherwise: str) -> Finding:
    found = [f"{what}: {count}." for what, count in faults.items() if count]
    return Finding(check, "fault", " ".join([*found, fix])) if found else Finding(check, "ok", otherwise)


def _work(conn: Connection) -> Finding:
    backlog = jobs.backlog(conn)
    detail = f"{backlog.pending} pending, {backlog.failed} failed" + ", a scrub is due" * scrubbing.is_due(conn)
    return Finding("jobs", "note" if backlog.failed else "ok", detail)


def _model(configured: str, stored: str | None, sizes: set[int]) -> Finding:
    try:
        embedder = load_embedder(configured)
    except RecalldError as error:
        return Finding("model", "fault", str(error))
    if stored not in (None, embedder.name):
        return Finding("model", "fault", f"The database holds vectors of {stored}, not of {embedder.name}. {_REINDEX}")
    if sizes - {len(embedder.embed(["A test."])[0])}:
        return Finding("model", "fault", f"Stored vectors have another size than the model's. {_REINDEX}")
    return Finding("model", "ok", f"{embedder.name}, {embedder.dimensions} dimensions")
