"""mem0's hosted API under /mem0, and the import of its data."""

import json

import pytest

from recalld.errors import Invalid
from recalld.formats.mem0 import memory_lines
from recalld.routers.mem0 import router
from tests.service import succeeded


def add(api, *said, infer=False, **fields):
    messages = [{"role": "user", "content": each} if isinstance(each, str) else each for each in said]
    return api.post("/mem0/v3/memories/add/", messages=messages, infer=infer, **fields)


def one(api, text, **fields):
    return add(api, text, **fields)["results"][0]["id"]


def held(api, filters, **fields):
    """What `get_all` lists, having checked that `search` finds the same."""
    listed = sorted(each["memory"] for each in api.post("/mem0/v3/memories/", filters=filters, **fields)["results"])
    found = api.post("/mem0/v3/memories/search/", query="What is known?", filters=filters, **fields)["results"]
    assert sorted(each["memory"] for each in found) == listed
    return listed


def everything(api):
    return api.http.get("/v1/export", params={"all": True}).text.partition("\n")[2]


@pytest.fixture(scope="module")
def filled(service):
    api = service.tenant()
    add(api, "Figs", user_id="ana", metadata={"tags": ["food", "sweet"], "stars": 5}, timestamp=1700000000)
    add(api, "ÉCLAIRS", user_id="ana", agent_id="chef", metadata={"stars": 2, "note": "from Paris"})
    add(api, "Oboe", user_id="ana", agent_id="chef", app_id="ios", run_id="r1")
    add(api, "Kayak", user_id="ben", app_id="ios")
    add(api, "My sister is called Maya.", user_id="ben", agent_id="chef", infer=True)
    add(api, "Be brief", agent_id="chef")
    add(api, "Ticket", run_id="r1")
    api.remember("Not mem0's", space_id="team", scope="chef")
    return api


ANA = ["Figs", "Oboe", "ÉCLAIRS"]
MAYA = "My sister is called Maya."


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"user_id": "ana"}, ANA),
        ({"user_id": "nobody"}, []),
        ({"user_id": "ana", "agent_id": "chef"}, ["Oboe", "ÉCLAIRS"]),
        ({"user_id": "ben", "agent_id": "*"}, [MAYA]),
        ({"user_id": "ana", "agent_id": {"ne": "chef"}}, ["Figs"]),
        ({"user_id": "ben", "NOT": {"agent_id": "chef"}}, ["Kayak"]),
        ({"user_id": {"in": ["ana", "ben"]}, "app_id": "ios"}, ["Kayak", "Oboe"]),
        ({"AND": [{"user_id": "*"}, {"run_id": "*"}]}, ["Oboe"]),
        ({"run_id": "r1"}, ["Oboe", "Ticket"]),
        ({"agent_id": "chef"}, ["Be brief", "Oboe", "ÉCLAIRS"]),
        ({"agent_id": "che"}, []),
        ({"OR": [{"user_id": "ana"}, {"agent_id": "chef"}]}, ["Be brief", *ANA]),
        ({"OR": [{"user_id": "ben"}, {"agent_id": "chef"}]}, ["Be brief", "Kayak", MAYA]),
        ({"user_id": "ana", "metadata": {"tags": "food"}}, ["Figs"]),
        ({"user_id": "ana", "metadata": {"stars": {"gte": 2, "lt": 5}}}, ["ÉCLAIRS"]),
        ({"user_id": "ana", "metadata": {"stars": {"ne": 5}}}, ["Oboe", "ÉCLAIRS"]),
        ({"user_id": "ana", "metadata": {"note": {"contains": "Paris"}}}, ["ÉCLAIRS"]),
        ({"user_id": "ana", "keywords": {"icontains": "éclair"}}, ["ÉCLAIRS"]),
        ({"user_id": "ana", "keywords": {"contains": ".*"}}, []),
        ({"user_id": "ana", "created_at": {"gte": "2023-11-14", "lt": "2023-11-15"}}, ["Figs"]),
        ({"user_id": "ana", "updated_at": {"gt": "2024-01-01T00:00:00Z"}}, ["Oboe", "ÉCLAIRS"]),
    ],
)
def test_a_filter_selects_the_same_for_get_all_and_search(filled, filters, expected):
    assert held(filled, filters) == expected


@pytest.mark.parametrize(
    "query",
    [
        "",
        "user_id=",
        "user_id=&agent_id=chef",
        "user_id=ana&agent_id=",
        "user_id=ana&agentId=chef",
        "user_id=ana&user_id=ben",
        "user_id=ana&filters=",
        "user_id=ana&filters={}",
        "user_id=ana&filters=[object Object]",
        "user_id=ana&metadata=[object Object]",
        "filters={'user_id': None}",
        "filters={'user_id': 'ana', 'agent_id': None}",
        "filters={'user_id': 'ana', 'stars': 5}",
        "filters={'user_id': 'ana', 'AND': []}",
        "filters={'user_id': 'ana', 'metadata': {}}",
        "filters={'user_id': 'ana', 'NOT': {'metadata': {'stars': {'$gt': 3}}}}",
        "filters={'user_id': 'ana', 'created_at': {'before': '2020-01-01'}}",
        "filters={'user_id': 'ana', 'created_at': {'lt': 'last year'}}",
        "filters={'user_id': {'ne': 'ana'}}",
        "filters={'OR': [{'user_id': 'ana'}, {'metadata': {'stars': 2}}]}",
        "filters=dict(user_id='ana')",
    ],
)
def test_a_delete_whose_filter_cannot_be_read_is_refused(filled, query):
    response = filled.http.delete(f"/mem0/v1/memories/?{query}")
    assert (response.status_code, list(response.json())) == (422, ["detail"])
    assert filled.post("/mem0/v3/memories/", filters={"user_id": "*"})["count"] == 5


def test_no_route_gives_anything_to_a_key_without_the_right(filled, service):
    before, id = everything(filled), filled.memories(user_id="ana")[0]["id"]
    bodies = {
        "add": {"user_id": "ana", "messages": [{"role": "user", "content": "I ski."}]},
        "search": {"query": "Oboe", "filters": {"user_id": "ana"}},
        "get_all": {"filters": {"user_id": "*"}},
        "update": {"text": "Changed"},
        "batch_update": {"memories": [{"memory_id": id, "text": "Changed"}]},
        "batch_delete": {"memories": [{"memory_id": id}]},
        "feedback": {"memory_id": id, "feedback": "NEGATIVE"},
    }
    others = service.tenant(), filled.with_key(user_id="bob"), filled.with_key(read_only=True)
    for route in router.routes[:-1]:
        [method], path = route.methods, route.path_format.format(id=id, type="user", name="ana")
        request = {"json": bodies.get(route.name), "params": {"user_id": "ana"} if route.name == "delete_all" else {}}
        assert filled.http.request(method, path, headers={"Authorization": "Token no"}, **request).status_code == 401
        stranger, neighbour, reader = (each.http.request(method, path, **request) for each in others)
        assert "Oboe" not in stranger.text + neighbour.text
        assert '"ana"' not in neighbour.text
        assert reader.status_code == (200 if method == "GET" or route.name in ("search", "get_all") else 403)
    assert everything(filled) == before


def test_add_replies_with_the_new_memories_and_a_poll_repeats_that(api):
    picture = {"role": "user", "content": {"type": "image_url", "image_url": {"url": "data:,"}}}
    rules = {"role": "system", "content": "I am a helpful cook."}
    added = add(api, rules, "I live in Oslo.", picture, MAYA, user_id="ana", infer=True)
    assert [each["data"]["memory"] for each in added["results"]] == ["I live in Oslo.", MAYA]
    assert "not read: 1" in added["message"]
    assert api.get(f"/mem0/v1/event/{added['event_id']}/")["results"] == added["results"]
    assert add(api, MAYA, user_id="ana", infer=True)["results"] == []
    [created] = api.get(f"/mem0/v1/memories/{added['results'][1]['id']}/history/")
    assert created["input"] == [{"role": "user", "content": MAYA}]


def test_runs_and_agents_keep_their_own_facts(api):
    for city, ids in {
        "Oslo": {"run_id": "1"},
        "Lyon": {"run_id": "2"},
        "Bern": {"agent_id": "a"},
        "Rome": {"app_id": "a"},
    }.items():
        add(api, f"I live in {city}.", user_id="ana", infer=True, **ids)
    assert len(held(api, {"user_id": "ana"})) == 4
    api.delete("/mem0/v1/memories/", user_id="ana", run_id="1")
    api.delete("/mem0/v2/entities/app/a/")
    assert held(api, {"user_id": "ana"}) == ["I live in Bern.", "I live in Lyon."]
    assert "Oslo" not in everything(api)
    assert api.found("Where do I live?", user_id="ana", scopes=["a"], namespaces=["profile"]) == ["I live in Bern."]


def test_a_resent_chat_does_not_bring_back_what_was_deleted_but_a_new_add_does(api):
    dated = {"user_id": "ana", "infer": True, "timestamp": 1700000000}
    api.delete(f"/mem0/v1/memories/{one(api, MAYA, **dated)}/")
    add(api, MAYA, {"role": "assistant", "content": "Fine."}, "I live in Oslo.", **dated)
    assert "Maya" not in everything(api)
    api.delete("/mem0/v1/memories/", user_id="ana")
    add(api, "I live in Oslo.", **dated)
    assert held(api, {"user_id": "ana"}) == ["I live in Oslo."]


def test_a_delete_by_words_spares_the_other_facts_of_a_message(api):
    add(api, f"I live in Oslo. {MAYA}", user_id="ana", infer=True)
    api.delete("/mem0/v1/memories/", filters=json.dumps({"user_id": "ana", "keywords": {"icontains": "oslo"}}))
    assert held(api, {"user_id": "ana"}) == [MAYA]
    assert "Oslo" not in everything(api)


@pytest.mark.parametrize("linked", [False, True])
def test_a_replaced_memory_is_listed_on_request_and_deleted_with_its_successor_on_request(api, linked):
    oslo, lyon = (one(api, f"I live in {city}.", user_id="ana") for city in ("Oslo", "Lyon"))
    assert held(api, {"user_id": "ana"}) == ["I live in Lyon."]
    assert len(held(api, {"user_id": "ana"}, latest_only=False)) == 2
    assert api.get(f"/mem0/v1/memories/{oslo}/")["replaced_by"] == lyon
    api.delete(f"/mem0/v1/memories/{lyon}/", delete_linked=linked)
    assert held(api, {"user_id": "ana"}) == ([] if linked else ["I live in Oslo."])


def test_a_memory_that_was_forgotten_after_its_replacement_is_not_listed(api):
    oslo, _ = (one(api, f"I live in {city}.", user_id="ana") for city in ("Oslo", "Lyon"))
    api.post(f"/v1/memories/{oslo}/forget")
    assert held(api, {"user_id": "ana"}, latest_only=False) == ["I live in Lyon."]


@pytest.mark.parametrize("infer", [False, True])
def test_an_expired_memory_is_hidden_and_kept(api, infer):
    id = one(api, MAYA, user_id="ana", infer=infer, timestamp=1700000000, expiration_date="2024-08-01")
    assert (held(api, {"user_id": "ana"}), held(api, {"user_id": "ana"}, show_expired=True)) == ([], [MAYA])
    assert api.get(f"/mem0/v1/memories/{id}/")["expiration_date"] == "2024-08-01"
    assert api.get(f"/v1/memories/{id}")["expires_at"] is None
    succeeded(api.http.put(f"/mem0/v1/memories/{id}/", json={"expiration_date": None}))
    assert held(api, {"memory_ids": [id]}) == [MAYA]


@pytest.mark.parametrize(("method", "fields"), [("PUT", {"text": "Changed"}), ("DELETE", {})])
def test_a_batch_with_an_unknown_id_changes_nothing(api, method, fields):
    memories = [{"memory_id": id, **fields} for id in (one(api, "Figs", user_id="ana"), "unknown")]
    assert api.http.request(method, "/mem0/v1/batch/", json={"memories": memories}).status_code == 404
    assert held(api, {"user_id": "ana"}) == ["Figs"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "Name a user_id"),
        ({"user_id": "*"}, "user_id: give one value"),
        ({"user_id": "ana", "filters": {"user_id": "ben"}}, "user_id: give one value"),
        ({"agent_id": "app:x"}, "marks the app"),
        ({"agent_id": "a" * 200, "app_id": "b" * 200}, "at most 256"),
        ({"user_id": "ana", "immutable": True}, "immutable is not supported"),
        ({"user_id": "ana", "timestamp": 1700000000000}, "seconds since 1970"),
        ({"user_id": "ana", "messages": [{"role": "user", "content": " "}]}, "has text"),
    ],
)
def test_an_add_that_cannot_be_done_names_the_cause(api, fields, cause):
    response = api.http.post("/mem0/v3/memories/add/", json={"messages": [{"role": "user", "content": MAYA}]} | fields)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)


def imported(api, content, **owner):
    lines = "".join(f"{json.dumps(line)}\n" for line in memory_lines(content, owner))
    counts = succeeded(api.http.post("/v1/import", content=lines))
    api.finish_jobs()
    return counts["memories"]


def test_the_typescript_shape_keeps_users_times_and_expiry(api):
    results = [
        {
            "id": "1",
            "memory": "Likes figs",
            "userId": "ana",
            "agentId": "chef",
            "createdAt": "2024-07-20T01:00:00.000Z",
        },
        {
            "id": "2",
            "memory": "Is on holiday",
            "userId": "ben",
            "expirationDate": "2024-08-01",
            "categories": ["travel"],
        },
    ]
    with pytest.raises(Invalid, match="several users"):
        imported(api, {"results": results}, user_id="ana")
    with pytest.raises(Invalid, match="several users"):
        imported(api, [{"id": name, "memory": "Swims", "metadata": {"userId": name}} for name in "ab"], user_id="a")
    assert imported(api, {"results": results}) == 2
    [figs] = api.post("/mem0/v3/memories/", filters={"user_id": "*"})["results"]
    assert (figs["user_id"], figs["agent_id"], figs["created_at"]) == ("ana", "chef", "2024-07-20T01:00:00+00:00")
    for categories, expected in (("travel", 1), ({"contains": "rave"}, 1), ({"in": ["rave"]}, 0)):
        assert len(held(api, {"user_id": "*", "categories": categories}, show_expired=True)) == expected


@pytest.mark.parametrize("updated_at", ["2024-01-01T00:00:00Z", "2024-06-01T00:00:01Z"])
def test_the_hosted_shape_keeps_runs_apps_and_replacements(api, updated_at):
    ids = {"user_id": "ana", "session_id": "r1", "app_id": "ios"}
    old = {"id": "1", "memory": "Takes the bus", "created_at": "2024-01-01T00:00:00Z", "updated_at": updated_at}
    new = {"id": "2", "memory": "Has a new bicycle", "created_at": "2024-06-01T00:00:00Z", **ids}
    orphan = old | {"id": "3", "memory": "Owns a kayak", "replaced_by": "gone", **ids}
    pages = [
        {"results": [new, {"id": "4", "memory": "Be brief", "agent_id": "chef"}]},
        {"results": [new, old | ids | {"replaced_by": "2"}, orphan]},
    ]
    assert (imported(api, pages), imported(api, pages)) == (4, 0)
    assert held(api, {"user_id": "ana", "run_id": "r1", "app_id": "ios"}) == ["Has a new bicycle"]
    assert held(api, {"user_id": "ana"}, latest_only=False) == ["Has a new bicycle", "Takes the bus"]
    assert held(api, {"agent_id": "chef"}) == ["Be brief"]
    assert (
        api.found("How do I get to work?", user_id="ana", scopes=["app:ios"], as_of="2024-03-01")[0] == "Takes the bus"
    )
