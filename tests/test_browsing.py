"""Reading what is stored: chats, the search of a listing, and what a write or a history says has changed."""

import pytest


def at(day, content, role="user"):
    return {"role": role, "content": content, "occurred_at": f"2025-03-{day:02}T00:00:00Z"}


def history(api, memory):
    return [
        each for each in api.get(f"/v1/memories/{memory['id']}/history")["items"] if each["memory_id"] == memory["id"]
    ]


def test_chats_are_listed_by_their_latest_event_with_their_times_and_sizes(api):
    api.say(at(1, "Be brief.", "system"), at(2, "é" * 300), at(9, "Bye"), session_id="long", capture=False)
    for name in ("a", "b"):
        api.say(at(5, "Hello", "assistant"), session_id=name, capture=False)
    api.say("In no chat", capture=False)
    api.say("Somebody else", user_id="other", session_id="long", capture=False)
    api.remember("I keep bees.", session_id="only a memory")

    chats = list(api.every("/v1/sessions", user_id="u", limit=1))

    assert [(each["session_id"], each["opening"]) for each in chats] == [
        ("long", "é" * 200),
        ("b", "Hello"),
        ("a", "Hello"),
    ]
    times = {"started_at": "2025-03-01T00:00:00Z", "ended_at": "2025-03-09T00:00:00Z"}
    assert chats[0].items() >= {"events": 3, "characters": 312, **times}.items()
    assert [each["text"] for each in api.every("/v1/events", user_id="u", without_session=True)] == ["In no chat"]
    assert api.get("/v1/sessions", user_id="nobody")["items"] == []


def test_one_session_id_in_two_scopes_is_two_chats(api):
    for scope in (None, "code", "health"):
        api.say(at(1, f"In {scope}"), session_id="s", scope=scope, capture=False)
    chats = api.every("/v1/sessions", user_id="u", limit=1)
    assert [(each["scope"], each["opening"], each["events"]) for each in chats] == [
        (scope, f"In {scope}", 1) for scope in ("health", "code", None)
    ]


def test_a_listing_shows_where_an_event_states_its_facts(api):
    text = "🙂 Hello there. I am allergic to peanuts."
    api.say(text, {"role": "assistant", "content": "So you are allergic to peanuts."}, session_id="s")
    api.finish_jobs()

    said, echoed = api.every("/v1/events", user_id="u", include_facts=True)

    [fact], [memory] = said["facts"], api.memories()
    assert (fact["id"], fact["status"], echoed["facts"]) == (memory["id"], memory["status"], [])
    assert "allergic to peanuts" in text[slice(*fact["span"])]


def test_a_search_finds_the_starts_of_words_in_any_case_and_script(api):
    texts = ["Miriam's CAFÉ", "Admiring the view", "Привет, Мириам", "我住在東京都", "100% node.js", "Straße (x+1)"]
    api.say(*texts, capture=False)
    searches = {"miri": 0, "cafe MIRI": 0, "Miriam’s": 0, "cafe\u0301!": 0, "мири": 2, "東京": 3, "%": 4, "node.j": 4}
    for search, wanted in (searches | {"strasse": 5, "(": 5}).items():
        assert [each["text"] for each in api.every("/v1/events", user_id="u", search=search)] == [texts[wanted]], search
    for search in ("iriam", "miri view", ".*", "_"):
        assert api.get("/v1/events", user_id="u", search=search)["items"] == [], search
    assert api.http.get("/v1/events", params={"user_id": "u", "search": " "}).status_code == 422


@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_a_search_pages_through_more_than_one_scan(api, order):
    api.say(*(f"Miriam {n}" if n % 250 == 0 else "" for n in range(1001)), capture=False)
    found = [each["text"] for each in api.every("/v1/events", user_id="u", search="mir", limit=4, order=order)]
    assert found == [f"Miriam {n}" for n in range(0, 1001, 250)][:: 1 if order == "oldest" else -1]


def test_a_write_names_the_memories_that_it_retired_or_brought_back(api):
    oslo = api.remember("Oslo", key="home", occurred_at="2020-01-01")
    lyon = api.remember("Lyon", key="home")
    assert (oslo["retired_ids"], lyon["retired_ids"]) == ([], [oslo["id"]])
    assert api.remember("Graz", key="home", occurred_at="2021-01-01")["retired_ids"] == []

    moved = api.patch(f"/v1/memories/{lyon['id']}", key="work")
    [graz] = api.memories(search="gra")
    assert (moved["retired_ids"], moved["restored_ids"]) == ([], [graz["id"]])
    assert api.post(f"/v1/memories/{oslo['id']}/undo")["retired_ids"] == [graz["id"]]
    assert api.post("/v1/feedback", id=oslo["id"], correction="Bergen")["correction"]["retired_ids"] == [oslo["id"]]


def test_a_history_tells_each_step_once_and_by_its_name(api):
    api.say("I am allergic to peanuts.")
    api.finish_jobs()
    [memory] = api.memories()
    for change in ({"pinned": False}, {"text": "I am allergic to walnuts."}, {"pinned": True}, {"pinned": False}):
        api.patch(f"/v1/memories/{memory['id']}", **change)
    for step in ("forget", "undo"):
        api.post(f"/v1/memories/{memory['id']}/{step}")
    right = api.post("/v1/feedback", id=memory["id"], correction="I am allergic to sesame.")["correction"]
    api.remember(right["text"])

    reasons = [each["reason"] for each in history(api, memory)]
    assert reasons[reasons.index("It was edited.") :][:6] == [
        "It was edited.",
        "It was pinned.",
        "It was unpinned.",
        "A person asked to forget it.",
        "A person brought it back.",
        "A person corrected it.",
    ]
    assert not any("posted" in reason for reason in reasons)
    stated = [each for each in history(api, right) if each["action"] in ("created", "repeated")]
    assert [(each["action"], each["correction"]) for each in stated] == [("created", True), ("repeated", False)]


def test_bringing_back_the_value_of_a_key_is_one_entry(api):
    oslo = api.remember("Oslo", key="home")
    api.remember("Lyon", key="home")
    api.post(f"/v1/memories/{oslo['id']}/undo")
    assert [each["action"] for each in history(api, oslo)] == ["created", "superseded", "restored"]


def test_an_entitys_mentions_page_on_and_its_disputed_relations_are_marked(api):
    api.patch("/v1/owners", user_id="u", narrative=True)
    for city in ("Oslo", "Lyon"):
        api.remember(f"Maya lives in {city}.")
    said = [at(day, f"I rang Maya {day} times.") | {"name": "Ada"} for day in (1, 2, 3)]
    api.say(*said, session_id="s", capture=False)
    api.finish_jobs()
    [maya] = api.get("/v1/entities", user_id="u", search="Maya")["items"]

    mentions = list(api.every(f"/v1/entities/{maya['id']}/mentions", limit=2))
    relations = api.get(f"/v1/entities/{maya['id']}")["relations"]

    assert [(each["text"], each["name"], each["session_id"]) for each in mentions[2:]] == [
        (each["content"], "Ada", "s") for each in reversed(said)
    ]
    assert {each["text"] for each in relations if each["disputed"]} == {"Maya lives in Oslo.", "Maya lives in Lyon."}
