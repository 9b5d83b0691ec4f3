import json
import lzma
import shutil
import textwrap

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations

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


def exported(api):
    return api.http.get("/v1/export", params={"all": True}).text


def assert_holds_the_stored_sample(api, name):
    """Every line of the sample's export is there. A later release may add fields and lines."""
    _header, *before = map(json.loads, (FOLDER / f"{name}.jsonl").read_text().splitlines())
    after = [json.loads(line) for line in exported(api).splitlines()]
    assert [line for line in before if not any(line.items() <= each.items() for each in after)] == []
    assert api.found("Where do I live?", as_of="2022-01-01") == ["I live in Oslo."]
    assert "14 days" in api.found("How long do refunds last?", space_ids=["shop"])[0]


@pytest.mark.parametrize("name", known_formats())
def test_a_database_of_each_format_opens_whole(start_service, tmp_path, name, only_sqlite):
    (tmp_path / "recalld.db").write_bytes(lzma.decompress((FOLDER / f"{name}.db.xz").read_bytes()))
    api = start_service(data_dir=tmp_path).admin
    assert all(owner["last_active_at"] for owner in api.every("/v1/owners"))
    assert_holds_the_stored_sample(api, name)


@pytest.mark.parametrize("name", known_formats())
def test_an_export_from_sqlite_of_each_format_imports_whole(api, name):
    succeeded(
        api.http.post("/v1/import", params={"from_tenant": "default"}, content=(FOLDER / f"{name}.jsonl").read_bytes())
    )
    assert_holds_the_stored_sample(api, name)


def test_a_captured_memory_of_format_0001_is_erased_with_its_sentence(start_service, tmp_path, only_sqlite):
    (tmp_path / "recalld.db").write_bytes(lzma.decompress((FOLDER / "0001.db.xz").read_bytes()))
    api = start_service(data_dir=tmp_path).admin
    api.finish_jobs()
    (memory,) = [each for each in api.memories() if "observatory" in each["text"]]
    api.delete(f"/v1/memories/{memory['id']}")
    assert "observatory" not in exported(api)
    assert "My sister is called Maya." in [each["text"] for each in api.every("/v1/events", user_id="u")]


def return_to_format_0001(settings):
    """The stored sample is SQLite's, and has no memory that quotes an earlier turn."""
    with open_store(settings) as database, database.migrating() as conn:
        op = Operations(MigrationContext.configure(conn))
        for table in ("quotes", "tombstones", "erasures", "metadata_values"):
            op.drop_table(table)
        op.drop_index("ix_records_owner_scope_kind_occurred_at_number")
        op.drop_index("ix_index_parts_owner_scope_number_part_ends_at")
        op.drop_index("ix_index_parts_scan")
        op.create_index("ix_index_parts_scan", "index_parts", ["owner", "kind"])
        for table in ("records", "documents", "index_parts"):
            op.execute(f"ALTER TABLE {table} DROP COLUMN scope")
        op.execute("ALTER TABLE index_parts ADD COLUMN tags TEXT NOT NULL DEFAULT ''")
        op.drop_index("ix_assertions_owner_memory_at")
        op.drop_index("ix_records_owner_number_topics")
        for column in ("claims", "topics", "location"):
            op.execute(f"ALTER TABLE records DROP COLUMN {column}")
        for table, column in (("assertions", "words"), ("assertions", "retracted_at"), ("lessons", "as_of")):
            op.drop_column(table, column)
        for column in ("name", "metrics_only", "expires_at", "last_used_at"):
            op.drop_column("keys", column)
        op.drop_column("owners", "last_active_at")
        with op.batch_alter_table("documents") as batch:
            batch.drop_constraint("uq_documents_owner_name_key", type_="unique")
            batch.drop_column("name_key")
            batch.create_unique_constraint("uq_documents_owner_name", ["owner", "name"])
        op.execute("UPDATE alembic_version SET version_num = '0001'")


@pytest.mark.parametrize("erased", ["memory", "question"])
def test_a_memory_of_format_0001_is_traced_to_the_question_that_it_quotes(new_settings, erased):
    settings = new_settings()
    with running(settings) as service:
        api, asked = service.admin, {"role": "assistant", "content": "Welcome back. Are you allergic to Velmarin?"}
        question, _ = api.say(asked, "yes", session_id="s")
        api.finish_jobs()
    return_to_format_0001(settings)
    with running(settings) as service:
        api = service.admin
        api.finish_jobs()
        (memory,) = api.memories()
        assert "Velmarin" in memory["text"]
        api.delete(f"/v1/memories/{memory['id']}" if erased == "memory" else f"/v1/events/{question['id']}")
        assert "Velmarin" not in exported(api)
        assert ("Welcome back." in exported(api)) == (erased == "memory")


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
