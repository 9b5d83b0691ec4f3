"""Checks the database, the index and the model. It changes nothing, and may run beside the service."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from recalld.errors import RecalldError
from recalld.inference.embedding import load_embedder
from recalld.services.core import scrubbing
from recalld.services.core.runtime import MODEL_STATE, existing_database
from recalld.settings import Settings
from recalld.store import checks, jobs, state
from recalld.store.database import Connection, Database
from recalld.store.migrate import known_formats, stored_format

_RESTORE = "Run `recalld restore`."
_REINDEX = "Run `recalld reindex`."


class CheckResult(NamedTuple):
    """The outcome of one check."""

    check: str
    outcome: Literal["ok", "note", "fault"]
    detail: str


def examine(settings: Settings) -> Iterator[CheckResult]:
    """Run the checks and yield their results."""
    try:
        with existing_database(settings) as database:
            yield (found := _format(database))
            if found.outcome == "ok":
                yield from _contents(settings, database)
    except RecalldError as error:
        yield CheckResult("database", "fault", str(error))


def _format(database: Database) -> CheckResult:
    stored, known = stored_format(database), known_formats()
    if stored == known[-1]:
        return CheckResult("format", "ok", stored)
    if stored is None or stored in known:
        return CheckResult(
            "format", "fault", "The database is not in this release's format. `recalld serve` migrates it."
        )
    return CheckResult("format", "fault", f"Format {stored} is from a newer recalld. Upgrade recalld.")


def _contents(settings: Settings, database: Database) -> Iterator[CheckResult]:
    """Check the stored data and the model.

    Each check has its own short view, so that a scrub never waits for them all.
    """
    for check in (_integrity, _records, _index, _work):
        with database.read() as conn:
            found = check(conn)
        yield found
    with database.read() as conn:
        stored, sizes = state.get(conn, MODEL_STATE), checks.vector_sizes(conn)
    yield _model(settings.embedding_model, stored, sizes)


def _integrity(conn: Connection) -> CheckResult:
    if faults := checks.damage(conn):
        return CheckResult("integrity", "fault", f"{'; '.join(faults)}. {_RESTORE}")
    return CheckResult("integrity", "ok", "no damage")


def _records(conn: Connection) -> CheckResult:
    faults = {
        "memories that nothing asserts": checks.unasserted_memories(conn),
        "documents with missing or extra passages": checks.incomplete_documents(conn),
    }
    return _counted("records", faults, _RESTORE, f"{checks.count_records(conn)} records")


def _index(conn: Connection) -> CheckResult:
    faults = {
        "records that no search finds": checks.unindexed(conn),
        "records indexed with another validity": checks.indexed_with_another_end(conn),
    }
    return _counted("index", faults, _REINDEX, "covers every record")


def _counted(check: str, faults: dict[str, int], fix: str, otherwise: str) -> CheckResult:
    found = [f"{what}: {count}." for what, count in faults.items() if count]
    return CheckResult(check, "fault", " ".join([*found, fix])) if found else CheckResult(check, "ok", otherwise)


def _work(conn: Connection) -> CheckResult:
    backlog = jobs.backlog(conn)
    detail = f"{backlog.pending} pending, {backlog.failed} failed" + ", a scrub is due" * scrubbing.is_due(conn)
    return CheckResult("jobs", "note" if backlog.failed else "ok", detail)


def _model(configured: str, stored: str | None, sizes: set[int]) -> CheckResult:
    try:
        embedder = load_embedder(configured)
    except RecalldError as error:
        return CheckResult("model", "fault", str(error))
    if stored not in (None, embedder.name):
        return CheckResult(
            "model", "fault", f"The database holds vectors of {stored}, not of {embedder.name}. {_REINDEX}"
        )
    if sizes - {len(embedder.embed(["A test."])[0])}:
        return CheckResult("model", "fault", f"Stored vectors have another size than the model's. {_REINDEX}")
    return CheckResult("model", "ok", f"{embedder.name}, {embedder.dimensions} dimensions")
