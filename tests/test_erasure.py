import pytest

from recalld.services.upkeep import service as upkeep
from tests.service import eventually
from tests.test_memories import days_from_now


def event_texts(api, **owner):
    return [event["text"] for event in api.every("/v1/events", **(owner or {"user_id": "u"}))]


def test_an_erased_memory_is_gone_from_every_route(api):
    kept = api.remember("I keep a sourdough starter.")
    memory = api.remember("I owe the quarryman money.", links=[kept["id"]])

    assert api.delete(f"/v1/memories/{memory['id']}")["memories"] == 1

    for path in (f"/v1/memories/{memory['id']}", f"/v1/memories/{memory['id']}/history"):
        assert api.http.get(path).status_code == 404
    assert api.http.delete(f"/v1/memories/{memory['id']}").status_code == 404
    assert memory["id"] not in str([api.memories(status="all"), api.ask("quarryman")])


def test_erasing_a_memory_blanks_what_stated_it_and_spares_the_rest(api):
    said = {"role": "user", "content": "I live in Tromsø. I play the oboe.", "external_id": "m1"}
    [event] = api.say(said, capture=False)
    memory = api.remember("I live in Tromsø.")

    assert api.delete(f"/v1/memories/{memory['id']}")["blanked_ids"] == [event["id"]]
    api.say(said)
    api.finish_jobs()

    [text] = event_texts(api)
    assert "Tromsø" not in str([text, api.ask("Tromsø"), api.memories()])
    assert text.endswith("I play the oboe.")


def test_erasing_a_memory_blanks_the_reply_that_took_it_up(api):
    reply = {"role": "assistant", "content": "Sorry to hear about the psoriasis. Shall we go on with the budget?"}
    api.say("I was diagnosed with psoriasis last year.", reply, session_id="s")
    api.finish_jobs()
    [memory] = api.memories()

    assert len(api.delete(f"/v1/memories/{memory['id']}")["blanked_ids"]) == 2

    [found] = api.found("psoriasis")
    assert found.strip("█ ") == "Shall we go on with the budget?"


def test_a_captured_memory_that_a_person_rewrote_outlives_its_chat(api):
    api.say("I live in Oslo.", session_id="s")
    api.finish_jobs()
    api.patch(f"/v1/memories/{api.memories()[0]['id']}", text="I live at Storgata 5 in Oslo.")
    api.delete("/v1/events", user_id="u", session_id="s")
    assert api.found("where do I live?") == ["I live at Storgata 5 in Oslo."]


@pytest.mark.parametrize("last_word", [None, "Standup is at ten."])
def test_erasing_a_user_takes_back_their_edits_of_anothers_memory(api, last_word):
    ann, bob = (api.with_key(user_id=name, space_ids=["team"]) for name in ("ann", "bob"))
    path = f"/v1/memories/{bob.remember('Standup is at nine.', space_id='team')['id']}"
    ann.patch(path, text="Standup is at nine, after my dialysis.", metadata={"why": "dialysis"})
    if last_word:
        bob.patch(path, text=last_word)

    ann.delete("/v1/owners", user_id="ann")

    assert api.get(path)["text"] == (last_word or "Standup is at nine.")
    assert "dialysis" not in api.http.get("/v1/export", params={"space_id": "team"}).text


def test_keep_sources_leaves_the_events(api):
    api.say("I live in Tromsø.", capture=False)
    api.delete(f"/v1/memories/{api.remember('I live in Tromsø.')['id']}", keep_sources=True)
    assert event_texts(api) == ["I live in Tromsø."]


def test_erasing_an_event_or_a_chat_takes_only_that(api):
    first, _ = api.say("one", "two", session_id="a")
    api.say("three", "four", session_id="b")
    api.remember("The cart is empty.", namespace="session", session_id="b")

    assert api.delete(f"/v1/events/{first['id']}")["events"] == 1
    assert api.delete("/v1/events", user_id="u", session_id="b")["events"] == 2
    assert event_texts(api) == api.found("three") == ["two"]


@pytest.mark.parametrize(
    "url",
    [
        "/v1/owners",
        "/v1/owners?user_id=",
        "/v1/owners?userid=u",
        "/v1/events?user_id=u",
        "/v1/events?session_id=s",
        "/v1/events?user_id=u&session_id=",
        "/v1/events?user_id=u&session=s",
        "/v1/owners?user_id=u&session_id=s",
    ],
)
def test_an_erasure_without_an_exact_target_is_refused(api, url):
    api.say("keep me", session_id="s")
    assert api.http.delete(url).status_code == 422
    assert event_texts(api) == ["keep me"]


@pytest.mark.parametrize("name", ["*", "%", "_", "U", "u "])
def test_an_owner_id_is_no_pattern(api, name):
    api.say("keep me")
    api.say("erase me", user_id=name)
    assert api.delete("/v1/owners", user_id=name)["events"] == 1
    assert [owner["user_id"] for owner in api.get("/v1/owners")["items"]] == ["u"]


def test_erasing_a_user_covers_what_they_alone_wrote_in_spaces(api):
    ann, bob = (api.with_key(user_id=name, space_ids=["team"]) for name in ("ann", "bob"))
    ann.remember("I keep ferrets.", user_id="ann")
    ann.say("Morning all", space_id="team")
    bob.remember("The retro is on Fridays.", space_id="team")
    ann.remember("The retro is on Mondays.", space_id="team")
    for member in (ann, bob):
        member.remember("We deploy with Nomad.", space_id="team")

    erased = ann.delete("/v1/owners", user_id="ann")

    assert (erased["events"], erased["memories"]) == (1, 2)
    left = api.memories(space_id="team")
    assert {(each["text"], each["author"]) for each in left} == {
        ("The retro is on Fridays.", "bob"),
        ("We deploy with Nomad.", "bob"),
    }
    assert "'ann'" not in str([api.get(f"/v1/memories/{each['id']}/history") for each in left])


def test_a_new_owner_of_an_erased_name_starts_empty(api):
    api.say("I live in Oslo.")
    api.delete("/v1/owners", user_id="u")
    api.say("Hello again")
    api.finish_jobs()
    assert (api.found("Oslo"), api.memories()) == (["Hello again"], [])


def test_an_expired_memory_leaves_at_once_and_is_erased_after_the_grace(api):
    in_grace = api.remember("The door code is on the lid.", expires_at=days_from_now(-1))
    past_grace = api.remember("The alarm code is in the drawer.", expires_at=days_from_now(-8))
    assert api.found("code") == []

    upkeep.run(api.service.runtime)

    assert api.memory(in_grace)["status"] == "expired"
    assert api.http.get(f"/v1/memories/{past_grace['id']}").status_code == 404


def test_retention_erases_old_events_and_keeps_their_facts(api):
    api.patch("/v1/owners", user_id="u", retention_days=30)
    api.say({"role": "user", "content": "I am allergic to walnuts.", "occurred_at": days_from_now(-31)}, "Hello")
    api.finish_jobs()

    upkeep.run(api.service.runtime)

    [memory] = api.memories()
    assert (event_texts(api), "walnuts" in memory["text"], memory["source_ids"]) == (["Hello"], True, [])


def test_the_scheduler_decays_and_scrubs_by_itself(start_service, only_sqlite):
    service = start_service(upkeep_seconds=0.2, scrub_seconds=0.2)
    api, folder = service.tenant(), service.runtime.settings.data_dir
    faded = api.remember("I like rhubarb.", occurred_at=days_from_now(-400))
    [event] = api.say("quincunx-marker", capture=False)

    def in_files():
        return any(b"quincunx" in path.read_bytes() for path in folder.glob("recalld.db*") if "shm" not in path.name)

    assert in_files()
    api.delete(f"/v1/events/{event['id']}")
    eventually(lambda: "recalld_scrub_due 0" in service.admin.http.get("/metrics").text)
    assert not in_files()
    eventually(lambda: api.memory(faded)["status"] == "dormant")
