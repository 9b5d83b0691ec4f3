"""Export, erase and import gives back what was there."""

import pytest

from tests.service import succeeded


def export(api, **scope):
    return api.http.get("/v1/export", params=scope).text


def load(api, content, **parameters):
    return succeeded(api.http.post("/v1/import", content=content, params=parameters))


def state(api):
    fields = ("text", "status", "key", "metadata", "keywords")
    found = api.memories(space_id="team", status="all")
    return {each["id"]: ([each[name] for name in fields], round(each["weight"], 2)) for each in found}


@pytest.mark.parametrize("scope", [{"user_id": "ann"}, {"all": True}])
@pytest.mark.parametrize("own_key", [False, True])
def test_a_members_work_in_a_space_comes_back(api, scope, own_key):
    ann, bob = (api.with_key(user_id=name, space_ids=["team"]) for name in ("ann", "bob"))
    texts = ["The retro is in room 4.", "Standup is at nine.", "The wiki is on the intranet."]
    wrong, edited, liked = (bob.remember(text, space_id="team", metadata={"by": "bob"}) for text in texts)
    ann.post("/v1/feedback", id=wrong["id"], correction="No, the canteen")
    ann.patch(f"/v1/memories/{edited['id']}", text="Standup is at ten.", key="standup")
    ann.post("/v1/feedback", id=liked["id"], signal=1)
    before, file = state(api), export(*([ann] if own_key and "user_id" in scope else [api]), **scope)

    api.delete("/v1/owners", user_id="ann")
    assert sorted(each["text"] for each in api.memories(space_id="team")) == sorted(texts)
    importer = api.with_key(user_id="ann", space_ids=["team"]) if own_key and "user_id" in scope else api
    for _ in range(2):
        load(importer, file)
        assert state(api) == before


def test_a_users_key_exports_all_that_it_can_erase_and_nothing_of_others(api):
    note = api.remember("The retro is on Fridays.", space_id="team", author="ann")
    api.with_key(user_id="bob", space_ids=["team"]).patch(f"/v1/memories/{note['id']}", text="Bob's own words.")
    api.remember("I keep ferrets.", user_id="ann")
    file = export(api.with_key(user_id="ann"), user_id="ann")
    assert ("on Fridays" in file, "own words" in file) == (True, False)

    api.delete("/v1/owners", user_id="ann")
    imported = load(api.with_key(user_id="ann", read_space_ids=["team"]), file)
    assert (imported["memories"], imported["unwritable_space_ids"]) == (1, ["team"])


def test_a_member_does_not_see_how_another_voted(api):
    note = api.remember("The retro is on Fridays.", space_id="team")
    api.with_key(user_id="bob", space_ids=["team"]).post("/v1/feedback", id=note["id"], signal=0)
    reader = api.with_key(user_id="ann", read_space_ids=["team"])
    assert "bob" not in export(reader, space_id="team") + str(reader.get(f"/v1/memories/{note['id']}/history"))


def test_another_tenants_export_is_refused_unless_it_is_named(api, service):
    api.remember("I keep ferrets.")
    other, file = service.tenant(), export(api, user_id="u")
    refusal = other.http.post("/v1/import", content=file)
    assert (refusal.status_code, api.tenant in refusal.text, other.memories()) == (409, True, [])
    assert load(other, file, from_tenant=api.tenant)["tenant"] == other.tenant


def test_whatever_was_accepted_can_be_imported(api, service):
    deepest = {"a": 1}
    for _ in range(31):
        deepest = {"a": deepest}
    member = api.with_key(user_id="u", space_ids=["team"])
    for time in ("9998-12-31T23:59:59-23:59", "0002-01-01T00:00:00+23:59"):
        fields = {"space_id": "team", "occurred_at": time, "expires_at": time, "metadata": deepest}
        memory = member.remember(f"The date is {time}.", **fields)
        member.remember(memory["text"], **fields)
        member.patch(
            f"/v1/memories/{memory['id']}", metadata={"b": deepest["a"]}, expires_at=None, occurred_at="2020-01-01"
        )
        member.say({"role": "user", "content": "Hello", "occurred_at": time})
    assert load(service.tenant(), export(api, all=True), from_tenant=api.tenant)["events"] == 2
