import json
import lzma
import shutil
import textwrap

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from recalld.errors import StartupError
from recalld.services.core.runtime import open_store
from recalld.store.migrate import MIGRATIONS, known_formats, migrate, stored_format
from recalld.store.tables import whole_schema
from recalld.store.tables.base import is_declared
from tests.formats import FOLDER
from tests.service import running, succeeded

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


def assert_holds_the_stored_sample(api, name):
    """Every line of the sample's export is there. A later release may add fields and lines."""
    _header, *before = map(json.loads, (FOLDER / f"{name}.jsonl").read_text().splitlines())
    after = [json.loads(line) for line in api.http.get("/v1/export", params={"all": True}).text.splitlines()]
    assert [line for line in before if not any(line.items() <= each.items() for each in after)] == []
    assert api.found("Where do I live?", as_of="2022-01-01") == ["I live in Oslo."]
    assert "14 days" in api.found("How long do refunds last?", space_ids=["shop"])[0]


@pytest.mark.parametrize("name", known_formats())
def test_a_database_of_each_format_opens_whole(start_service, tmp_path, name, only_sqlite):
    (tmp_path / "recalld.db").write_bytes(lzma.decompress((FOLDER / f"{name}.db.xz").read_bytes()))
    assert_holds_the_stored_sample(start_service(data_dir=tmp_path).admin, name)


@pytest.mark.parametrize("name", known_formats())
def test_an_export_from_sqlite_of_each_format_imports_whole(api, name):
    succeeded(
        api.http.post("/v1/import", params={"from_tenant": "default"}, content=(FOLDER / f"{name}.jsonl").read_bytes())
    )
    assert_holds_the_stored_sample(api, name)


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
