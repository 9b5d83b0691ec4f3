"""A decision does what it says, at the time that it is about and to the records that were named."""

import pytest

from tests.service import succeeded


def current(api, **owner):
    return sorted(each["text"] for each in api.memories(**owner))


def held(api, as_of):
    return api.found("Where do I live?", as_of=as_of, kinds=["memory"])


@pytest.mark.parametrize("key", [None, "home"])
def test_a_past_value_is_corrected_for_its_own_time(api, key):
    api.remember("I live in Rome.", occurred_at="2022-01-01", key=key)
    oslo = api.remember("I live in Oslo.", occurred_at="2024-01-01", key=key)
    api.remember("I live in Lyon.", occurred_at="2025-01-01", key=key)
    bergen = api.post("/v1/feedback", id=oslo["id"], correction="I live in Bergen.")["correction"]
    assert [held(api, f"{year}-06-01") for year in (2023, 2024)] == [["I live in Rome."], ["I live in Bergen."]]
    assert current(api) == ["I live in Lyon."]
    api.delete(f"/v1/memories/{bergen['id']}")
    assert (held(api, "2024-06-01"), current(api)) == (["I live in Oslo."], ["I live in Lyon."])


def test_feedback_on_a_query_about_the_past_teaches_that_query_alone(api):
    api.remember("My hobby is chess.", occurred_at="2020-01-01")
    knitting = api.remember("I knit socks.", occurred_at="2020-01-01")
    past = {"text": "What is my hobby?", "as_of": "2021-01-01"}
    api.post("/v1/feedback", id=knitting["id"], signal=1, query_id=api.ask(**past)["id"])
    assert (api.found(**past)[0], api.found(past["text"])[0]) == ("I knit socks.", "My hobby is chess.")


@pytest.fixture
def three_in_dispute(api):
    api.patch("/v1/owners", user_id="u", narrative=True)
    return [api.remember(f"Queen Ysolde is {age}.") for age in (40, 52, 61)]


def test_settling_touches_only_the_rivals_that_were_named(api, three_in_dispute):
    first, second, third = three_in_dispute
    path = f"/v1/memories/{first['id']}/settle"
    assert api.post(path, rival_ids=[second["id"]])["disputed_with"] == [third["id"]]
    assert current(api) == [first["text"], third["text"]]
    refusal = api.http.post(path, json={"rival_ids": [second["id"], third["id"]]})
    assert (refusal.status_code, "rival_ids.0" in refusal.text, len(current(api))) == (409, True, 2)


def test_all_hold_leaves_none_of_them_in_dispute(api, three_in_dispute):
    api.post(f"/v1/memories/{three_in_dispute[0]['id']}/settle", keep_both=True)
    assert (len(current(api)), api.memories(disputed=True)) == (3, [])


def test_a_memory_that_is_dated_ahead_can_be_forgotten(api):
    api.remember("I live in Oslo.", occurred_at="2020-01-01")
    path = f"/v1/memories/{api.remember('I live in Rome.', occurred_at='2999-01-01')['id']}"
    assert api.post(f"{path}/forget")["status"] == "superseded"
    assert (current(api), held(api, "2999-06-01")) == (["I live in Oslo."], ["I live in Oslo."])
    api.post(f"{path}/undo")
    assert held(api, "2999-06-01") == ["I live in Rome."]


def test_a_memory_that_is_dated_ahead_can_be_corrected(api):
    api.remember("I live in Oslo.", occurred_at="2020-01-01")
    rome = api.remember("I live in Rome.", occurred_at="2999-01-01")
    assert api.post("/v1/feedback", id=rome["id"], correction="I live in Milan.")["status"] == "superseded"
    assert (api.found("Where do I live?")[0], held(api, "2999-06-01")) == ("I live in Oslo.", ["I live in Milan."])


def test_a_key_holds_one_value_after_an_undo(api):
    first = api.remember("12 Mill Lane", key="shipping")
    api.post(f"/v1/memories/{first['id']}/forget")
    api.remember("4 Quay Street", key="shipping")
    api.post(f"/v1/memories/{first['id']}/undo")
    assert current(api) == ["12 Mill Lane"]


def test_a_new_version_ends_the_correction_of_a_passage_and_keeps_the_metadata(api):
    def publish(days, **fields):
        text = f"# Returns\n\nWe refund for {days} days.\n\n# Hours\n\nWe open at nine."
        return api.post("/v1/documents", user_id="u", name="shop.md", text=text, **fields)

    document = publish(30, metadata={"shop": "north"})
    returns, hours = api.get(f"/v1/documents/{document['id']}/passages")["items"]
    api.post("/v1/feedback", id=returns["id"], correction="We refund for 45 days.")
    api.post("/v1/feedback", id=hours["id"], correction="We open at ten.")
    assert publish(60)["metadata"] == {"shop": "north"}
    assert "60 days" in api.found("How long do we refund?", metadata={"shop": "north"})[0]
    assert current(api) == ["We open at ten."]
    assert publish(60, metadata={})["metadata"] == {}


def test_the_longest_document_names_are_told_apart(api):
    start = "".join(chr(0x4E00 + number * 7919 % 20000) for number in range(1023))
    posted = [
        succeeded(api.http.post("/v1/documents", json={"user_id": "u", "name": start + end, "text": end}))
        for end in "abb"
    ]
    assert sorted(each["id"] for each in api.every("/v1/documents", user_id="u", limit=1)) == sorted(
        {each["id"] for each in posted}
    )
    assert posted[0]["id"] != posted[1]["id"] == posted[2]["id"]
