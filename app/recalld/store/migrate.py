"""Bring the database to this release's format."""

from pathlib import Path

from sqlalchemy import column, inspect, select, table

import recalld
from recalld.errors import StartupError
from recalld.store.database import Database
from recalld.store.dialects.sqlite import SQLite

_PACKAGE = Path(recalld.__file__).parent
# The wheel carries the folder inside the package; a checkout has it at the top.
MIGRATIONS = next(folder for folder in (_PACKAGE / "migrations", _PACKAGE.parents[1] / "migrations") if folder.is_dir())


def known_formats(migrations: Path = MIGRATIONS) -> list[str]:
    """Return this release's formats, read from the file names, as importing Alembic would slow every start."""
    return sorted(path.name.partition("_")[0] for path in migrations.glob("versions/[0-9]*.py"))


def stored_format(database: Database) -> str | None:
    """Return the database's format, or None if it is new."""
    with database.read() as conn:
        if not inspect(conn).has_table("alembic_version"):
            return None
        return conn.scalar(select(column("version_num")).select_from(table("alembic_version")))


def migrate(database: Database, migrations: Path = MIGRATIONS) -> None:
    """Upgrade the database to the latest format, keeping a backup of SQLite until that succeeds."""
    known = known_formats(migrations)
    with database.alone("migration"):
        stored = stored_format(database)
        if stored == known[-1]:
            return
        if stored is not None and stored not in known:
            raise StartupError(f"The database has format {stored}, from a newer recalld. Upgrade recalld to open it.")
        backup = _back_up(database, stored)
        _upgrade(database, migrations)
        if backup:
            backup.unlink()


def _back_up(database: Database, stored: str | None) -> Path | None:
    if stored is None or not isinstance(database, SQLite):
        return None
    backup = database.path.with_name(f"before-migration-{stored}.db")
    backup.unlink(missing_ok=True)
    database.copy_to(backup)
    return backup


def _upgrade(database: Database, migrations: Path) -> None:
    from alembic import command
    from alembic.config import Config

    with database.migrating() as conn:
        config = Config(attributes={"connection": conn})
        config.set_main_option("script_location", str(migrations).replace("%", "%%"))
        command.upgrade(config, "head")
        if conn.dialect.name == "sqlite" and conn.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise StartupError("The migration would have broken references between rows, so nothing was changed.")
