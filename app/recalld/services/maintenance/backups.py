"""Backup and restore. Both work while the service runs."""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from recalld.errors import Conflict, Invalid, StartupError, Unavailable
from recalld.records import OwnerName
from recalld.schemas.erasure import OwnerErasing
from recalld.services import owners as owner_service
from recalld.services.access import ADMIN, Caller, every_owner
from recalld.services.erasing import scrubbing
from recalld.services.erasing.tombstones import read_tombstones, tombstone
from recalld.services.maintenance import existing_database
from recalld.services.runtime import MODEL_STATE, Runtime, open_runtime
from recalld.settings import Settings
from recalld.store import backups, checks, state
from recalld.store.database import Database, open_database
from recalld.store.dialects.sqlite import SQLite
from recalld.store.migrate import stored_format

_TAKEN_AT = "backup_taken_at"
_IDENTITY = "secret"


class Restored(NamedTuple):
    records: int
    erased: int
    """Owners in the backup who had been erased since, and stay so."""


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
    """A copy is checked, migrated and cleared of erased owners before it replaces the database in one step."""
    with closing(open_database(settings)) as database, ExitStack() as stack:
        live = _sqlite(database, "Use pg_restore, and then `recalld restore --erased-since TIME`.")
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        stack.enter_context(live.alone("restore"))
        staged = stack.enter_context(_staged(settings, backup))
        with staged.database.write() as conn:
            taken_at = state.get(conn, _TAKEN_AT) or "0"
            state.clear(conn, _TAKEN_AT, if_still=taken_at)
        started = time.time()
        erased = _erase_again(staged, read_tombstones(settings), float(taken_at))
        scrubbing.scrub(staged)
        _replace(live, _sqlite(staged.database, ""))
        erased += erase_since(settings, started)
        with live.read() as conn:
            return Restored(checks.count_records(conn), erased)


def erase_since(settings: Settings, since: float) -> int:
    """Erase again each owner who was erased after that time, and return how many there were."""
    if not any(at >= since for at in read_tombstones(settings).values()):
        return 0
    with open_runtime(settings) as runtime:
        return _erase_again(runtime, read_tombstones(settings), since)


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
    try:
        with database.read() as conn:
            return not checks.damage(conn) and stored_format(database) is not None
    except Unavailable:
        return False


def _erase_again(runtime: Runtime, tombstones: dict[str, float], since: float) -> int:
    """Also users who have no records of their own, but wrote in a space."""
    with runtime.database.read() as conn:
        named = {(tenant, OwnerName("user", author)) for tenant, author in backups.contributors(conn)}
    named |= {(owner.tenant, OwnerName(owner.kind, owner.name)) for owner in every_owner(runtime.database)}
    erased = [(tenant, name) for tenant, name in named if tombstones.get(tombstone(tenant, name), -1) >= since]
    for tenant, name in erased:
        request = OwnerErasing.model_validate({f"{name.kind}_id": name.name})
        owner_service.erase(runtime, Caller(id=ADMIN, tenant=tenant), request)
    return len(erased)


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
