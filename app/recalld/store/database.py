"""Transactions, whichever database is behind them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from recalld.errors import RecalldError
from recalld.settings import Settings

__all__ = ["Connection", "Database", "open_database"]


class Database(ABC):
    engine: Engine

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
    from recalld.store.dialects.sqlite import SQLite

    return SQLite(settings.data_dir / "recalld.db")
