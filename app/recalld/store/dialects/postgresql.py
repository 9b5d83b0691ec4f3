"""PostgreSQL with pgvector, which any number of replicas can share."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any
from zlib import crc32

import psycopg
from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, create_engine, event, func, select
from sqlalchemy.exc import DBAPIError, OperationalError

from recalld.errors import Contended, RecalldError, StartupError, StorageFull, Unavailable
from recalld.store.database import Check, Database
from recalld.store.dialects.postgresql_url import engine_url

Lock = Callable[[int, int], ColumnElement[Any]]

_UNLOCK = select(func.pg_advisory_unlock_all())
_LOCK_SPACE = crc32(b"recalld") >> 1
_RETRIED = (psycopg.errors.DeadlockDetected, psycopg.errors.SerializationFailure, psycopg.errors.UniqueViolation)
# Before PostgreSQL 15, a missing extension is an undefined file.
_NO_PGVECTOR = (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile, psycopg.errors.UndefinedFunction)
_WATCH_SECONDS = 0.5
# A prepared plan must stay on the owner's index, whatever the statistics said when it was made.
_PLANNER_SETTINGS = "SET enable_seqscan = off; SET jit = off"


class PostgreSQL(Database):
    # VACUUM frees dead rows without overwriting them, and the write-ahead log keeps copies.
    scrubs_bytes = False

    def __init__(self, url: str) -> None:
        super().__init__()
        self._displaced = False
        self._has_own_sessions = False
        self.engine = create_engine(
            engine_url(url),
            # Transactions are begun by hand, as reads and writes need different isolation.
            isolation_level="AUTOCOMMIT",
            pool_size=12,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
            json_deserializer=from_json,
            use_native_hstore=False,
        )
        event.listen(self.engine, "do_connect", self._connect)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    @contextmanager
    def write(self) -> Iterator[Connection]:
        # Writers lock their owner first, and must then see what the writer before them committed.
        with self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED") as conn, self._stoppable(conn):
            yield conn

    def migrating(self) -> AbstractContextManager[Connection]:
        return self.write()

    @contextmanager
    def alone(self, task: str, *, wait: bool = True) -> Iterator[bool]:
        with self._advisory_lock(func.pg_advisory_lock if wait else func.pg_try_advisory_lock, task) as (_, held):
            yield held

    @contextmanager
    def in_use(self, *, alone: bool, still_usable: Check = lambda _: True) -> Iterator[bool]:
        lock = func.pg_try_advisory_lock if alone else func.pg_try_advisory_lock_shared
        with self._advisory_lock(lock, "in-use") as (conn, held):
            if not held:
                yield False
                return
            ended = threading.Event()
            keeper = threading.Thread(target=self._keep_in_use, args=(conn, lock, still_usable, ended), daemon=True)
            keeper.start()
            try:
                yield True
            finally:
                ended.set()
                keeper.join()

    def scrub(self, compact: Callable[[Connection], None]) -> None:
        with self.write() as conn:
            compact(conn)
        with self.connect() as conn, self._stoppable(conn):
            conn.exec_driver_sql("VACUUM")

    def explain_failure(self, error: DBAPIError) -> RecalldError | None:
        cause = error.orig
        if isinstance(cause, _RETRIED):
            return Contended("Another write got in the way of this one. Retry it.")
        if isinstance(cause, psycopg.errors.DiskFull):
            return StorageFull("PostgreSQL's disk is full, so nothing was stored. Free space and retry.")
        if isinstance(cause, _NO_PGVECTOR) and re.search("EXTENSION|hamming_distance", error.statement or ""):
            return StartupError("PostgreSQL lacks pgvector 0.7 or later on its search path. Install or update it.")
        if isinstance(cause, psycopg.errors.InsufficientPrivilege):
            advice = "Make the role the database's owner, and have a superuser run `CREATE EXTENSION vector` in it."
            return StartupError(f"PostgreSQL refused: {cause.diag.message_primary}. {advice}")
        if isinstance(cause, psycopg.errors.ReadOnlySqlTransaction):
            return Unavailable("PostgreSQL is read-only, as a standby is. Point RECALLD_DATABASE_URL at the primary.")
        if isinstance(cause, psycopg.ProgrammingError) and cause.sqlstate is None and error.statement is None:
            return StartupError(f"RECALLD_DATABASE_URL: {str(cause).strip()}. It takes libpq's options.")
        if error.connection_invalidated or (isinstance(cause, psycopg.OperationalError) and error.statement is None):
            reason = str(cause).partition("\n")[0]
            return Unavailable(f"PostgreSQL cannot be reached ({reason}). Check it and RECALLD_DATABASE_URL.")
        return None

    def _connect(self, _dialect: object, _record: object, args: Any, options: Any) -> psycopg.Connection[Any]:
        connect = partial(psycopg.connect, *args, **options, autocommit=True)
        if not self._has_own_sessions:
            _refuse_shared_sessions(connect)
            self._has_own_sessions = True
        connection = connect()
        # Not as the start-up parameter `options`, which PgBouncer refuses.
        connection.execute(_PLANNER_SETTINGS)
        return connection

    def _interrupt(self, conn: Connection) -> None:
        if not conn.invalidated:
            with suppress(psycopg.OperationalError):
                conn.connection.cancel()

    def _keep_in_use(self, conn: Connection, lock: Lock, still_usable: Check, ended: threading.Event) -> None:
        """Watch the connection that holds the lock, and take the lock again on a new one when that is lost."""
        held = True
        while not ended.wait(_WATCH_SECONDS):
            try:
                if held:
                    conn.exec_driver_sql("SELECT 1")
                    continue
                held = _take(conn, lock, "in-use") and still_usable(conn)
                self._displaced = not held
                if not held:
                    conn.execute(_UNLOCK)
            except DBAPIError:
                held = False
                # The next statement then connects anew.
                conn.invalidate()
                conn.rollback()

    @contextmanager
    def _advisory_lock(self, lock: Lock, name: str) -> Iterator[tuple[Connection, bool]]:
        with self.connect() as conn:
            held = _take(conn, lock, name)
            try:
                yield conn, held
            finally:
                # If the connection is lost, so is the lock.
                if not conn.invalidated:
                    with suppress(OperationalError):
                        conn.execute(_UNLOCK)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        if self._displaced:
            raise Unavailable(
                "Another process, such as `recalld reindex`, took the database while the connection was lost. "
                "Wait for it to end, and restart with its embedding model if that is another."
            )
        with self.connect() as conn, conn.begin():
            conn.exec_driver_sql(begin)
            try:
                yield conn
            except BaseException:
                _roll_back(conn)
                raise


def _refuse_shared_sessions(connect: Callable[[], psycopg.Connection[Any]]) -> None:
    """Refuse a pooler that hands one session to several connections, as they would share our advisory locks."""
    with connect() as one, connect() as other:
        sessions = [each.execute("SELECT pg_backend_pid()").fetchone() for each in (one, other, one)]
    if sessions[0] == sessions[1] or sessions[0] != sessions[2]:
        raise StartupError(
            "RECALLD_DATABASE_URL leads to a pooler that shares sessions, and recalld's locks would not hold. "
            "Connect directly, or set PgBouncer's pool_mode to session."
        )


def _take(conn: Connection, lock: Lock, name: str) -> bool:
    return conn.scalar(select(lock(_LOCK_SPACE, crc32(name.encode()) >> 1))) is not False


def _roll_back(conn: Connection) -> None:
    """Roll back with a raw statement.

    Psycopg's own rollback drops every prepared statement, and the ledger rolls back on most writes.
    """
    if not conn.invalidated:
        with suppress(psycopg.OperationalError):
            conn.connection.pgconn.exec_(b"ROLLBACK")
