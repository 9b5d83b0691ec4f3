"""PostgreSQL with pgvector, which any number of replicas can share."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any
from zlib import crc32

import psycopg
from pydantic_core import from_json
from sqlalchemy import URL, ColumnElement, Connection, create_engine, func, select
from sqlalchemy.exc import DBAPIError, OperationalError

from recalld.errors import Contended, RecalldError, StartupError, StorageFull, Unavailable
from recalld.store.database import Database

_LOCK_SPACE = crc32(b"recalld") >> 1
_RETRIED = (psycopg.errors.DeadlockDetected, psycopg.errors.SerializationFailure, psycopg.errors.UniqueViolation)
# Before PostgreSQL 15, a missing extension is an undefined file.
_NO_PGVECTOR = (psycopg.errors.FeatureNotSupported, psycopg.errors.UndefinedFile, psycopg.errors.UndefinedFunction)
_CONNECTION_DEFAULTS = {
    "connect_timeout": "10",
    "application_name": "recalld",
    "client_encoding": "utf8",
    # A prepared plan must stay on the owner's index, whatever the statistics said when it was made.
    "options": "-c enable_seqscan=off -c jit=off",
}


class PostgreSQL(Database):
    # VACUUM frees dead rows without overwriting them, and the write-ahead log keeps copies.
    scrubs_bytes = False

    def __init__(self, url: URL) -> None:
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg", query={**_CONNECTION_DEFAULTS, **url.query}),
            # Transactions are begun by hand, as reads and writes need different isolation.
            isolation_level="AUTOCOMMIT",
            pool_size=12,
            max_overflow=-1,
            pool_use_lifo=True,
            hide_parameters=True,
            json_deserializer=from_json,
            use_native_hstore=False,
        )

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def write(self) -> AbstractContextManager[Connection]:
        # Writers lock their owner first, and must then see what the writer before them committed.
        return self._transaction("BEGIN ISOLATION LEVEL READ COMMITTED")

    def migrating(self) -> AbstractContextManager[Connection]:
        return self.write()

    def alone(self, task: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        return self._advisory_lock(func.pg_advisory_lock if wait else func.pg_try_advisory_lock, task)

    def in_use(self, *, alone: bool) -> AbstractContextManager[bool]:
        return self._advisory_lock(func.pg_try_advisory_lock if alone else func.pg_try_advisory_lock_shared, "in-use")

    def scrub(self) -> None:
        with self.connect() as conn:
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
        if error.connection_invalidated or (isinstance(cause, psycopg.OperationalError) and error.statement is None):
            reason = str(cause).partition("\n")[0]
            return Unavailable(f"PostgreSQL cannot be reached ({reason}). Check it and RECALLD_DATABASE_URL.")
        return None

    @contextmanager
    def _advisory_lock(self, lock: Callable[[int, int], ColumnElement[Any]], name: str) -> Iterator[bool]:
        with self.connect() as conn:
            held = conn.scalar(select(lock(_LOCK_SPACE, crc32(name.encode()) >> 1))) is not False
            try:
                yield held
            finally:
                # If the connection is lost, so is the lock.
                with suppress(OperationalError):
                    conn.execute(select(func.pg_advisory_unlock_all()))

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self.connect() as conn, conn.begin():
            conn.exec_driver_sql(begin)
            try:
                yield conn
            except BaseException:
                _roll_back(conn)
                raise


def _roll_back(conn: Connection) -> None:
    """Psycopg's own rollback drops every prepared statement, and the ledger rolls back on most writes."""
    if not conn.invalidated:
        with suppress(psycopg.OperationalError):
            conn.connection.pgconn.exec_(b"ROLLBACK")
