"""`recalld ingest`, `export` and `import`."""

import json
import zipfile
from functools import partial

import pytest

from recalld.services.documents import publishing
from tests.commands import run_against


@pytest.fixture
def run(api):
    return partial(run_against, api)


@pytest.fixture
def handbook(tmp_path):
    files = {"a.md": "# Leave\n\n25 days.", "hr/b.TXT": "Be kind.", ".git/c.md": "x", "~$d.docx": "x", "e.png": "x"}
    for name, text in files.items():
        (file := tmp_path / "handbook" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return tmp_path / "handbook"


def names(api):
    return [document["name"] for document in api.every("/v1/documents", space_id="team")]


def test_ingest_names_files_by_their_folder_and_skips_unchanged_ones(api, run, handbook, monkeypatch):
    assert "2 stored, 0 unchanged" in run("ingest", handbook, "--space", "team", "--metadata", '{"a": 1}')
    assert names(api) == ["handbook/a.md", "handbook/hr/b.TXT"]
    (handbook / "a.md").write_text("# Leave\n\n30 days.")
    monkeypatch.setattr(publishing, "INLINE_CHARACTERS", 0)
    assert "1 stored, 1 unchanged" in run("ingest", handbook, "--space", "team")
    assert api.found("days of leave", space_ids=["team"], metadata={"a": 1})[0] == "30 days."


def test_prune_erases_only_this_folders_documents_whose_file_is_gone(api, run, handbook):
    api.post("/v1/documents", space_id="team", name="handbook-old/a.md", text="Hello.")
    run("ingest", handbook, "--space", "team")
    (handbook / "hr/b.TXT").unlink()
    (handbook / "a.md").write_bytes(b"\x00")
    output = run("ingest", handbook, "--space", "team", "--prune", status=1)
    assert ("1 failed, 1 erased" in output, "a.md: The file is not text" in output) == (True, True)
    (handbook / "a.md").unlink()
    assert "holds no file" in run("ingest", handbook, "--space", "team", "--prune", status=2)
    assert sorted(names(api)) == ["handbook-old/a.md", "handbook/a.md"]


def test_ingest_says_what_it_passes_over(run, handbook):
    (handbook / "linked").symlink_to(handbook / "hr")
    output = run("ingest", handbook, "--space", "team")
    assert "handbook: passed over 1 .png." in output
    assert "handbook/linked: passed over" in output


def test_a_file_ingested_alone_replaces_the_document_that_came_with_its_folder(api, run, handbook):
    run("ingest", handbook, "--space", "team")
    (handbook / "hr/b.TXT").write_text("Be brief.")
    (handbook / "hr/new.md").write_text("Be early.")
    assert "2 stored" in run("ingest", handbook / "hr/b.TXT", handbook / "hr/new.md", "--space", "team")
    assert names(api) == ["handbook/a.md", "handbook/hr/b.TXT", "hr/new.md"]
    assert "Be kind." not in api.found("Be kind.", space_ids=["team"])


def test_an_export_moves_to_another_tenant(api, run, tmp_path):
    memory, other, file = api.remember("I like figs.\u2028And dates."), api.service.tenant(), tmp_path / "out.json"
    assert "Exported 1 records" in run("export", file, "--user", "u")
    assert "from_tenant" in run("import", file, key=other.key, status=1)
    assert "Imported 0 events, 1 memories" in run("import", file, "--from-tenant", api.tenant, key=other.key)
    assert other.memory(memory)["text"] == memory["text"]
    file.write_text("\n".join(file.read_text().splitlines()[:-1]))
    assert "cut short" in run("import", file, status=1)


def node(parent, role, *parts, time=None, **fields):
    content = {"content_type": "multimodal_text", "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": time, **fields}}


REPLY = (
    '\ue203Try \ue200entity\ue202["city","Lyon","France"]\ue201\ue204 by \ue200url\ue202train\ue202turn0search2\ue201.'
    "\ue200cite\ue202turn0search1\ue201"
)
CONVERSATION = {
    "id": "chat",
    "title": None,
    "create_time": 1700000000.5,
    "current_node": "answer",
    "mapping": {
        "answer": node("tool", "assistant", REPLY, time=1700000060),
        "root": {"parent": None, "message": None},
        "rules": node("root", "user", "Hidden", metadata={"is_visually_hidden_from_conversation": True}),
        "edited": node("rules", "user", "I live in Bergen.", time=1700000010),
        "asked": node("rules", "user", {"content_type": "image_asset_pointer"}, "I live in Oslo.\x00\ud83d"),
        "call": node("asked", "assistant", "search('trips')", recipient="web"),
        "tool": node("call", "tool", "Results"),
    },
}


@pytest.mark.parametrize("name", ["conversations.json", "export.zip", "unpacked"])
def test_chatgpts_export_gives_the_branch_that_the_user_saw(api, run, tmp_path, name):
    file = tmp_path / name
    if name.endswith(".zip"):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("shared_conversations.json", "{")
            archive.writestr("conversations-000.json", json.dumps([CONVERSATION | {"current_node": None}]))
    elif name == "unpacked":
        file.mkdir()
        (file / "conversations-000.json").write_text("[]")
        (file / "conversations-001.json").write_text(json.dumps([CONVERSATION]))
    else:
        file.write_text(json.dumps([CONVERSATION], indent=1), encoding="utf-16")
    assert "--user" in run("import", file, status=1)
    assert "Would import 2 events" in run("import", file, "--user", "u", "--dry-run")
    assert "Imported 2 events" in run("import", file, "--user", "u")
    assert "Imported 0 events" in run("import", file, "--user", "u")
    assert [
        (each["role"], each["text"], each["occurred_at"])
        for each in api.every("/v1/events", user_id="u", session_id="chat")
    ] == [
        ("user", "I live in Oslo.", "2023-11-14T22:13:20.500000Z"),
        ("assistant", "Try Lyon by train.", "2023-11-14T22:14:20Z"),
    ]


def test_mem0s_export_keeps_users_apart_and_maps_agent_run_and_times(api, run, tmp_path):
    made = "2024-07-20T01:30:36.275141-07:00"
    results = [
        {"id": "1", "memory": "Likes figs", "user_id": "ann", "agent_id": "chef", "run_id": "r", "created_at": made},
        {"id": "2", "memory": "Is on holiday", "user_id": "bo", "metadata": None, "expiration_date": "2024-08-01"},
        {"id": "3", "memory": "Answers briefly", "hash": "0", "updated_at": None},
    ]
    (file := tmp_path / "mem0.json").write_text(json.dumps({"results": results}))
    assert "memory 3: it names no user" in run("import", file, status=1)
    assert "several users" in run("import", file, "--user", "ann", status=1)
    assert "3 memories" in run("import", file, "--space", "agents")
    (figs,), (holiday,) = api.memories(user_id="ann"), api.memories(user_id="bo", status="expired")
    assert (figs["scope"], figs["namespace"], figs["session_id"]) == ("chef", "session", "r")
    assert figs["occurred_at"] == figs["created_at"] == "2024-07-20T08:30:36.275141Z"
    assert (holiday["valid_until"], holiday["expires_at"]) == ("2024-08-02T00:00:00Z", None)
    assert len(api.memories(space_id="agents")) == 1


def test_import_names_what_is_amiss_with_a_file(run, tmp_path):
    file = tmp_path / "data.json"
    file.write_text(json.dumps({"next": "?page=2", "results": [{"id": "1", "memory": "Likes figs"}]}))
    assert "one page of several" in run("import", file, "--user", "u")
    file.write_text(json.dumps([{"kind": "memory", "id": "1", "text": "Likes figs"}]))
    assert "one object on each line" in run("import", file, "--user", "u", status=1)
    assert "holds no conversations.json" in run("import", tmp_path, "--user", "u", status=1)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("activity/chats.zip", "")
    assert "further zips" in run("import", tmp_path / "all.zip", "--user", "u", status=1)
