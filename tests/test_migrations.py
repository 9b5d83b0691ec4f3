import shutil
import textwrap

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from recalld.errors import StartupError
from recalld.services.runtime import open_store
from recalld.store.migrate import MIGRATIONS, known_formats, migrate, stored_format
from recalld.store.tables import whole_schema
from recalld.store.tables.base import is_declared
from tests.service import running

COPY_THE_PARENT_TABLE = """
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("records", recreate=recreate) as batch:
        batch.add_column(sa.Column("mood", sa.Text))
"""


@pytest.fixture
def filled(new_settings):
    settings = new_settings()
    with running(settings) as service:
        for city in ("Oslo", "Lyon"):
            service.admin.remember(f"I live in {city}.")
    return settings


def with_next_format(folder, body):
    shutil.copytree(MIGRATIONS, folder)
    head = (
        f"import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = '9000', '{known_formats()[-1]}'\n"
    )
    (folder / "versions" / "9000_next.py").write_text(f"{head}def upgrade():\n{textwrap.indent(body, '    ')}\n")
    return folder


def count(database, table):
    with database.read() as conn:
        return conn.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()


def test_the_migrations_build_the_declared_tables(service):
    with service.runtime.database.read() as conn:
        context = MigrationContext.configure(conn, opts={"include_name": is_declared})
        assert compare_metadata(context, whole_schema()) == []


def test_a_migration_keeps_a_filled_database_whole_and_removes_its_backup(filled, tmp_path):
    with open_store(filled) as database:
        migrate(database, with_next_format(tmp_path / "migrations", COPY_THE_PARENT_TABLE))
        assert (stored_format(database), count(database, "assertions"), count(database, "rulings")) == ("9000", 2, 1)
    assert not list(filled.data_dir.glob("before-migration*"))


def test_a_database_from_a_newer_release_is_refused(filled, tmp_path):
    with open_store(filled) as database:
        migrate(database, with_next_format(tmp_path / "migrations", "pass"))
        with pytest.raises(StartupError, match="newer recalld"):
            migrate(database)


def test_a_migration_that_would_orphan_rows_changes_nothing_and_leaves_the_backup(filled, tmp_path, only_sqlite):
    with open_store(filled) as database:
        with pytest.raises(StartupError, match="nothing was changed"):
            migrate(database, with_next_format(tmp_path / "migrations", "op.execute('DELETE FROM records')"))
        assert (stored_format(database), count(database, "records")) == (known_formats()[-1], 2)
    assert len(list(filled.data_dir.glob("before-migration*.db"))) == 1


def test_vectors_of_two_models_are_never_mixed(filled):
    with open_store(filled) as database, database.write() as conn:
        conn.exec_driver_sql("UPDATE state SET value = 'another/model' WHERE name = 'embedding_model'")
    with pytest.raises(StartupError, match=r"another/model.*recalld reindex"), running(filled):
        pass
