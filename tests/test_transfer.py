import json
import tempfile

import pytest

from recalld.schemas.transfer import Importing
from recalld.services.core.access import Caller
from recalld.services.transfer import importing
from recalld.services.transfer.importer import Importer
from recalld.store import owners, transfer
from recalld.store.tables import whole_schema
from tests.service import succeeded

REBUILT_OR_PASSING = {
    "index_parts",
    "index_words",
    "index_blocks",
    "mentions",
    "relations",
    "graph_progress",
    "drafts",
    "jobs",
    "receipts",
    "counters",
    "metadata_values",
    "keys",
    "state",
    "topics",
    "exchanges",
    "erasures",
    "tombstones",
}


def export(api, **scope):
    response = api.http.get("/v1/export", params=scope or {"all": True})
    assert response.status_code == 200
    return response.text


def content(text):
    """The lines without the first, which holds the time of the export."""
    return sorted(text.splitlines()[1:])


def send(api, body, **parameters):
    text = body if isinstance(body, str | bytes) else "".join(f"{json.dumps(line)}\n" for line in body)
    return api.http.post("/v1/import", content=text, params=parameters)


def load(api, body, **parameters):
    return succeeded(send(api, body, **parameters))


def memory_line(text, id="m1", **fields):
    return {"kind": "memory", "user_id": "u", "id": id, "text": text, **fields}


def texts(api, **parameters):
    return sorted(memory["text"] for memory in api.memories(**parameters))


@pytest.fixture(scope="module")
def filled(service):
    api = service.tenant()
    api.patch("/v1/owners", space_id="novel", narrative=True, retention_days=9000)
    api.remember("The door is red.", key="door", occurred_at="2020-01-01")
    blue = api.remember("The door is blue.", key="door", occurred_at="2021-01-01T10:00:00+02:00", metadata={"a": [1]})
    tea = api.remember("I drink tea.\u2028Daily.", links=[blue["id"]], keywords=["drink"], pinned=True)
    api.patch(f"/v1/memories/{tea['id']}", text="I drink green tea.", occurred_at="2022-01-01")
    api.post(f"/v1/memories/{api.remember('I own a canoe.')['id']}/forget")
    api.say("I am allergic to peanuts.", {"role": "assistant", "content": None, "external_id": "x"}, session_id="s")
    api.remember("The retro is on Fridays.", space_id="team", author="u")
    api.remember("The office has a piano.", space_id="team", author="v")
    for days in (30, 14):
        api.post("/v1/documents", space_id="team", name="policy", text=f"# A\nRefunds take {days} days.\n# B\nHello.")
    api.finish_jobs()
    answer = api.ask("what do I drink?", touch=False)
    api.post("/v1/feedback", id=tea["id"], signal=1, query_id=answer["id"])
    return api.tenant, export(api), api.get(f"/v1/memories/{blue['id']}/history"), api.memories(status="all")


@pytest.fixture(params=["in one transaction", "built unseen"])
def either_way(request, monkeypatch):
    if request.param == "built unseen":
        monkeypatch.setattr(importing, "SHORT_TRANSACTION", 0)


def test_an_export_round_trips_and_a_second_import_changes_nothing(api, filled, either_way):
    tenant, exported, history, memories = filled
    first = load(api, exported, from_tenant=tenant)
    api.finish_jobs()
    assert (first["owners"], first["documents"], first["passages"], first["events"]) == (3, 1, 3, 2)
    assert content(export(api)) == content(exported)
    assert api.get(f"/v1/memories/{history['periods'][0]['memory_id']}/history") == history
    assert [each | {"strength": 0} for each in api.memories(status="all")] == [
        each | {"strength": 0} for each in memories
    ]
    second = load(api, exported, from_tenant=tenant)
    assert (second["memories"], second["skipped"]) == (0, first["events"] + first["memories"] + first["passages"])
    assert content(export(api)) == content(exported)
    assert api.found("how long do refunds take?", space_ids=["team"], kinds=["passage"])[0] == "Refunds take 14 days."


def test_every_table_is_exported_or_known_to_need_no_export():
    exported = {"owners", "records", "documents", "versions", *(table.name for table in transfer.ROW_TABLES.values())}
    assert whole_schema().tables.keys() - exported == REBUILT_OR_PASSING


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_saved_on_windows_imports_the_same(api, filled, encoding):
    load(api, filled[1].replace("\n", "\r\n\r\n").encode(encoding), from_tenant=filled[0])
    assert content(export(api)) == content(filled[1])


def test_a_users_export_covers_what_they_wrote_in_spaces_as_far_as_the_key_can_erase_or_read_it(service, filled):
    whole = export(service.tenant(filled[0]), user_id="u")
    assert ("retro" in whole, "piano" in whole, "Refunds" in whole) == (True, False, False)
    bound = service.tenant(filled[0], user_id="u")
    for text in (export(bound, user_id="u"), export(bound, all=True)):
        assert ("retro" in text, "piano" in text, "Refunds" in text) == (True, False, False)
    assert "team" not in export(service.tenant(filled[0], user_id="u", read_only=True), user_id="u")
    assert bound.http.get("/v1/export", params={"space_id": "team"}).status_code == 403
    assert bound.http.get("/v1/export").status_code == 422


def test_a_key_imports_only_what_it_may_write(api):
    member = api.with_key(user_id="u", space_ids=["team"])
    in_team = {"kind": "memory", "space_id": "team", "id": "m2", "text": "We ship daily."}
    forbidden = [
        in_team | {"author": "v"},
        in_team | {"space_id": "board"},
        {"kind": "owner", "space_id": "team", "retention_days": 1},
    ]
    for line in forbidden:
        response = send(member, [memory_line("I like figs."), line])
        assert (response.status_code, response.json()["detail"][:7]) == (403, "line 2:")
    assert send(api.with_key(read_only=True), [in_team]).status_code == 403
    assert api.get("/v1/owners")["items"] == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"kind": "memory", "user_id": "u", "id": "m2", "te', "JSON"),
        ({"kind": "note"}, "kind"),
        ({"kind": "export", "version": 3}, "Upgrade"),
        ({"kind": "export", "version": 1}, "cut short"),
        (memory_line("Again"), "same"),
        (memory_line("Hello", "m2", tenant="other"), "tenant"),
        (memory_line("a\x00", "m2"), "NUL"),
        (memory_line("Hello", "m2", weight=2), "weight"),
        ({"kind": "link", "user_id": "u", "record": "m1", "other": "absent"}, "other"),
        ({"kind": "link", "user_id": "v", "record": "m1", "other": "m1"}, "record"),
        ({"kind": "passage", "user_id": "u", "id": "p", "text": "Hello", "document": "absent"}, "document"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_stored(api, line, cause):
    response = send(
        api, f"{json.dumps(memory_line('I like figs.'))}\n\n{line if isinstance(line, str) else json.dumps(line)}"
    )
    detail = response.json()["detail"]
    assert (response.status_code, detail[:7], cause in detail) == (422, "line 3:", True)
    assert api.get("/v1/owners")["items"] == []


def test_imported_memories_meet_the_owners_own(api):
    api.remember("I live in Lyon.", occurred_at="2026-01-01")
    settings = {"kind": "owner", "user_id": "u", "retention_days": 1}
    load(api, [settings, memory_line("I live in Oslo.", occurred_at="2021-01-01")])
    assert (texts(api), texts(api, status="superseded")) == (["I live in Lyon."], ["I live in Oslo."])
    assert api.get("/v1/owners")["items"][0]["retention_days"] is None


def test_the_graph_is_rebuilt_with_its_splits(api):
    api.remember("Odile lives in Nantes.")
    other = api.remember("Odile repairs clocks.")
    (merged,) = (each for each in api.every("/v1/entities", user_id="u") if each["name"] == "Odile")
    api.post(f"/v1/entities/{merged['id']}/splits", source_ids=[other["id"]])
    load(elsewhere := api.service.tenant(), export(api), from_tenant=api.tenant)
    assert [each["name"] for each in elsewhere.every("/v1/entities", user_id="u")].count("Odile") == 2


def test_an_owner_can_be_copied_under_another_name(api):
    original = api.remember("I like figs.")
    counts = [load(api, export(api, user_id="u"), user_id="twin")["memories"] for _ in range(2)]
    (copy,) = api.memories(user_id="twin")
    assert (counts, copy["text"], copy["id"] != original["id"]) == ([1, 0], "I like figs.", True)
    assert send(api, export(api), user_id="merged").status_code == 422


def test_secrets_are_redacted_and_a_dry_run_stores_nothing(api):
    secret = "sk-" + "A1b2" * 10
    edit = {"kind": "change", "user_id": "u", "record": "m1", "at": "2024-01-01", "action": "edited", "reason": ""}
    lines = [memory_line(f"My key is {secret}", metadata={"k": secret}), edit | {"previous": {"text": secret}}]
    assert (load(api, lines, dry_run=True)["memories"], texts(api)) == (1, [])
    assert load(api, lines)["redacted"] == ["api_key"]
    assert secret not in export(api)


def test_more_records_than_a_page_come_out_once_each_with_progress(api):
    lines = [{"kind": "event", "user_id": "u", "id": f"e{n}", "role": "tool", "text": ""} for n in range(1200)]
    *reports, result = map(json.loads, send(api, lines, progress=True).text.splitlines())
    assert (reports[0], reports[-1], result["events"]) == (
        {"done": 0, "total": 1200},
        {"done": 1200, "total": 1200},
        1200,
    )
    assert [line["id"] for line in map(json.loads, export(api).splitlines()) if "id" in line] == [
        each["id"] for each in lines
    ]


def run_with_interruption(api, monkeypatch, interruption):
    """Calls it between the building of a large import and its publication."""
    build = importing._build_unseen
    monkeypatch.setattr(importing, "SHORT_TRANSACTION", 0)
    monkeypatch.setattr(importing, "_build_unseen", lambda *arguments: (build(*arguments), interruption())[0])
    return send(api, [memory_line("I like figs.")])


def unseen_owners(service):
    with service.runtime.database.read() as conn:
        return owners.page(conn, "", only=None)


def test_a_write_to_the_same_owner_goes_on_meanwhile_and_sees_nothing_of_the_import(api, monkeypatch):
    seen = []
    run_with_interruption(api, monkeypatch, lambda: seen.append((api.remember("I own a canoe."), api.found("figs"))))
    assert "I like figs." not in seen[0][1]
    assert (texts(api), unseen_owners(api.service)) == (["I like figs.", "I own a canoe."], [])


def test_an_import_in_flight_does_not_revive_an_erased_owner(api, monkeypatch):
    response = run_with_interruption(api, monkeypatch, lambda: api.delete("/v1/owners", user_id="u"))
    assert (response.status_code, texts(api), unseen_owners(api.service)) == (409, [], [])


def test_what_a_dead_import_had_built_is_unseen_and_swept(api, monkeypatch):
    runtime = api.service.runtime
    with monkeypatch.context() as patch, tempfile.TemporaryFile() as file:
        patch.setattr(importing, "SHORT_TRANSACTION", 0)
        patch.setattr(importing, "_drop_unseen", lambda _: None)
        patch.setattr(Importer, "publish", lambda *_: 1 / 0)
        file.write(json.dumps(memory_line("I like figs.")).encode())
        file.seek(0)
        with pytest.raises(ZeroDivisionError):
            list(importing.import_file(runtime, Caller(id="test", tenant=api.tenant), Importing(), file))
        assert (len(unseen_owners(api.service)), texts(api), api.get("/v1/owners")["items"]) == (1, [], [])
    importing.sweep(runtime)
    assert unseen_owners(api.service) == []
