import json

import pytest

from recalld import Client
from tests.service import succeeded

POSTGRES, MONGO = "This project uses PostgreSQL.", "This project uses MongoDB now."
DATABASE = "Which database does this project use?"
ALLERGY = "I am allergic to peanuts."


def texts(items):
    return [each["text"] for each in items]


def context(api, text="", **fields):
    return api.post("/v1/context", user_id="u", text=text, **fields)


def export(api, **parameters):
    return api.http.get("/v1/export", params={"user_id": "u", **parameters}).text


@pytest.mark.parametrize("in_one_batch", [False, True])
@pytest.mark.parametrize("key", [None, "database"])
def test_memories_of_different_scopes_never_repeat_replace_or_dispute(api, key, in_one_batch):
    sent = [(POSTGRES, "shop"), (POSTGRES, "blog"), (POSTGRES, None), (MONGO, "blog"), (MONGO, "wiki")]
    new = [{"user_id": "u", "text": text, "scope": scope, "key": key} for text, scope in sent]
    for batch in [new] if in_one_batch else [[each] for each in new]:
        api.post("/v1/memories/batch", memories=batch)
    api.post("/v1/consolidations", user_id="u")
    held = api.memories()
    assert {(each["text"], each["scope"]) for each in held} == set(sent) - {(POSTGRES, "blog")}
    assert not any(each["disputed_with"] for each in held)
    assert api.found(DATABASE, scopes=["shop"]) == [POSTGRES, POSTGRES]
    assert api.found(DATABASE, scopes=["wiki"]) == [MONGO, POSTGRES]
    assert api.found(DATABASE) == [POSTGRES]


def test_two_agents_share_what_is_general_and_nothing_else(api):
    api.remember("My name is Ana.")
    api.say(ALLERGY, "My doctor is called Ferreira.", scope="health", session_id="s")
    api.post("/v1/documents", user_id="u", scope="health", name="plan.md", text="Ferreira says: no peanuts.")
    api.say("I write all my code in Zig.", scope="code", session_id="s")
    api.finish_jobs()

    def seen(**scopes):
        question = "What is my name, am I allergic to peanuts, who is my doctor, and what do I write code in?"
        replies = [
            api.ask(question, include_ended=True, **scopes),
            context(api, question, **scopes),
            context(api, **scopes),
        ]
        replies += [api.get("/v1/profile", user_id="u", **scopes)]
        replies += [api.get("/v1/summaries", user_id="u", level=level, **scopes) for level in ("l1", "l2")]
        return [{word for word in ("Ana", "peanuts", "Zig") if word in json.dumps(reply)} for reply in replies]

    assert set().union(*seen()) == {"Ana"}
    assert set().union(*seen(scopes=["code"])) == {"Ana", "Zig"}
    assert all("peanuts" in words and "Zig" not in words for words in seen(scopes=["health"]))
    assert seen(scopes=["health", "code"])[3] == {"Ana", "peanuts", "Zig"}
    assert api.get("/v1/entities", user_id="u", search="Ferreira")["items"]
    assert not api.get("/v1/entities", user_id="u", search="Ferreira", scope="code")["items"]
    sizes = api.get("/v1/scopes", user_id="u")["items"]
    assert [(each["scope"], each["events"], each["passages"]) for each in sizes] == [("code", 1, 0), ("health", 2, 1)]
    assert [each["events"] for each in api.every("/v1/sessions", user_id="u", scope="health")] == [2]


@pytest.mark.parametrize("scoped_is_later", [False, True])
@pytest.mark.parametrize(
    ("general", "scoped", "question", "key"),
    [
        ("I live in Oslo.", "I live in Lyon.", "Do I live in Oslo?", None),
        ("Always answer in English.", "Always answer in German.", "Which language do you answer in?", None),
        ("My editor is Vim.", "My editor is Zed.", "What is my editor?", None),
        ("We ship on Tuesdays, after the stand-up.", "Never.", "When do we ship?", "release day"),
    ],
)
def test_where_they_disagree_the_scoped_one_stands_first(api, general, scoped, question, key, scoped_is_later):
    for text, scope in [(scoped, "shop"), (general, None)][:: -1 if scoped_is_later else 1]:
        api.remember(text, scope=scope, key=key, pinned=scope is None)
    answer = api.ask(question, scopes=["shop"])
    assert (texts(answer["results"]), answer["verdict"]) == ([scoped, general], "clear")
    for asked in (question, "", "Tell me a joke."):
        assert texts(context(api, asked, scopes=["shop"])["items"]) == [scoped, general]
    assert texts(api.get("/v1/profile", user_id="u", scopes=["shop"])["items"])[0] == scoped
    assert api.get("/v1/summaries", user_id="u", scopes=["shop"])["text"].splitlines()[0].endswith(scoped)
    assert texts(context(api, question, scopes=["blog"])["items"]) == [general]


def test_a_scoped_memory_on_the_same_matter_stands_first(api):
    api.remember("I indent with tabs.")
    api.remember("I indent with four spaces.", scope="shop")
    answer = api.ask("How do I indent?", scopes=["shop"])
    assert (answer["results"][0]["scope"], answer["verdict"]) == ("shop", "clear")


def test_a_scoped_memory_about_something_else_does_not_stand_first(api):
    api.remember("I live in Oslo.")
    api.remember("The servers are in Frankfurt.", scope="shop")
    assert api.found("Where do I live?", scopes=["shop"])[0] == "I live in Oslo."


def test_chats_of_two_scopes_stay_apart_under_one_session_name(api):
    api.say(
        {"role": "assistant", "content": "Are you allergic to Velmarin?", "external_id": "1"}, scope="a", session_id="s"
    )
    api.say({"role": "user", "content": "yes", "external_id": "1"}, scope="b", session_id="s")
    api.finish_jobs()
    assert [each["scope"] for each in api.every("/v1/events", user_id="u")] == ["a", "b"]
    assert "Velmarin" not in export(api, scope="b")
    assert api.delete("/v1/events", user_id="u", session_id="s", scope="a")["events"] == 1


def test_a_change_in_one_scope_outdates_no_message_of_another(api):
    api.say("I live in Oslo.", scope="a", capture=False)
    for text in ("I live in Oslo.", "I live in Lyon now."):
        api.remember(text, scope="b")
    api.say("Yes, I live in Oslo.", scope="a", capture=False)
    api.finish_jobs()
    assert [each["outdated"] for each in api.ask("Where do I live?", scopes=["a"])["results"]] == [False, False]


def test_a_request_to_forget_reaches_only_what_its_chat_sees(api):
    for scope in ("a", "b", None):
        api.remember("I live in Oslo.", scope=scope)
        api.remember("I play the oboe.", scope=scope)
    api.say("Forget that I live in Oslo.", scope="a")
    assert [each["scope"] for each in api.memories() if "Oslo" in each["text"]] == ["b"]
    api.say("Forget everything about me.", scope="b")
    assert {each["scope"] for each in api.memories()} == {"a", None}


def test_a_correction_stays_in_its_scope_and_an_edit_moves_a_memory(api):
    wrong = api.remember(POSTGRES, scope="shop")
    assert api.post("/v1/feedback", id=wrong["id"], correction=MONGO)["correction"]["scope"] == "shop"
    oslo, lyon = api.remember("I live in Oslo."), api.remember("I live in Lyon now.")
    api.patch(f"/v1/memories/{lyon['id']}", scope="novel")
    assert api.found("Where do I live?") == [oslo["text"]]
    api.patch(f"/v1/memories/{lyon['id']}", scope=None)
    assert api.found("Where do I live?") == [lyon["text"]]


def test_erasing_a_memory_spares_the_same_words_in_another_scope(api):
    for scope in ("a", "b"):
        api.say("My sister is called Maya.", scope=scope)
    api.finish_jobs()
    [memory] = api.memories(scope="a")
    erased = api.delete(f"/v1/memories/{memory['id']}")
    assert {each["scope"] for each in erased["still_matching"]} == {"b"}
    assert "Maya" not in export(api, scope="a")
    assert export(api, scope="b").count("My sister is called Maya.") == 2


def test_erasing_a_general_memory_blanks_a_reply_that_repeats_it_in_a_scope(api):
    memory = api.remember("My sister is called Maya.")
    api.say({"role": "assistant", "content": "Your sister is called Maya."}, scope="a")
    api.delete(f"/v1/memories/{memory['id']}")
    assert "Maya" not in export(api)


def test_documents_of_one_name_in_two_scopes_are_two_and_come_back_from_an_export(api):
    for scope, days in (("shop", 30), ("blog", 14), (None, 7), ("shop", 60)):
        api.post("/v1/documents", user_id="u", scope=scope, name="README.md", text=f"We refund for {days} days.")
    api.say(ALLERGY, scope="shop", namespace="health")
    api.remember(POSTGRES)
    api.remember(MONGO, scope="shop")
    api.finish_jobs()
    listed = {each["scope"]: each["version"] for each in api.every("/v1/documents", user_id="u", limit=1)}
    assert listed == {"shop": 2, "blog": 1, None: 1}

    succeeded(api.http.post("/v1/import", params={"user_id": "whole"}, content=export(api)))
    succeeded(api.http.post("/v1/import", params={"user_id": "part"}, content=export(api, scope="shop")))
    succeeded(
        api.http.post("/v1/import", params={"user_id": "moved", "scope": "x"}, content=export(api, unscoped=True))
    )
    api.finish_jobs()

    def held(user):
        found = [*api.memories(user_id=user), *api.every("/v1/events", user_id=user)]
        return sorted((each["scope"] or "", each["namespace"], each["text"]) for each in found)

    def refunds(user, *scopes):
        return set(api.found("How long do we refund?", user_id=user, scopes=scopes, kinds=["passage"]))

    assert held("whole") == held("u")
    assert held("part") == [each for each in held("u") if each[0] == "shop"]
    assert held("moved") == [("x", "profile", POSTGRES)]
    assert refunds("whole", "blog") == {"We refund for 14 days.", "We refund for 7 days."}
    assert (refunds("part", "shop", "blog"), refunds("moved")) == ({"We refund for 60 days."}, set())


def test_the_client_sends_scopes_and_filters(api):
    with Client(api.url, api.key) as client:
        for scope in ("a,b", "c", "d"):
            client.store(
                user_id="u", text=f"My editor is {scope}.", key="editor", scope=scope, metadata={"n": len(scope)}
            )
        assert {each.scope for each in client.get_profile(user_id="u", scopes=["a,b", "c"]).items} == {"a,b", "c"}
        assert [each.scope for each in client.list_memories(user_id="u", metadata={"n": {"$gt": 1}})] == ["a,b"]
        assert [each.scope for each in client.list_scopes(user_id="u", limit=2)] == ["a,b", "c", "d"]
