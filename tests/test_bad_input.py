import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld import limits

JSON = {"Content-Type": "application/json"}


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


def assert_problem(response, status, naming):
    assert response.status_code == status
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    assert naming in response.json()["detail"]


@pytest.mark.parametrize(
    ("fields", "naming"),
    [
        ({"user_id": None}, "user_id"),
        ({"space_id": "s"}, "exactly one"),
        ({"user_id": ""}, "user_id"),
        ({"user_id": "x" * 257}, "user_id"),
        ({"user_id": 7}, "user_id"),
        ({"text": " \n"}, "text"),
        ({"text": "x" * (limits.TEXT_CHARACTERS + 1)}, "text"),
        ({"text": "a\x00b"}, "text"),
        ({"text": "a\ud800"}, "text"),
        ({"keywords": ["\udfff"]}, "keywords"),
        ({"metadata": {"k\x00": 1}}, "metadata"),
        ({"metadata": {"k": [{"deep": "\ud800"}]}}, "metadata"),
        ({"metadata": {"k": float("nan")}}, "metadata"),
        ({"metadata": nested(limits.DEPTH + 1)}, "metadata"),
        ({"metadata": {"k": "x" * limits.METADATA_BYTES}}, "metadata"),
        ({"confidence": 1.5}, "confidence"),
        ({"occurred_at": "01/02/2024"}, "occurred_at"),
        ({"occurred_at": 2024}, "occurred_at"),
        ({"expires_at": "9999-12-31T23:59:59-23:00"}, "expires_at"),
        ({"namepsace": "kb"}, "namepsace"),
        ({"odd\ud800": 1}, ""),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_memory_is_refused_by_field_and_stores_nothing(api, fields, naming):
    body = json.dumps({"user_id": "u", "text": "I row.", **fields})
    assert_problem(api.http.post("/v1/memories", content=body, headers=JSON), 422, naming)
    assert api.get("/v1/owners")["items"] == []


@pytest.mark.parametrize(
    ("message", "naming"),
    [
        ({"role": "narrator", "content": "x"}, "messages.1.role"),
        ({"role": "user", "content": "\x00"}, "messages.1.content"),
        ({"role": "user", "content": [{"type": "text", "text": "\ud800"}]}, "messages.1.content.0.text"),
        ({"role": "user", "content": "x", "occured_at": "2024-01-01"}, "messages.1.occured_at"),
    ],
    ids=ascii,
)
def test_a_bad_message_is_named_by_its_position(api, message, naming):
    body = json.dumps({"user_id": "u", "messages": [{"role": "user", "content": "fine"}, message]})
    assert_problem(api.http.post("/v1/events", content=body, headers=JSON), 422, naming)
    assert api.get("/v1/events", user_id="u")["items"] == []


@pytest.mark.parametrize(
    ("url", "naming"),
    [
        ("/v1/memories", "user_id"),
        ("/v1/memories?user_id=u&satus=all", "satus"),
        ("/v1/memories?user_id=u&user_id=v", "user_id"),
        ("/v1/memories?user_id=%00", "user_id"),
        ("/v1/memories?user_id=u&limit=501", "limit"),
        ("/v1/memories?user_id=u&cursor=abc", "cursor"),
        ("/v1/events?user_id=u&cursor=WzEsMl0", "cursor"),
        ("/v1/memories/%00", "id"),
        ("/v1/memories/some-id?user_id=u", "user_id"),
    ],
)
def test_a_bad_parameter_is_never_ignored(api, url, naming):
    assert_problem(api.http.get(url), 422, naming)


def test_a_body_that_is_not_json_is_explained(api):
    assert_problem(api.http.post("/v1/memories", content='{"text": ', headers=JSON), 422, "not valid JSON")
    assert_problem(api.http.post("/v1/memories", data={"text": "x"}), 422, "Content-Type")
    assert_problem(api.http.post("/v1/memories", content=b'{"text": "\xe9"}', headers=JSON), 400, "UTF-8")
    assert_problem(api.http.post("/v1/memories", content="[" * 100_000, headers=JSON), 400, "nested")


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(api):
    chunks = [b" " * 2**20] * (limits.BODY_BYTES // 2**20 + 1)
    assert_problem(api.http.post("/v1/memories", content=b"".join(chunks), headers=JSON), 413, "16 MB")
    assert_problem(api.http.post("/v1/memories", content=iter(chunks), headers=JSON), 413, "16 MB")


def test_a_batch_past_the_limit_is_refused(api):
    batch = [{"user_id": "u", "text": "x"}] * (limits.BATCH + 1)
    assert_problem(api.http.post("/v1/memories/batch", json={"memories": batch}), 422, str(limits.BATCH))


def test_unknown_routes_and_methods_are_problem_documents(api):
    assert_problem(api.http.get("/v1/memory"), 404, "/docs")
    assert_problem(api.http.put("/v1/memories"), 405, "method")


storable = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\x00"), min_size=1, max_size=60)


@settings(max_examples=40)
@given(owner=storable, text=storable.filter(str.strip))
def test_any_text_and_owner_id_come_back_as_sent(api, owner, text):
    [event] = api.say(text, user_id=owner, capture=False)
    assert event in api.get("/v1/events", user_id=owner, limit=500)["items"]
    assert (event["user_id"], event["text"]) == (owner, text)
