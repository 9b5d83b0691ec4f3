"""What an operator runs beside the service, on its database: backup, restore, doctor and reindex."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from recalld.errors import StartupError
from recalld.settings import Settings
from recalld.store.database import Database, open_database
from recalld.store.dialects.sqlite import SQLite


@contextmanager
def existing_database(settings: Settings) -> Iterator[Database]:
    """Never creates one: a mistyped folder would then look like a healthy, empty store."""
    with closing(open_database(settings)) as database:
        if isinstance(database, SQLite) and not database.path.is_file():
            raise StartupError(f"{settings.data_dir} holds no database. Set RECALLD_DATA_DIR to the service's folder.")
        yield database
