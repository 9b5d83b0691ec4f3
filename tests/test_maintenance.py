"""`recalld backup`, `restore`, `doctor` and `reindex`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
from click.testing import CliRunner
from sqlalchemy import delete

from recalld.cli import main
from recalld.errors import StartupError
from recalld.inference.embedding import load_embedder
from recalld.services import runtime
from recalld.services.background import upkeep
from recalld.services.maintenance import reindexing
from recalld.store.tables.index import index_parts
from tests.service import running


def run(settings, *arguments, status=0):
    url = settings.database_url and settings.database_url.get_secret_value()
    environment = {"RECALLD_DATA_DIR": str(settings.data_dir), "RECALLD_DATABASE_URL": url}
    result = CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def texts(api, **owner):
    return sorted(memory["text"] for memory in api.memories(**owner))


def test_a_live_restore_brings_back_records_but_no_erased_owner_or_revoked_key(start_service, tmp_path, only_sqlite):
    service = start_service()
    api, settings, file = service.admin, service.runtime.settings, tmp_path / "backup.db"
    api.delete("/v1/owners", user_id="u")
    figs = api.remember("I like figs.")
    api.remember("I play the xylophone.", user_id="gone")
    api.remember("The xylophone is out of tune.", space_id="team", author="guest")
    old_key = api.post("/v1/keys", tenant="default")
    assert "3 records" in run(settings, "backup", file)
    assert list(tmp_path.iterdir()) == [file]

    api.delete(f"/v1/memories/{figs['id']}")
    api.remember("I own a canoe.")
    for user in ("gone", "guest"):
        api.delete("/v1/owners", user_id=user)
    api.delete(f"/v1/keys/{old_key['id']}")
    new_key = api.with_key()
    assert "Aborted" in run(settings, "restore", file, status=1)
    assert "stay erased: 2" in run(settings, "restore", file, "--yes")

    assert new_key.found("what fruit do I like?") == ["I like figs."]
    assert texts(api, user_id="gone") == texts(api, space_id="team") == []
    assert old_key["id"] not in [key["id"] for key in api.every("/v1/keys")]
    assert api.remember("I own a kayak.")["status"] == "active"
    run(settings, "doctor")


def test_a_backup_mends_a_damaged_database_and_a_damaged_backup_changes_nothing(new_settings, tmp_path, only_sqlite):
    settings, file, cut = new_settings(), tmp_path / "backup.db", tmp_path / "cut.db"
    with running(settings) as service:
        service.admin.remember("I like figs.")
        run(settings, "backup", file)
        for content in (file.read_bytes()[:50_000], b"", b"words"):
            cut.write_bytes(content)
            assert "nothing was changed" in run(settings, "restore", cut, "--yes", status=1)
        assert texts(service.admin) == ["I like figs."]
    (settings.data_dir / "recalld.db").write_bytes(b"ruined" * 1000)
    assert "damaged" in run(settings, "doctor", status=1)
    for target in (settings, new_settings(data_dir=tmp_path / "new machine")):
        run(target, "restore", file, "--yes")
        with running(target) as service:
            assert service.admin.found("figs") == ["I like figs."]


def test_writes_go_on_during_backups_and_upkeep(start_service, tmp_path, only_sqlite):
    service = start_service()
    api, settings, finished = service.admin, service.runtime.settings, Event()

    def maintain():
        while not finished.is_set():
            run(settings, "backup", tmp_path / "backup.db")
            upkeep.run(service.runtime)

    with ThreadPoolExecutor(1) as pool:
        maintaining = pool.submit(maintain)
        try:
            written = [api.say(f"Note {number}", capture=False)[0] for number in range(20)]
        finally:
            finished.set()
        maintaining.result()
    assert [each["id"] for each in api.every("/v1/events", user_id="u")] == [each["id"] for each in written]
    run(settings, "restore", tmp_path / "backup.db", "--yes")
    run(settings, "doctor")


def test_doctor_creates_nothing_in_a_wrong_folder(new_settings, only_sqlite):
    settings = new_settings()
    assert "holds no database" in run(settings, "doctor", status=1)
    assert list(settings.data_dir.iterdir()) == []


def test_doctor_finds_records_missing_from_the_index_and_reindex_mends_it(new_settings):
    settings = new_settings()
    with running(settings) as service:
        service.admin.say("I like figs.", "", capture=False)
        service.admin.post("/v1/documents", user_id="u", name="a", text="Canoes are for rent.")
        run(settings, "doctor")
        with service.runtime.database.write() as conn:
            conn.execute(delete(index_parts))
        assert "no search finds: 2" in run(settings, "doctor", status=1)
        assert "Stop it" in run(settings, "reindex", status=1)
    run(settings, "reindex")
    run(settings, "doctor")


def test_an_interrupted_move_to_another_model_resumes_and_nothing_serves_meanwhile(new_settings, monkeypatch):
    settings, facts = new_settings(), ["I like figs.", "I own a canoe.", "My car is green."]
    with running(settings) as service:
        for user in ("u", "v"):
            service.admin.say(*facts, user_id=user, capture=False)
    other = load_embedder(settings.embedding_model)
    other.name = "another"
    monkeypatch.setattr(reindexing, "_BATCH", 2)
    monkeypatch.setattr(reindexing, "load_embedder", lambda _: other)
    with closing(reindexing.reindex(settings)) as steps:
        assert [next(steps) for _ in range(4)] == [(0, 6), (2, 6), (3, 6), (5, 6)]
    monkeypatch.setattr(runtime, "load_embedder", lambda _: other)
    with pytest.raises(StartupError, match="unfinished"), runtime.open_runtime(settings):
        pass
    assert list(reindexing.reindex(settings)) == [(5, 6), (6, 6)]
    with running(settings) as service:
        assert [service.admin.found("which boat is mine?", user_id=user)[0] for user in "uv"] == [facts[1]] * 2
