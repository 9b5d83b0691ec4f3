"""A write never vanishes, and a fact that keeps changing costs no more than its changes."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

DIFFERENT = [
    ("I take .5 mg of lorazepam.", "I take 5 mg of lorazepam."),
    ("I seldom cook.", "I usually cook."),
    ("I am slightly allergic to kiwi.", "I am extremely allergic to kiwi."),
    ("My locker code is 40 71.", "My locker code is 71 40."),
    ("My address is Unit 3, 27 Elm Row.", "My address is Unit 27, 3 Elm Row."),
    ("I have 4 hens and 2 ducks.", "I have 2 hens and 4 ducks."),
    ("My name is Julian.", "My name is Juliane."),
    ("My name is Scott Thomas.", "My name is Thomas Scott."),
    ("My name is Rene.", "My name is René."),
    ("The column is order.", "The column is orders."),
    ("The quota is 50 Gb.", "The quota is 50 GB."),
    ("Call grep with -i.", "Call grep with -I."),
    ("My blood group is O+.", "My blood group is O-."),
    ("The tool needs Node >= 20.", "The tool needs Node < 20."),
]
OWNERS = (f"owner-{number}" for number in count())


def exported(api, **owner):
    return [json.loads(line) for line in api.http.get("/v1/export", params=owner).text.splitlines()]


@pytest.mark.parametrize(("earlier", "later"), DIFFERENT)
def test_another_value_is_no_repeat(api, earlier, later):
    api.remember(earlier)
    assert api.remember(later)["text"] == later
    for text in (earlier, later):
        api.remember(text, key="slot", user_id="keyed")
    assert [each["text"] for each in api.memories(user_id="keyed")] == [later]


def test_a_repeat_in_other_words_is_kept_in_the_history(api):
    first = api.remember("I am allergic to kiwi.")
    assert [api.remember(text)["id"] for text in ("I am  allergic to kiwi!", "i'm allergic to kiwi")] == [
        first["id"]
    ] * 2
    history = api.get(f"/v1/memories/{first['id']}/history")["items"]
    assert [entry["wording"] for entry in history] == [None, None, "i'm allergic to kiwi"]


def test_under_a_key_the_last_wording_is_the_current_text(api):
    api.remember("I am allergic to kiwi.", key="allergy")
    api.remember("I'm allergic to kiwi.", key="allergy")
    assert [each["text"] for each in api.memories()] == ["I'm allergic to kiwi."]


POSTS = st.fixed_dictionaries(
    {
        "text": st.builds(
            "{} {} {}{}".format,
            st.sampled_from(["I", "i", "We", "Well, I"]),
            st.sampled_from(["live in", "often visit", "visit", "don't visit", "have 2"]),
            st.sampled_from(["Oslo", "oslo", "Lyon", "cats", "cat"]),
            st.sampled_from(["", ".", " now.", "?"]),
        ),
        "key": st.sampled_from([None, None, "a", "b"]),
        "occurred_at": st.sampled_from([None, "2020-01-01", "2022-01-01", "2999-01-01"]),
    }
)


@settings(max_examples=30)
@given(st.lists(st.lists(POSTS, min_size=1, max_size=4), min_size=1, max_size=4))
def test_every_distinct_text_that_was_posted_is_in_the_export(service, batches):
    api, owner = service.tenant(), next(OWNERS)
    for batch in batches:
        api.post("/v1/memories/batch", memories=[post | {"user_id": owner} for post in batch])
    kept = {line.get("text") or line.get("words", {}).get("text", "") for line in exported(api, user_id=owner)}
    assert {post["text"].rstrip(".") for batch in batches for post in batch} <= {text.rstrip(".") for text in kept}
    service.close_clients()


def test_a_batch_may_repeat_one_text_with_many_keywords(api):
    batch = [{"user_id": "u", "text": "I play the viola.", "keywords": [f"tag{number}"]} for number in range(40)]
    api.post("/v1/memories/batch", memories=batch)
    assert [len(memory["keywords"]) for memory in api.memories()] == [40]


def alternating(days):
    start = datetime(2020, 1, 1, tzinfo=UTC)
    return [
        (f"My favourite drink is {('tea', 'cocoa')[day % 2]}.", (start + timedelta(days=day)).isoformat())
        for day in range(days)
    ]


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize("way", ["chat", "batch", "one by one"])
def test_a_fact_that_alternates_has_one_period_and_a_few_rows_for_each_day(api, way, newest_first):
    days = alternating(60)
    sent = days[::-1] if newest_first else days
    if way == "chat":
        for number, (text, at) in enumerate(sent):
            api.say({"role": "user", "content": text, "occurred_at": at}, session_id=f"day {number}")
        api.finish_jobs()
    elif way == "batch":
        api.post(
            "/v1/memories/batch", memories=[{"user_id": "u", "text": text, "occurred_at": at} for text, at in sent]
        )
    else:
        for text, at in sent:
            api.remember(text, occurred_at=at)
    [current] = api.memories()
    periods = api.get(f"/v1/memories/{current['id']}/history")["periods"]
    assert [period["text"] for period in periods] == [text for text, _ in days]
    assert len(exported(api, user_id="u")) < 25 * len(days)
    assert api.found("What is my favourite drink?")[0] == days[-1][0]
