"""Backup and restore. Both work while the service runs."""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from recalld.errors import Conflict, Invalid, StartupError, Unavailable
from recalld.services.core import erasure_log, scrubbing
from recalld.services.core.erasure_log import LogEntry
from recalld.services.core.runtime import MODEL_STATE, Runtime, existing_database, open_runtime
from recalld.services.erasure.replay import Replayed, replay
from recalld.settings import Settings
from recalld.store import backups, checks, state
from recalld.store.database import Database, open_database
from recalld.store.dialects.sqlite import SQLite
from recalld.store.migrate import stored_format

_TAKEN_AT = "backup_taken_at"
_IDENTITY = "secret"


class Restored(NamedTuple):
    """The outcome of a restore."""

    records: int
    erased: Replayed
    """What the backup held that had been erased since, and stays so."""


def back_up(settings: Settings, target: Path) -> int:
    """Fill the empty file `target`, and return how many records it holds."""
    with existing_database(settings) as database:
        live = _sqlite(database, "Use pg_dump.")
        # An erasure notes its time under this lock, so any that is older than the backup is in it.
        with live.write():
            taken_at = time.time()
        live.copy_to(target)
    with closing(SQLite(target)) as copy, copy.write() as conn:
        state.put(conn, _TAKEN_AT, str(taken_at))
        return checks.count_records(conn)


def restore(settings: Settings, backup: Path) -> Restored:
    """Check and migrate a copy of the backup, clear it of what was erased since, and swap it in at one step."""
    with closing(open_database(settings)) as database, ExitStack() as stack:
        live = _sqlite(database, "Use pg_restore, and then `recalld restore --erased-since TIME`.")
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(live.alone("restore"))
        staged = stack.enter_context(_staged(settings, backup))
        with staged.database.write() as conn:
            stamp = state.get(conn, _TAKEN_AT)
            state.clear(conn, _TAKEN_AT, if_still=stamp or "")
            # A plain copy of the database has no stamp, but is no older than its last write.
            taken_at = float(stamp) if stamp else backups.last_write(conn)
        erased = Replayed()
        erasure_log.append(settings, _missing_from_log(settings, live))
        replay(staged, entries := erasure_log.read(settings), taken_at, erased)
        scrubbing.scrub(staged)
        _replace(live, _sqlite(staged.database, ""))
        # The service may have erased more meanwhile.
        if late := erasure_log.read(settings)[len(entries) :]:
            with open_runtime(settings) as runtime:
                replay(runtime, late, taken_at, erased)
        with live.read() as conn:
            return Restored(checks.count_records(conn), erased)


def erase_since(settings: Settings, since: float) -> Replayed:
    """Carry out the logged erasures in a database that was restored by other means, from a dump of that time."""
    erased = Replayed()
    with open_runtime(settings) as runtime:
        replay(runtime, erasure_log.read(settings), since, erased)
    return erased


def _missing_from_log(settings: Settings, live: SQLite) -> list[LogEntry]:
    """The erasures that only the present database knows, because the log was lost or a crash came before it."""
    if not (live.path.is_file() and _is_sound(live)):
        return []
    logged = {entry.id for entry in erasure_log.read(settings)}
    with live.read() as conn:
        return [LogEntry(**each) for each in backups.erasure_entries(conn) if each["id"] not in logged]


def _sqlite(database: Database, advice: str) -> SQLite:
    if not isinstance(database, SQLite):
        raise StartupError(f"The data is in PostgreSQL. {advice}")
    return database


@contextmanager
def _staged(settings: Settings, backup: Path) -> Iterator[Runtime]:
    folder = settings.data_dir / "restoring"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        _check(shutil.copyfile(backup, folder / "recalld.db"))
        with open_runtime(settings.model_copy(update={"data_dir": folder, "llm_base_url": None})) as runtime:
            yield runtime
    finally:
        shutil.rmtree(folder)


def _check(copy: Path) -> None:
    with closing(SQLite(copy)) as database:
        if not _is_sound(database):
            raise Invalid("The file is damaged or is no backup of recalld, so nothing was changed.")
        with database.connect() as conn:
            backups.use_write_ahead_log(conn)


def _is_sound(database: SQLite) -> bool:
    # On a connection that has read before another process wrote, FTS5's check reports damage where there is none.
    database.close()
    try:
        with database.read() as conn:
            return not checks.damage(conn) and stored_format(database) is not None
    except Unavailable:
        return False


def _replace(live: SQLite, staged: SQLite) -> None:
    if live.path.is_file() and _is_sound(live):
        _overwrite(live, staged)
        return
    with live.in_use(alone=True) as unused:
        if not unused:
            raise Conflict("The present database is damaged. Stop the service, and run the restore again.")
        live.close()
        staged.close()
        for suffix in ("-wal", "-shm"):
            Path(f"{live.path}{suffix}").unlink(missing_ok=True)
        staged.path.replace(live.path)


def _overwrite(live: SQLite, staged: SQLite) -> None:
    """The service's keys stay as they are now, so that none that was revoked comes back."""
    with live.read() as present, staged.write() as conn:
        same = {name: state.get(present, name) == state.get(conn, name) for name in (_IDENTITY, MODEL_STATE)}
        backups.take_over(conn, backups.to_carry(present), only_its_keys=same[_IDENTITY])
        scrubbing.request(conn)
    with ExitStack() as stack:
        if not same[MODEL_STATE] and not stack.enter_context(live.in_use(alone=True)):
            raise Conflict("The backup holds vectors of another model than the running service's. Stop that first.")
        backups.overwrite(live, staged)
