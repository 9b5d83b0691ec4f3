"""Transactions, whichever database is behind them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.util import find_spec

from sqlalchemy import Connection, Engine, event
from sqlalchemy.exc import DBAPIError

from recalld.errors import RecalldError, StartupError, Stopping
from recalld.settings import Settings

__all__ = ["Connection", "Database", "open_database"]

Check = Callable[[Connection], bool]


class Database(ABC):
    """A database's transactions, locks and scrubbing."""

    engine: Engine
    scrubs_bytes: bool
    """Whether a scrub can promise that erased bytes have left the files."""

    def __init__(self) -> None:
        self._stopped = False
        self._writing: set[Connection] = set()
        self._writing_lock = threading.Lock()

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """Open one consistent view, which never waits for a writer. Keep it short: a scrub waits for it."""

    @abstractmethod
    def write(self) -> AbstractContextManager[Connection]:
        """Open a transaction that is durable once the block ends. Never embed or call an LLM inside it."""

    @abstractmethod
    def alone(self, task: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Hold `task` against every other thread and process. Without `wait`, yields whether it was free."""

    @abstractmethod
    def in_use(self, *, alone: bool, still_usable: Check = lambda _: True) -> AbstractContextManager[bool]:
        """Claim the database, shared or alone, and yield whether that is granted.

        Services share it, and work such as a reindex needs it alone. A grant that is lost with its connection is taken
        again. If it cannot be, or the database is then not `still_usable`, transactions are refused.
        """

    @abstractmethod
    def migrating(self) -> AbstractContextManager[Connection]:
        """Open a transaction in which the schema may change."""

    @abstractmethod
    def scrub(self, compact: Callable[[Connection], None]) -> None:
        """Take the bytes of deleted rows out of the database's files, after running `compact` in a transaction."""

    @abstractmethod
    def explain_failure(self, error: DBAPIError) -> RecalldError | None:
        """Return our own error for trouble that an operator can mend, such as a full disk."""

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Yield a connection, translating the driver errors that `explain_failure` knows."""
        try:
            with self.engine.connect() as conn:
                yield conn
        except DBAPIError as error:
            if explained := self.explain_failure(error):
                raise explained from error
            raise

    def close(self) -> None:
        self.engine.dispose()

    def stop_writing(self) -> None:
        """Roll back every write that has not begun to commit, and refuse later ones. Reads go on."""
        with self._writing_lock:
            self._stopped = True
            # Listening only from now on spares every earlier statement the cost.
            event.listen(self.engine, "before_cursor_execute", self._refuse_if_writing)
            for conn in self._writing:
                self._interrupt(conn)

    @abstractmethod
    def _interrupt(self, conn: Connection) -> None:
        """Abort the statement that another thread is running on `conn`."""

    @contextmanager
    def _stoppable(self, conn: Connection) -> Iterator[None]:
        """Let `stop_writing` end the block with `Stopping`. Commit outside it, where nothing interrupts."""
        with self._writing_lock:
            if self._stopped:
                raise Stopping
            self._writing.add(conn)
        try:
            yield
        finally:
            with self._writing_lock:
                self._writing.remove(conn)
                if self._stopped:
                    raise Stopping

    def _refuse_if_writing(self, conn: Connection, *_: object) -> None:
        if conn in self._writing:
            raise Stopping


def open_database(settings: Settings) -> Database:
    """Return PostgreSQL if a URL is set, or else SQLite in the data folder."""
    if settings.database_url is None:
        from recalld.store.dialects.sqlite import SQLite

        return SQLite(settings.data_dir / "recalld.db")
    if not find_spec("psycopg"):
        raise StartupError("RECALLD_DATABASE_URL needs the `postgresql` extra. Install recalld with it.")
    from recalld.store.dialects.postgresql import PostgreSQL

    return PostgreSQL(settings.database_url.get_secret_value())
