import pytest

from recalld.services.documents import publishing
from recalld.store import documents, jobs
from tests.sample_files import docx_file, pdf_file
from tests.service import eventually, succeeded

SHIPPING = "# Shipping\n\nParcels leave our warehouse on weekdays."
OLD = f"# Returns\n\nWe refund purchases within 30 days.\n\n{SHIPPING}"
NEW = f"# Returns\n\nWe refund purchases within 14 days of delivery.\n\n{SHIPPING}"
QUESTION = "how long do I have to get a refund?"


def post(api, text, name="policy.md", **fields):
    return api.http.post("/v1/documents", json={"space_id": "shop", "name": name, "text": text, **fields})


def store(api, text, **fields):
    return succeeded(post(api, text, **fields))


def upload(api, filename, content, **fields):
    return api.http.post("/v1/documents", data={"space_id": "shop", **fields}, files={"file": (filename, content)})


def found(api, **fields):
    return api.found(QUESTION, space_ids=["shop"], **fields)


def passages(api, document, **parameters):
    return list(api.every(f"/v1/documents/{document['id']}/passages", **parameters))


@pytest.fixture
def held_jobs(monkeypatch, service):
    """Every document becomes a job of several batches, which waits until the test finishes it."""
    monkeypatch.setattr(publishing, "INLINE_CHARACTERS", 0)
    monkeypatch.setattr(publishing, "_BATCH", 1)
    add = jobs.add
    monkeypatch.setattr(jobs, "add", lambda conn, owner, kind, payload, now: add(conn, owner, kind, payload, now + 999))


def test_one_query_ranks_memories_and_passages_and_cites_the_source(api):
    document = store(api, OLD, metadata={"team": "support"})
    api.remember("I am waiting for a refund for my kettle.")
    results = api.ask(QUESTION, user_id="u", space_ids=["shop"])["results"]
    assert {result["kind"] for result in results[:2]} == {"passage", "memory"}
    best = api.ask(QUESTION, space_ids=["shop"], metadata={"team": "support"}, namespaces=["kb"])["results"][0]
    assert best["document"] == {
        "id": document["id"],
        "name": "policy.md",
        "heading": "Returns",
        "page": None,
        "offset": 11,
        "location": None,
    }


def test_the_same_name_replaces_and_as_of_reaches_the_old_version(api):
    first = store(api, OLD)
    kept = passages(api, first)[1]
    api.post("/v1/feedback", id=kept["id"], signal=1)
    second = store(api, NEW)
    assert (second["id"], second["version"], len(second["versions"])) == (first["id"], 2, 2)
    assert "14 days" in found(api)[0]
    assert "30 days" not in str(found(api))
    assert "30 days" in found(api, as_of=first["updated_at"])[0]
    assert "14 days" not in str(found(api, as_of=first["updated_at"]))
    now = passages(api, second, limit=1)[1]
    assert (now["id"], now["offset"], now["weight"] > kept["weight"]) == (kept["id"], NEW.index("Parcels"), True)
    assert "30 days" in passages(api, second, version=1)[0]["text"]


def test_the_same_content_makes_no_version_however_it_was_saved(api):
    assert post(api, OLD).status_code == 201
    again = upload(api, "policy.md", OLD.replace("\n", "\r\n").encode("utf-16"))
    assert (again.status_code, again.json()["version"]) == (200, 1)


def test_deleting_erases_every_version_and_its_bytes(start_service, only_sqlite):
    service = start_service()
    api = service.admin
    first = store(api, OLD.replace("purchases", "xylographs"), name="quixotic.md")
    store(api, NEW, name="quixotic.md")
    assert api.delete(f"/v1/documents/{first['id']}", scrub=True)["passages"] == 3
    assert found(api) == found(api, as_of=first["updated_at"]) == []
    assert api.http.get(f"/v1/documents/{first['id']}").status_code == 404
    stored = b"".join(file.read_bytes() for file in service.runtime.settings.data_dir.glob("recalld.db*"))
    assert b"xylograph" not in stored
    assert b"quixotic" not in stored


def test_pdf_and_docx_files_are_read_and_a_broken_one_leaves_the_earlier_version(api):
    pdf = succeeded(upload(api, "terms.pdf", pdf_file(["Welcome.", "We refund within 30 days."]), metadata='{"a": 1}'))
    assert [passage["page"] for passage in passages(api, pdf)] == [1, 2]
    refused = upload(api, "terms.pdf", b"%PDF-1.7 and no more")
    assert (refused.status_code, "broken" in refused.json()["detail"]) == (422, True)
    assert api.get(f"/v1/documents/{pdf['id']}") == pdf
    word = succeeded(upload(api, "x.docx", docx_file([("Heading1", "Leave"), ("Normal", "25 days.")]), name="hr"))
    assert (word["name"], word["format"], passages(api, word)[0]["heading"]) == ("hr", "docx", "Leave")


@pytest.mark.parametrize(
    ("send", "named"),
    [
        (lambda api: post(api, "a\x00b"), "text"),
        (lambda api: post(api, "Hello", url="x"), "url"),
        (lambda api: post(api, "Hello", user_id="u"), "exactly one"),
        (lambda api: post(api, "Hello", name="a.pdf"), "multipart"),
        (lambda api: api.http.post("/v1/documents", content=b"{"), "JSON"),
        (lambda api: api.http.post("/v1/documents", json=[]), "body"),
        (lambda api: upload(api, "a.key", b"PK"), "format"),
        (lambda api: upload(api, "a.md", b"Hello", metadata="{"), "metadata"),
        (lambda api: api.http.post("/v1/documents", files={"other": ("a.md", b"Hello")}), "file"),
    ],
)
def test_a_bad_request_names_its_cause(api, send, named):
    response = send(api)
    assert (response.status_code, named in response.json()["detail"]) == (422, True)


def test_secrets_are_redacted_and_leave_no_hash_to_guess_them_from(api):
    secret = "sk-" + "A1b2" * 10
    document = store(api, f"# Key {secret}\n\nUse {secret} to deploy.", metadata={"note": secret})
    assert (document["redacted"], document["sha256"]) == (["api_key"], None)
    assert secret not in api.http.get("/v1/export", params={"all": True}).text


def test_documents_stay_within_their_owner_and_key(api, service):
    path = f"/v1/documents/{store(api, OLD)['id']}"
    reader = api.with_key(user_id="u", read_space_ids=["shop"])
    assert [reader.http.get(path).status_code, reader.http.delete(path).status_code] == [200, 403]
    assert post(reader, NEW).status_code == 403
    for stranger in (api.with_key(user_id="u"), service.tenant()):
        assert {stranger.http.get(path + end).status_code for end in ("", "/passages")} == {404}


def test_documents_are_listed_by_name_in_pages(api):
    for name in ("b/2", "a%", "b/1", "b/3"):
        store(api, "Hello", name=name)
    assert [each["name"] for each in api.every("/v1/documents", space_id="shop", prefix="b/", limit=2)] == [
        "b/1",
        "b/2",
        "b/3",
    ]


def test_a_large_document_is_built_by_the_scheduler(api, monkeypatch):
    monkeypatch.setattr(publishing, "INLINE_CHARACTERS", 0)
    response = post(api, OLD)
    assert (response.status_code, response.json()["progress"]) == (202, {"done": 0, "total": 2})
    eventually(lambda: api.get(f"/v1/documents/{response.json()['id']}")["status"] == "ready")
    assert "30 days" in found(api)[0]


def test_a_half_built_version_is_unseen_and_its_job_resumes(api, held_jobs, monkeypatch):
    store(api, OLD)
    api.finish_jobs()
    path = f"/v1/documents/{store(api, NEW + ' Refunds take a week.')['id']}"
    seen, store_batch = [], publishing._store_batch

    def fail_once_halfway(*arguments):
        if (progress := api.get(path)["progress"])["done"] == 1 and not seen:
            seen.extend([progress, found(api)])
            raise OSError
        return store_batch(*arguments)

    monkeypatch.setattr(publishing, "_store_batch", fail_once_halfway)
    api.finish_jobs()
    assert seen[0] == {"done": 1, "total": 2}
    assert "30 days" in seen[1][0]
    assert len(seen[1]) == len(found(api)) == 2
    assert "14 days" in found(api)[0]


def test_a_job_brings_back_neither_a_replaced_draft_nor_an_erased_document(api, held_jobs):
    store(api, OLD)
    store(api, NEW)
    api.delete(f"/v1/documents/{store(api, 'No refunds.', name='gone')['id']}")
    api.finish_jobs()
    (document,) = api.every("/v1/documents", space_id="shop")
    assert (document["version"], len(found(api)), "14 days" in found(api)[0]) == (1, 2, True)


def test_a_job_that_keeps_failing_shows_and_a_new_post_mends_it(api, held_jobs, monkeypatch):
    path = f"/v1/documents/{store(api, OLD)['id']}"
    with monkeypatch.context() as patch:
        patch.setattr(documents, "draft_content", lambda *_: 1 / 0)
        api.finish_jobs()
    assert api.get(path)["status"] == "failed"
    store(api, OLD)
    api.finish_jobs()
    assert (api.get(path)["status"], api.get(path)["error"]) == ("ready", None)


def test_an_authors_export_and_erasure_cover_their_versions_and_no_others(api):
    member = api.with_key(user_id="u", space_ids=["shop"])
    first = store(api, OLD, author="v")
    assert store(member, NEW)["author"] == "u"
    store(member, "My own notes.", name="notes")
    exported = member.http.get("/v1/export", params={"user_id": "u"}).text
    assert ["14 days" in exported, "Parcels" in exported, "My own" in exported, "30 days" in exported] == [1, 1, 1, 0]
    assert (
        succeeded(api.service.tenant().http.post("/v1/import", content=exported, params={"from_tenant": api.tenant}))[
            "passages"
        ]
        == 3
    )
    assert api.delete("/v1/owners", user_id="u")["passages"] == 2
    assert list(api.every("/v1/documents", space_id="shop")) == [first]
    assert ("30 days" in found(api)[0], len(found(api))) == (True, 2)


@pytest.mark.parametrize("send", [post, lambda api, text: upload(api, "policy.md", text.encode())])
def test_a_late_retry_does_not_bring_the_old_version_back(api, send):
    def with_key(key, text):
        api.http.headers["Idempotency-Key"] = key
        return send(api, text)

    assert [with_key(*each).status_code for each in [("1", OLD), ("2", NEW), ("1", OLD), ("1", NEW)]] == [
        201,
        201,
        201,
        422,
    ]
    assert "14 days" in api.found(QUESTION, space_ids=["shop"])[0]
