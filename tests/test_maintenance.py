"""`recalld backup`, `restore`, `doctor` and `reindex`."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event

import pytest
from sqlalchemy import delete

from recalld.errors import StartupError
from recalld.inference.embedding import load_embedder
from recalld.services.core import erasure_log as journal
from recalld.services.core import runtime
from recalld.services.upkeep import reindexing
from recalld.services.upkeep import service as upkeep
from recalld.store.tables.index import index_parts
from tests.commands import run_on_store as run
from tests.service import running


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

    api.patch(f"/v1/memories/{figs['id']}", text="I like plums.")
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


def test_single_records_stay_erased_through_a_restore(start_service, tmp_path, only_sqlite):
    service = start_service()
    api, settings, file = service.admin, service.runtime.settings, tmp_path / "backup.db"
    message = {"role": "user", "content": "The Quenby deal is off.", "external_id": "m1"}
    api.say("I like figs. I am allergic to Quenbynuts.", session_id="kept")
    api.say(message, session_id="erased")
    document = api.post("/v1/documents", user_id="u", name="Quenby.md", text="Quenby is for sale.")
    api.finish_jobs()
    run(settings, "backup", file)

    allergy = next(each for each in api.memories() if "allergic" in each["text"])
    for path in (f"/v1/memories/{allergy['id']}", f"/v1/documents/{document['id']}"):
        api.delete(path)
    api.delete("/v1/events", user_id="u", session_id="erased")
    (settings.data_dir / "erased-owners.log").unlink()
    assert "Records that stay erased: 0" not in run(settings, "restore", file, "--yes")

    api.say(message, session_id="erased")
    api.finish_jobs()
    assert texts(api) == ["I like figs."]
    assert not [
        path for path in settings.data_dir.iterdir() if b"Quenby" in path.read_bytes() and "recalld.db" not in path.name
    ]
    assert "Quenby" not in api.http.get("/v1/export", params={"all": True}).text
    run(settings, "doctor")


@pytest.mark.parametrize("log_format", ["0001", "current"])
def test_a_plain_copy_keeps_what_was_stored_after_an_erasure(new_settings, tmp_path, only_sqlite, log_format):
    settings = new_settings()
    with running(settings) as service:
        service.admin.remember("I like figs.")
        service.admin.delete("/v1/owners", user_id="u")
        if log_format == "0001":
            [entry] = journal.read(settings)
            (settings.data_dir / "erased-owners.log").write_text(f"\n{entry.scope} {entry.at} .")
        service.admin.remember("I own a canoe.")
    run(settings, "restore", shutil.copy(settings.data_dir / "recalld.db", tmp_path), "--yes")
    with running(settings) as service:
        assert texts(service.admin) == ["I own a canoe."]


def test_an_erasure_that_failed_is_not_carried_out_by_a_restore(start_service, tmp_path, only_sqlite):
    service = start_service()
    api, settings, file = service.admin, service.runtime.settings, tmp_path / "backup.db"
    api.remember("I like figs.")
    run(settings, "backup", file)
    with service.runtime.database.write() as conn:
        conn.exec_driver_sql("CREATE TRIGGER fails BEFORE INSERT ON erasures BEGIN SELECT RAISE(ABORT, 'no'); END")
    assert api.http.delete("/v1/owners", params={"user_id": "u"}).is_server_error
    run(settings, "restore", file, "--yes")
    assert texts(service.tenant("default")) == ["I like figs."]


def test_erasures_are_carried_out_again_after_a_restore_by_other_means(new_settings):
    settings = new_settings()
    with running(settings) as service:
        api = service.admin
        figs, _ = (api.remember(text) for text in ("I like figs.", "I own a canoe."))
        before = api.http.get("/v1/export", params={"all": True}).content
        api.delete(f"/v1/memories/{figs['id']}")
        # As a dump from before the erasure would have it.
        log = (settings.data_dir / "erased-owners.log").read_bytes()
        api.http.post("/v1/import", content=before)
        (settings.data_dir / "erased-owners.log").write_bytes(log)
        with service.runtime.database.write() as conn:
            conn.exec_driver_sql("DELETE FROM erasures")
        assert "Records erased again: 1" in run(settings, "restore", "--erased-since", "2020-01-01T00:00:00Z")
        assert texts(api) == ["I own a canoe."]


@pytest.mark.parametrize("whole_owner", [False, True])
def test_a_restore_keeps_what_an_import_brought_back(start_service, tmp_path, only_sqlite, whole_owner):
    service = start_service()
    api, settings, file = service.admin, service.runtime.settings, tmp_path / "backup.db"
    figs = api.remember("I like figs.")
    exported, canoe = api.http.get("/v1/export", params={"all": True}).content, api.remember("I own a canoe.")
    run(settings, "backup", file)
    for path in ["/v1/owners?user_id=u"] if whole_owner else [f"/v1/memories/{each['id']}" for each in (figs, canoe)]:
        api.http.delete(path)
    api.http.post("/v1/import", content=exported)
    run(settings, "restore", file, "--yes")
    assert texts(api) == ["I like figs."]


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
    assert "holds no database" in " ".join(run(settings, "doctor", status=1).split())
    assert list(settings.data_dir.iterdir()) == []


def test_doctor_finds_records_missing_from_the_index_and_reindex_mends_it(new_settings):
    settings = new_settings()
    with running(settings) as service:
        service.admin.say("I like figs.", capture=False)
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
