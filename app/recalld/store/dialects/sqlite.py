"""SQLite in the data folder, with sqlite-vec."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlite_vec
from filelock import FileLock, ReadWriteLock, Timeout
from pydantic_core import from_json
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from recalld.errors import RecalldError, StartupError, StorageFull, Unavailable
from recalld.locks import FairLock
from recalld.store.database import Check, Database

# Many Python builds cannot load extensions; pysqlite3 can, where it has wheels.
driver = import_module("pysqlite3.dbapi2" if find_spec("pysqlite3") else "sqlite3")

# Long enough for a write to wait out the scrub of a large store.
_BUSY_SECONDS = 600
_PRAGMAS = ("synchronous=FULL", "foreign_keys=ON", "mmap_size=8589934592", "journal_size_limit=67108864")
_BUSY, _READONLY, _IOERR, _CORRUPT, _FULL, _CANTOPEN, _NOTADB = 5, 8, 10, 11, 13, 14, 26


class SQLite(Database):
    scrubs_bytes = True

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            module=driver,
            connect_args={"isolation_level": None, "timeout": _BUSY_SECONDS, "cached_statements": 512},
            pool_size=8,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
            json_deserializer=from_json,
        )
        event.listen(self.engine, "connect", _configure)
        # SQLite's own waiting polls with sleeps; threads of one process queue here instead.
        self._writer = FairLock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.connect() as conn:
            conn.connection.execute("BEGIN")
            yield conn

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._writer, self.connect() as conn, conn.begin(), self._stoppable(conn):
            conn.exec_driver_sql("BEGIN IMMEDIATE")
            yield conn

    def alone(self, task: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        return _if_free(FileLock(self.path.with_name(f"{task}.lock"), blocking=wait))

    @contextmanager
    def in_use(self, *, alone: bool, still_usable: Check = lambda _: True) -> Iterator[bool]:
        path = self.path.with_name("in-use.lock")
        with (
            closing(ReadWriteLock(path, blocking=False, is_singleton=False)) as lock,
            _if_free(lock.write_lock() if alone else lock.read_lock()) as held,
        ):
            yield held

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.connect() as conn:
            try:
                with conn.begin():
                    conn.exec_driver_sql("PRAGMA journal_mode=WAL")
                    # With foreign keys on, Alembic's copying of a table would delete its children.
                    conn.exec_driver_sql("PRAGMA foreign_keys=OFF")
                    conn.exec_driver_sql("BEGIN IMMEDIATE")
                    yield conn
            finally:
                conn.invalidate()

    def scrub(self, compact: Callable[[Connection], None]) -> None:
        try:
            self._check_room()
            with self.write() as conn:
                compact(conn)
            # `secure_delete` leaves copies behind when pages split, so the file is rewritten.
            with self._writer, self.connect() as conn, self._stoppable(conn):
                # Committed pages go into the file while there is room, so that the log can be cut if VACUUM fails.
                conn.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").all()
                conn.exec_driver_sql("VACUUM")
                _empty_log(conn)
        except StorageFull:
            # What was rolled back still fills the write-ahead log.
            with suppress(RecalldError), self._writer, self.connect() as conn:
                _empty_log(conn)
            raise

    def copy_to(self, target: Path) -> None:
        """Write a consistent copy, without the bytes of deleted rows, while writes go on."""
        with self.connect() as conn:
            conn.exec_driver_sql("VACUUM INTO ?", (str(target),))

    def explain_failure(self, error: DBAPIError) -> RecalldError | None:
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        if code in (_FULL, _IOERR):
            return StorageFull(
                "The data folder's disk is full or failing, so nothing was stored. Free space and retry."
            )
        if code in (_READONLY, _CANTOPEN):
            return Unavailable("The database cannot be written. Give the service write access to RECALLD_DATA_DIR.")
        if code in (_CORRUPT, _NOTADB):
            return Unavailable("The database file is damaged. Bring back a backup with `recalld restore`.")
        if code == _BUSY:
            return Unavailable("Another program keeps the database locked. Close it and retry.")
        return None

    def _interrupt(self, conn: Connection) -> None:
        conn.connection.interrupt()

    def _check_room(self) -> None:
        """Refuse a scrub that would only fill the disk: VACUUM writes every page in use to the write-ahead log."""
        with self.connect() as conn:
            pages, unused, size = (
                conn.exec_driver_sql(f"PRAGMA {name}").scalar_one()
                for name in ("page_count", "freelist_count", "page_size")
            )
            log = self.path.with_name(f"{self.path.name}-wal")
            room = shutil.disk_usage(self.path.parent).free + (log.stat().st_size if log.exists() else 0)
        if room < (pages - unused) * size:
            raise StorageFull("The data folder's disk has no room for a copy of the database.")


def _empty_log(conn: Connection) -> None:
    deadline = time.monotonic() + _BUSY_SECONDS
    # It waits for readers and writers, but gives up at once while another connection makes a checkpoint.
    while conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
        if time.monotonic() > deadline:
            raise Unavailable("Another program keeps the database open, so the scrub cannot finish. Close it.")
        time.sleep(0.05)


@contextmanager
def _if_free(lock: AbstractContextManager[object]) -> Iterator[bool]:
    with ExitStack() as stack:
        try:
            stack.enter_context(lock)
            held = True
        except Timeout:
            held = False
        yield held


def _configure(connection: Any, _pool_record: object) -> None:
    if not hasattr(connection, "enable_load_extension"):
        raise StartupError("This Python's sqlite3 cannot load extensions. Use another build of Python, or Docker.")
    connection.enable_load_extension(True)
    sqlite_vec.load(connection)
    connection.enable_load_extension(False)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
