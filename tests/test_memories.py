from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest


def days_from_now(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def test_a_memory_comes_back_with_all_its_fields(api):
    other = api.remember("The shed key hangs by the door.")
    fields = {
        "namespace": "project",
        "type": "note",
        "key": "editor",
        "keywords": ["tooling"],
        "links": [other["id"]],
        "metadata": {"source": {"app": "ide"}, "n": [1, 2.5, None]},
        "confidence": 0.7,
        "pinned": True,
        "session_id": "s1",
        "author": "u",
    }
    response = api.http.post("/v1/memories", json={"user_id": "u", "text": "I edit in Helix.", **fields})

    assert response.status_code == 201
    stored = api.memory(response.json())
    assert stored.items() >= fields.items()
    assert stored.items() >= {"kind": "memory", "status": "active", "weight": 0.5, "user_id": "u"}.items()
    assert api.memory(other)["links"] == [stored["id"]]


@pytest.mark.parametrize(
    ("given", "returned"),
    [
        ("2025-03-09T23:30:00-08:00", "2025-03-10T07:30:00Z"),
        ("2025-03-09", "2025-03-09T00:00:00Z"),
        ("2025-03-09 10:00", "2025-03-09T10:00:00Z"),
        ("1961-04-12t06:07:00.25z", "1961-04-12T06:07:00.250000Z"),
    ],
)
def test_times_come_back_in_utc(api, given, returned):
    memory = api.remember("I keep a diary.", occurred_at=given)
    assert memory["occurred_at"] == memory["last_accessed_at"] == returned


def test_the_next_query_finds_a_memory(api):
    api.remember("The spare key is under the blue flowerpot.")
    api.remember("I take the train to work.")
    assert api.found("where is the spare key?")[0] == "The spare key is under the blue flowerpot."


def test_keywords_are_searched_with_the_text(api):
    api.remember("Ask at the front desk.", keywords=["parking permit"])
    api.remember("Lunch is at noon.")
    assert api.found("parking permit")[0] == "Ask at the front desk."


def test_a_repeat_returns_the_memory_and_strengthens_it(api):
    first = api.remember("I play the cello.", occurred_at=days_from_now(-69), metadata={"a": 1}, keywords=["music"])
    repeat = {"user_id": "u", "text": "i play the cello", "metadata": {"b": 2}, "pinned": True, "keywords": ["hobby"]}
    response = api.http.post("/v1/memories", json=repeat)

    again = response.json()
    assert (response.status_code, again["id"]) == (200, first["id"])
    assert again["strength"] > 0.5 > first["strength"]
    assert (again["metadata"], again["pinned"], again["keywords"]) == ({"a": 1, "b": 2}, True, ["music", "hobby"])
    assert len(api.memories()) == 1


def test_a_repeat_never_shortens_an_expiry(api):
    first = api.remember("My locker is number 12.", expires_at=days_from_now(30))
    assert api.remember("My locker is number 12.", expires_at=days_from_now(1))["expires_at"] == first["expires_at"]
    assert api.remember("My locker is number 12.", expires_at=days_from_now(60))["expires_at"] > first["expires_at"]


def test_the_same_memory_from_twenty_clients_is_one(api):
    with ThreadPoolExecutor(20) as pool:
        body = {"user_id": "u", "text": "I collect old maps."}
        responses = list(pool.map(lambda _: api.http.post("/v1/memories", json=body), range(20)))
    assert sorted(response.status_code for response in responses) == [200] * 19 + [201]
    assert len(api.memories()) == 1


def test_a_batch_keeps_its_order_across_owners_and_resolves_within_itself(api):
    texts = ["I live in Oslo.", "The retro is on Fridays.", "I live in Lyon.", "I live in Lyon."]
    owners = [{"user_id": "u"}, {"space_id": "team"}, {"user_id": "u"}, {"user_id": "u"}]
    batch = [{"text": text, **owner} for text, owner in zip(texts, owners, strict=True)]

    stored = api.post("/v1/memories/batch", memories=batch)["memories"]

    assert [memory["text"] for memory in stored] == texts
    assert [memory["status"] for memory in stored] == ["superseded", "active", "active", "active"]
    assert stored[2]["id"] == stored[3]["id"] == stored[0]["superseded_by"]


def test_a_batch_with_one_bad_memory_stores_nothing(api):
    batch = [{"user_id": "u", "text": "I row on Sundays."}, {"user_id": "u", "text": "I sail.", "links": ["nowhere"]}]
    response = api.http.post("/v1/memories/batch", json={"memories": batch})
    assert (response.status_code, "links" in response.json()["detail"]) == (422, True)
    assert api.get("/v1/owners")["items"] == []


def test_listing_and_export_have_no_hidden_cap(api):
    batch = [{"user_id": "u", "text": f"Parcel {n}", "namespace": f"n{n % 200}", "key": f"{n}"} for n in range(1200)]
    ids = [memory["id"] for memory in api.post("/v1/memories/batch", memories=batch)["memories"]]
    assert [memory["id"] for memory in api.memories(limit=500)] == ids[::-1]
    assert len(api.memories(namespace="n7", limit=2)) == 6


def test_listing_leaves_out_what_has_ended_unless_asked(api):
    api.remember("Blue", key="colour")
    api.remember("Black", key="colour")
    api.remember("The code is on the fridge.", expires_at=days_from_now(-1))

    def texts(**filters):
        return {memory["text"] for memory in api.memories(**filters)}

    assert texts() == {"Black"}
    assert texts(status="superseded") == {"Blue"}
    assert texts(status="expired") == {"The code is on the fridge."}
    assert len(texts(status="all")) == 3


def test_an_edit_changes_only_what_it_names(api):
    other = api.remember("The garden faces south.")
    memory = api.remember("I grow tomatoes.", metadata={"plot": 4}, links=[other["id"]], confidence=0.8)

    edited = api.patch(f"/v1/memories/{memory['id']}", text="I breed canaries.")

    assert edited | {"text": memory["text"], "strength": memory["strength"]} == memory
    assert api.found("canaries")[0] == "I breed canaries."
    assert api.found("tomatoes", min_relevance=0.5) == []
    history = api.get(f"/v1/memories/{memory['id']}/history")["items"]
    assert [(item["action"], item["text"]) for item in history] == [
        ("created", "I grow tomatoes."),
        ("edited", "I breed canaries."),
    ]


def test_an_edit_can_clear_an_expiry_and_links(api):
    other = api.remember("The garden faces south.")
    memory = api.remember("The gate code is on the fridge.", expires_at=days_from_now(-1), links=[other["id"]])
    assert "The gate code is on the fridge." not in api.found("gate code")

    edited = api.patch(f"/v1/memories/{memory['id']}", expires_at=None, links=[])

    assert (edited["status"], edited["links"]) == ("active", [])
    assert api.found("gate code")[0] == "The gate code is on the fridge."


def test_strength_halves_in_69_days_and_reading_is_no_access(api):
    memory = api.remember("I like rhubarb.", occurred_at=days_from_now(-69))
    api.memories()
    assert api.memory(memory)["strength"] == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize("fields", [{"pinned": True}, {"namespace": "policy"}])
def test_pins_and_policies_do_not_fade(api, fields):
    assert api.remember("Refunds take 14 days.", occurred_at=days_from_now(-700), **fields)["strength"] == 0.5


def test_secrets_are_redacted_on_every_write_path(api):
    secret = "sk-" + "a1B2c3D4e5" * 4
    memory = api.remember(f"my key is {secret}", metadata={"note": [secret]}, keywords=[secret])
    edited = api.patch(f"/v1/memories/{memory['id']}", text=f"The new one is {secret}")
    [event] = api.say({"role": "user", "content": f"use {secret}", "metadata": {"k": secret}})

    assert all(reply["redacted"] for reply in (memory, edited, event))
    seen = [memory, edited, event, api.get(f"/v1/memories/{memory['id']}/history"), api.ask("key")]
    assert secret not in str(seen)
