"""Transactions, whichever database is behind them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.util import find_spec

from sqlalchemy import URL, Connection, Engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from recalld.errors import RecalldError, StartupError
from recalld.settings import Settings

__all__ = ["Connection", "Database", "open_database"]


class Database(ABC):
    engine: Engine
    scrubs_bytes: bool
    """Whether a scrub can promise that erased bytes have left the files."""

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """One consistent view, which never waits for a writer. Keep it short: a scrub waits for it."""

    @abstractmethod
    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that is durable once the block ends. Never embed or call an LLM inside it."""

    @abstractmethod
    def alone(self, task: str, *, wait: bool = True) -> AbstractContextManager[bool]:
        """Hold `task` against every other thread and process. Without `wait`, yields whether it was free."""

    @abstractmethod
    def in_use(self, *, alone: bool) -> AbstractContextManager[bool]:
        """Services share the database, and work such as a reindex needs it alone. Yields whether that is granted."""

    @abstractmethod
    def migrating(self) -> AbstractContextManager[Connection]:
        """A transaction in which the schema may change."""

    @abstractmethod
    def scrub(self) -> None:
        """Take the bytes of deleted rows out of the database's files."""

    @abstractmethod
    def explain_failure(self, error: DBAPIError) -> RecalldError | None:
        """Our own error for trouble that an operator can mend, such as a full disk."""

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as conn:
                yield conn
        except DBAPIError as error:
            if explained := self.explain_failure(error):
                raise explained from error
            raise

    def close(self) -> None:
        self.engine.dispose()


def open_database(settings: Settings) -> Database:
    if settings.database_url is None:
        from recalld.store.dialects.sqlite import SQLite

        return SQLite(settings.data_dir / "recalld.db")
    url = _postgresql_url(settings.database_url.get_secret_value())
    if not find_spec("psycopg"):
        raise StartupError("PostgreSQL needs the `postgresql` extra. Install recalld with it.")
    from recalld.store.dialects.postgresql import PostgreSQL

    return PostgreSQL(url)


def _postgresql_url(text: str) -> URL:
    with suppress(ArgumentError, ValueError):
        if (url := make_url(text)).get_backend_name() in ("postgresql", "postgres"):
            return url
    raise StartupError("RECALLD_DATABASE_URL must read postgresql://user:password@host/name. Unset it for SQLite.")
