import pytest

from recalld.text.tokens import count_tokens

LONG_AGO = "2015-01-01"


def summary(api, **parameters):
    return api.get("/v1/summaries", user_id="u", **parameters)


def profile(api, **parameters):
    return api.get("/v1/profile", user_id="u", **parameters)


def remember_many(api, count):
    memories = [{"user_id": "u", "text": f"Parcel {7000 + n} is on shelf {n} of the depot."} for n in range(count)]
    return api.post("/v1/memories/batch", memories=memories)["memories"]


def test_each_level_holds_whole_memories_within_its_budget(api):
    essential = [
        api.remember("I'm allergic to latex.", pinned=True),
        api.remember("I live in Oslo.", occurred_at=LONG_AGO),
    ]
    text_of = {
        each["id"]: each["text"] for each in (*essential, api.remember("I keep bees."), *remember_many(api, 110))
    }
    short, medium, full = (summary(api, level=level) for level in ("l0", "l1", "l2"))
    for each in (short, medium):
        assert each["text"].splitlines() == [text_of[source] for source in each["source_ids"]]
        assert each["text"].startswith("I'm allergic to latex.\nI live in Oslo.")
    assert 35 < short["tokens"] == count_tokens(short["text"]) <= 50
    assert 400 < medium["tokens"] <= 500
    assert sorted(full["source_ids"]) == sorted(text_of)


def test_a_short_summary_covers_different_topics(api):
    api.remember("I keep bees.")
    remember_many(api, 12)
    assert "I keep bees." in summary(api, level="l0")["text"]


def test_budgets_are_settings(start_service):
    api = start_service(summary_l0_tokens=20).tenant()
    remember_many(api, 3)
    assert len(summary(api, level="l0")["source_ids"]) == 1


@pytest.mark.parametrize("level", ["l0", "l1", "l2"])
def test_nothing_superseded_expired_or_erased_is_shown(api, level):
    api.remember("I live in Oslo.")
    erased = api.remember("I keep bees.")
    assert "Oslo" in summary(api, level=level)["text"]
    api.remember("I just moved to Lyon.")
    api.remember("I have a cold.", occurred_at=LONG_AGO, expires_at="2015-01-09")
    api.delete(f"/v1/memories/{erased['id']}")
    assert summary(api, level=level)["text"] == "I just moved to Lyon."
    assert profile(api)["facts"] == {"home": ["Lyon"]}


def test_a_summary_can_be_of_a_namespace_or_a_session(api):
    api.remember("The deadline is in June.", namespace="project")
    api.say("I keep bees. I play the oboe.", session_id="a")
    api.say("I keep bees.", session_id="b")
    api.finish_jobs()
    assert summary(api, namespace="project")["text"] == "The deadline is in June."
    assert summary(api, session_id="b")["text"] == "I keep bees."


def test_the_profile_gives_keys_and_values(api):
    api.remember("12 Mill Lane", key="shipping_address")
    api.say(
        "My name is Ana. I'm allergic to latex. I'm allergic to kiwi. My aunt lives in Lyon. I spent $4 on tea today."
    )
    api.finish_jobs()
    facts = {key: sorted(values) for key, values in profile(api)["facts"].items()}
    assert facts == {
        "name": ["Ana"],
        "allergy": ["kiwi", "latex"],
        "my aunt: home": ["Lyon"],
        "shipping_address": ["12 Mill Lane"],
    }


def test_a_cut_profile_says_so_and_keeps_an_old_name(api):
    api.remember("My name is Ana.", occurred_at=LONG_AGO)
    remember_many(api, 6)
    cut = profile(api, limit=2)
    assert (cut["truncated"], cut["facts"]["name"], profile(api)["truncated"]) == (True, ["Ana"], False)


@pytest.mark.parametrize("path", ["/v1/summaries", "/v1/profile", "/v1/stats"])
def test_another_owners_memories_are_out_of_reach(api, path):
    empty = api.get(path, user_id="u")
    api.remember("I keep bees.")
    assert api.get(path, user_id="u") != empty
    assert (
        api.get(path, user_id="U")
        == api.get(path, space_id="u")
        == api.service.tenant().get(path, user_id="u")
        == empty
    )
    assert api.with_key(user_id="v").http.get(path, params={"user_id": "u"}).status_code == 403


def test_stats_count_what_the_key_reaches(api):
    api.say("I keep bees. I play the oboe.", session_id="a")
    api.say("I keep bees.", session_id="b")
    api.remember("The sale is on.", namespace="project", occurred_at=LONG_AGO, expires_at="2015-01-09")
    liked = api.remember("I knit.", user_id="v")
    api.finish_jobs()
    api.ask("knitting", user_id="v")
    api.ask("bees")
    api.post("/v1/feedback", id=liked["id"], signal=1)
    stats = api.get("/v1/stats")
    assert {kind: amount["count"] for kind, amount in stats["kinds"].items()} == {"event": 2, "memory": 4, "passage": 0}
    assert stats["namespaces"]["project"] == stats["statuses"]["expired"] == {"count": 1, "tokens": 4}
    assert stats["rates"] == {"expiry": 0.25, "promotion": 0.5, "feedback": 0.5, "positive_feedback": 1}
    assert stats["jobs"] == {"pending": 0, "failed": 0, "messages": 0}
    assert api.with_key(user_id="v").get("/v1/stats")["kinds"]["memory"]["count"] == 1


@pytest.mark.parametrize("level", ["l0", "l2"])
def test_a_summary_gives_a_key_that_the_text_does_not(api, level):
    api.remember("42", key="shoe_size")
    api.remember("My seat is 9C.", key="seat")
    assert sorted(summary(api, level=level)["text"].split("\n\n" if level == "l2" else "\n")) == [
        "My seat is 9C.",
        "shoe size: 42",
    ]


def test_what_has_not_begun_is_a_plan(api):
    api.remember("I live in Oslo.")
    api.remember("I live in Rome.", occurred_at="2099-03-01")
    api.remember("I'm starting a job at Acme in March 2099.")
    api.remember("My deadline is 4 May 2099.")
    facts = profile(api)["facts"]
    assert sorted(facts.pop("plan")) == [
        "From 2099-03-01: I live in Rome.",
        "I'm starting a job at Acme in March 2099.",
    ]
    assert facts == {"home": ["Oslo"], "deadline": ["4 May 2099"]}
    assert "From 2099-03-01: I live in Rome." in summary(api)["text"]


def test_a_fact_without_a_named_attribute_stays_whole_in_the_profile(api):
    api.remember("I take the bus when it rains.", type="fact")
    api.remember("I can't stand olives.")
    assert profile(api)["facts"] == {"fact": ["I take the bus when it rains."], "dislikes": ["olives"]}


def test_a_new_delivery_address_replaces_the_old(api):
    api.say("ship it to 3 Quay Road", session_id="a")
    api.finish_jobs()
    assert "3 Quay Road" in summary(api)["text"]
    api.say("I have a parcel coming. it's now 80 Pine Street", session_id="b")
    api.finish_jobs()
    assert profile(api)["facts"]["address"] == ["80 Pine Street"]


def test_an_old_allergy_stays_in_the_profile(api):
    api.remember("I am allergic to peanuts.", occurred_at=LONG_AGO)
    api.remember("I like jazz.", occurred_at=LONG_AGO)
    assert api.post("/v1/consolidations", user_id="u")["dormant"] == 1
    assert profile(api)["facts"] == {"allergy": ["peanuts"]}


def test_the_profile_keeps_a_names_capitals_and_no_happening(api):
    api.remember("Priya Nair lives in Rome.")
    api.remember("I had lunch with Tom yesterday.")
    assert profile(api)["facts"] == {"Priya Nair: home": ["Rome"]}
