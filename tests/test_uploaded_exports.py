"""Another program's export, sent to the service as it is."""

import io
import json
import zipfile

import pytest

from recalld.formats.bundles import LARGEST_UPLOAD
from tests.service import succeeded
from tests.test_chat_imports import claude

WHATSAPP = "03/04/2024, 09:00 - Ada: Hello\n03/04/2024, 09:01 - Ben: Hi\n"


def send(api, filename, content, **parameters):
    return api.http.post("/v1/import", params={"filename": filename, "user_id": "u", **parameters}, content=content)


def test_an_export_is_read_from_its_zip_or_alone_and_only_once(api):
    with zipfile.ZipFile(io.BytesIO(export := claude())) as archive:
        chats = archive.read("conversations.json")
    first = succeeded(send(api, "../export.zip", export))
    again = succeeded(send(api, "/", chats))
    assert (again["events"], again["skipped"]) == (0, first["events"])
    assert sum(each["events"] for each in api.every("/v1/sessions", user_id="u")) == first["events"] > 0


def test_our_own_export_and_mem0s_are_told_apart(api):
    page = {"results": [{"id": "m", "memory": "Keeps bees", "user_id": "x"}], "next": "page 2"}
    assert "one page of several" in succeeded(send(api, "mem0.json", json.dumps(page)))["warnings"][0]
    own = api.http.get("/v1/export", params={"user_id": "u"}).content
    assert succeeded(send(api, "renamed.txt", own, user_id="copy"))["memories"] == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_what_a_file_leaves_open_is_asked_and_never_guessed(api, encoding):
    answers, content = {}, WHATSAPP.encode(encoding)
    for name, answer in (("date_order", "dmy"), ("speaker", "ada")):
        assert send(api, "chat.txt", content, **answers).json()["detail"].startswith(name)
        answers[name] = answer
    assert send(api, "chat.txt", content, timezone="../x", **answers).json()["detail"].startswith("timezone")
    assert api.get("/v1/owners")["items"] == []

    succeeded(send(api, "chat.txt", content, timezone="Europe/Oslo", **answers))
    succeeded(send(api, "chat.txt", content, date_order="mdy", keep_speakers=True, user_id="other"))
    said = [
        [(each["name"], each["occurred_at"]) for each in api.every("/v1/events", user_id=user)]
        for user in ("u", "other")
    ]
    assert said[0] == [(None, "2024-04-03T07:00:00Z"), ("Ben", "2024-04-03T07:01:00Z")]
    assert said[1][0] == ("Ada", "2024-03-04T09:00:00Z")


def test_a_file_that_is_unknown_damaged_or_too_large_is_refused(api):
    large = io.BytesIO()
    with zipfile.ZipFile(large, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("conversations.json", bytes(LARGEST_UPLOAD + 1))
    files = [
        ("a.zip", large.getvalue(), "recalld import"),
        ("b.zip", b"PK", "damaged"),
        ("c.png", b"\x89PNG", "are read"),
    ]
    for name, content, cause in [*files, ("d.json", b"[]", "no messages"), ("e", b"", "are read")]:
        refusal = send(api, name, content)
        assert (refusal.status_code in (413, 422), cause in refusal.json()["detail"]) == (True, True), refusal.text


def test_the_files_name_is_never_opened_on_the_services_disk(api, tmp_path):
    (on_disk := tmp_path / "mem0.json").write_text('{"kind": "header"}\n')
    sent = json.dumps([{"id": "m", "memory": "Keeps bees"}])
    assert succeeded(send(api, str(on_disk), sent))["memories"] == 1


def test_a_bound_key_converts_nothing_into_another_user(api):
    page = json.dumps([{"id": "m", "memory": "Keeps bees", "user_id": "ann"}])
    bob = api.with_key(user_id="bob")
    assert bob.http.post("/v1/import", params={"filename": "mem0.json"}, content=page).status_code == 403
    assert api.get("/v1/owners")["items"] == []
