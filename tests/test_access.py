from itertools import product

import pytest

from tests.service import Api, eventually

LOOKALIKES = ["a", "A", "a:b", "a/b", "a b", "a ", "á"]


def test_owners_with_similar_names_are_separate_in_every_route(api):
    owners = [{field: name} for field, name in product(["user_id", "space_id"], LOOKALIKES)]
    for number, owner in enumerate(owners):
        api.remember(f"The locker number is {number}.", **owner)
        api.say(f"Locker {number}", capture=False, **owner)

    for number, owner in enumerate(owners):
        own = {f"The locker number is {number}.", f"Locker {number}"}
        asked = {"space_ids": [owner["space_id"]]} if "space_id" in owner else owner
        assert set(api.found("locker", **asked)) == own
        assert {each["text"] for each in (*api.memories(**owner), *api.every("/v1/events", **owner))} == own
    assert len(list(api.every("/v1/owners", limit=3))) == len(owners)


def test_tenants_share_nothing(api, service):
    memory = api.remember("I keep bees.")
    other = service.tenant()

    assert (other.found("bees"), other.memories(), other.get("/v1/owners")["items"]) == ([], [], [])
    assert (
        other.http.post("/v1/memories", json={"user_id": "u", "text": "x", "links": [memory["id"]]}).status_code == 422
    )
    other.delete("/v1/owners", user_id="u")
    assert api.found("bees") == ["I keep bees."]


def test_a_bound_key_reaches_its_user_and_spaces_alone(api):
    for owner in ({"user_id": "ann"}, {"user_id": "bob"}, {"space_id": "team"}, {"space_id": "kb"}, {"space_id": "hr"}):
        api.remember("The kettle is in the kitchen.", **owner)
    ann = api.with_key(user_id="ann", space_ids=["team"], read_space_ids=["kb"])

    def writes(**owner):
        return ann.http.post("/v1/memories", json={"text": "I row.", **owner}).status_code

    assert [writes(user_id="ann"), writes(space_id="team")] == [201, 201]
    assert [writes(user_id="bob"), writes(space_id="kb"), writes(space_id="hr"), writes(space_id="ann")] == [403] * 4
    assert writes(space_id="team", author="bob") == 403
    assert ann.memories(space_id="team")[0]["author"] == "ann"
    assert len(ann.memories(space_id="kb")) == 1
    assert [each["user_id"] or each["space_id"] for each in ann.every("/v1/owners")] == ["kb", "team", "ann"]
    assert ann.http.post("/v1/queries", json={"user_id": "ann", "space_ids": ["hr"], "text": "x"}).status_code == 403
    assert ann.http.delete("/v1/owners", params={"space_id": "team"}).status_code == 403
    assert ann.get("/v1/keys/current")["read_space_ids"] == ["kb"]


def test_a_key_for_spaces_alone_reaches_no_user(api):
    assert api.with_key(space_ids=["team"]).http.get("/v1/memories", params={"user_id": "u"}).status_code == 403


@pytest.mark.parametrize("binding", [{"space_ids": []}, {"user_id": None}])
def test_an_empty_binding_does_not_give_the_whole_tenant(service, binding):
    assert service.admin.http.post("/v1/keys", json={"tenant": "t", **binding}).status_code == 422


def test_a_link_cannot_cross_owners(api):
    private = api.remember("I am job hunting.")
    body = {"space_id": "team", "text": "x", "links": [private["id"]]}
    assert api.http.post("/v1/memories", json=body).status_code == 422


def test_a_revoked_key_stops_at_once_and_keys_are_listed_without_their_secret(service):
    issued = service.admin.post("/v1/keys", tenant="shop")
    client = Api(service, issued["key"], "shop")
    assert client.memories() == []
    listed = list(service.admin.every("/v1/keys", limit=500))
    assert issued["id"] in str(listed)
    assert issued["key"] not in str(listed)

    service.admin.delete(f"/v1/keys/{issued['id']}")

    assert client.http.get("/v1/owners").status_code == 401


def test_a_key_has_a_name_and_a_last_use_and_is_refused_once_it_expires(service):
    def listed():
        return next(each for each in service.admin.every("/v1/keys", limit=500) if each["id"] == issued["id"])

    issued = service.admin.post("/v1/keys", name="shop bot", tenant="shop", expires_at="2999-01-01")
    assert (listed()["name"], listed()["expires_at"], listed()["last_used_at"]) == (
        "shop bot",
        "2999-01-01T00:00:00Z",
        None,
    )
    client = Api(service, issued["key"], "shop")
    client.memories()
    assert listed()["last_used_at"] >= issued["created_at"]

    with service.runtime.database.write() as conn:
        conn.exec_driver_sql(f"UPDATE keys SET expires_at = 86400 WHERE id = '{issued['id']}'")
    refused = client.http.get("/v1/owners")
    assert (refused.status_code, "expired on 1970-01-02" in refused.json()["detail"]) == (401, True)


@pytest.mark.parametrize("body", [{"expires_at": "1970-01-01"}, {"metrics_only": True, "user_id": "u"}])
def test_a_key_that_could_not_do_what_it_says_is_not_made(service, body):
    assert service.admin.http.post("/v1/keys", json=body).status_code == 422


def test_a_key_for_the_metrics_is_refused_by_mcp_too(api):
    assert api.with_key(metrics_only=True).http.post("/mcp", json={}).status_code == 403


def test_owners_and_tenants_are_listed_with_their_counts_and_last_activity(api, service):
    for city in ("Oslo", "Lyon"):
        api.remember(city, key="home")
        api.post("/v1/documents", user_id="u", name="notes.md", text=f"Notes on {city}.")
    api.say("One", "Two", "Three", capture=False)
    api.patch("/v1/owners", space_id="empty")
    unused = service.tenant()

    space, user = api.every("/v1/owners")
    assert [(each["memories"], each["events"], each["passages"]) for each in (space, user)] == [(0, 0, 0), (1, 3, 1)]
    assert space["last_active_at"] is None
    api.ask("Where is home?")
    active = eventually(
        lambda: (at := api.get("/v1/owners")["items"][1]["last_active_at"]) > user["last_active_at"] and at
    )

    tenants = {each.pop("name"): each for each in service.admin.every("/v1/tenants", limit=7)}
    assert tenants[api.tenant] == {"users": 1, "spaces": 1, "keys": 1, "last_active_at": active}
    assert tenants[unused.tenant] == {"users": 0, "spaces": 0, "keys": 1, "last_active_at": None}


def test_issuing_a_key_can_be_retried(service):
    def issue():
        return service.admin.http.post("/v1/keys", json={"tenant": "t"}, headers={"Idempotency-Key": "once"}).json()

    assert issue()["key"] == issue()["key"]


def test_keys_are_stored_hashed(api, service, only_sqlite):
    stored = b"".join(path.read_bytes() for path in service.runtime.settings.data_dir.glob("recalld.db*"))
    assert api.tenant.encode() in stored
    assert api.key.encode() not in stored


@pytest.mark.parametrize("header", ["", "Bearer", "Basic abc", "Bearer wrong", "Bearer é".encode()])
def test_a_bad_key_is_a_401_that_says_how_to_get_one(api, header):
    response = api.http.get("/v1/owners", headers={"Authorization": header})
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
    assert "recalld keys show" in response.json()["detail"]


def test_no_other_origin_may_call(api):
    headers = {"Origin": "https://example.com", "Access-Control-Request-Method": "GET"}
    for response in (api.http.options("/v1/owners", headers=headers), api.http.get("/v1/owners", headers=headers)):
        assert "access-control-allow-origin" not in response.headers
