"""Each turn is recorded once, whatever history the client sends with it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.upstream import Reply, saying
from recalld.store import exchanges
from tests.proxied import Proxy, alternating


@pytest.fixture(params=["named", None], ids=["with a session", "without one"])
def proxy(behind, request):
    return Proxy(behind[0].tenant(), behind[1], request.param)


@pytest.fixture
def unnamed(behind):
    return Proxy(behind[0].tenant(), behind[1])


def talk(proxy, *chat, window=1000):
    for end in range(1, len(chat), 2):
        proxy.send(*chat[:end][-window:], reply=chat[end])
    return list(chat)


@pytest.mark.parametrize("window", [1000, 2, 3])
def test_the_same_words_at_other_positions_are_other_turns(proxy, window):
    chat = talk(proxy, "Go", "Sure?", *["yes", "Sure?"] * 6, window=window)
    assert proxy.chats() == [chat]


def test_a_cut_off_history_that_looks_like_an_edit_loses_nothing(proxy):
    chat = talk(proxy, "yes", "OK", "yes", "OK", "no", "Fine.", window=3)
    assert proxy.chats() == [chat]


def test_a_client_that_sends_no_history_loses_nothing(behind):
    proxy = Proxy(behind[0].tenant(), behind[1], "named")
    chat = talk(proxy, "yes", "A", "no", "B", "yes", "C", window=1)
    assert proxy.chats() == [chat]


def test_a_regenerated_reply_takes_the_place_of_the_first(proxy):
    proxy.send("One", reply="A")
    proxy.send("One", reply="B")
    proxy.send("One", "B", "Two", reply="C")
    proxy.send("One", "B", "Two", reply="D", stream=True)
    assert proxy.chats() == [["One", "B", "Two", "D"]]


def test_going_on_from_an_earlier_version_makes_it_the_one_that_holds(proxy):
    talk(proxy, "One", "A", "Two", "B")
    proxy.send("One", "A", "Two", reply="C")
    proxy.send("One", "A", "Two", "B", "Three", reply="D")
    assert proxy.chats() == [["One", "A", "Two", "B", "Three", "D"]]


def test_an_edited_message_is_set_aside_and_its_facts_are_retired(proxy):
    talk(proxy, "I live in Oslo.", "Nice.", "I moved to Lyon.", "Lyon is lovely.")
    proxy.api.finish_jobs()
    assert "Lyon" in proxy.api.memories()[0]["text"]
    proxy.send("I live in Oslo.", "Nice.", "What is 2 + 2?", reply="4")
    proxy.api.finish_jobs()
    assert proxy.chats() == [["I live in Oslo.", "Nice.", "What is 2 + 2?", "4"]]
    assert ["Oslo" in memory["text"] for memory in proxy.api.memories()] == [True]
    assert "Lyon" not in str(proxy.api.found("Lyon"))
    kept = proxy.api.get("/v1/events", user_id="u", include_replaced=True)["items"]
    assert [event["text"] for event in kept if event["replaced_at"]] == ["I moved to Lyon.", "Lyon is lovely."]
    [retired] = proxy.api.memories(status="superseded")
    proxy.api.post(f"/v1/memories/{retired['id']}/undo")
    assert [memory["text"] for memory in proxy.api.memories()] == ["I moved to Lyon."]


def test_an_edit_is_not_answered_from_the_facts_of_the_message_that_it_replaces(proxy):
    chat = talk(proxy, "I am allergic to peanuts.", "Noted.", "I live in Oslo. Where should I eat?", "At home.")
    proxy.api.finish_jobs()
    proxy.send(*chat[:2], "I live in Ghent. Where should I eat?")
    assert ("peanuts" in proxy.context, "Oslo" in proxy.context) == (True, False)


@pytest.mark.parametrize("erasure", ["owner", "chat", "memory"])
def test_a_turn_in_flight_brings_nothing_back(proxy, erasure):
    chat = talk(proxy, "Hi", "Hello!")
    memory = proxy.api.remember("I am allergic to Velmarin.", pinned=True)
    path, parameters = {
        "owner": ("/v1/owners", {"user_id": "u"}),
        "chat": ("/v1/events", {"user_id": "u", "session_id": proxy.events()[0]["session_id"]}),
        "memory": (f"/v1/memories/{memory['id']}", {}),
    }[erasure]

    def chunks():
        proxy.api.delete(path, **parameters)
        yield from saying("Velmarin is what to avoid.", stream=True).body

    proxy.send(*chat, "Any tips? Mind my Velmarin allergy.", reply=Reply(chunks()), stream=True)
    assert [text.strip("█ .") for text in proxy.texts()] == ([*chat, "Any tips?"] if erasure == "memory" else [])
    assert len(proxy.api.get("/v1/owners")["items"]) == (erasure != "owner")


@pytest.mark.parametrize("second_reply", ["Hello!", "Hey!"])
@pytest.mark.parametrize("at_once", [False, True])
def test_chats_with_one_opener_stay_apart(unnamed, second_reply, at_once):
    first, second = ["Hi", "Hello!", "One", "A"], ["Hi", second_reply, "Two", "B"]
    steps = [(first, 1), (second, 1), (first, 3), (second, 3)]
    for chat, end in steps if at_once else steps[::2] + steps[1::2]:
        unnamed.send(*chat[:end], reply=chat[end])
    assert unnamed.chats() == [first, second]


def test_sessions_with_one_opener_stay_apart(unnamed):
    for session in "ab":
        unnamed.send("Hi", headers={"X-Recalld-Session": session})
    assert unnamed.chats() == [["Hi", "Noted."]] * 2


def test_several_messages_in_a_row_are_each_recorded_once(proxy):
    messages = [{"role": "user", "content": text} for text in ("One", "Two", "Three")]
    for sent in (messages[:2], messages[:2], messages):
        proxy.create(sent)
    assert [each["text"] for each in proxy.events() if each["role"] == "user"] == ["One", "Two", "Three"]


def test_a_continued_reply_is_recorded_whole(proxy):
    proxy.send("Count.", reply="One, two,")
    proxy.upstream.script.append(" three.")
    proxy.create([*alternating("Count."), {"role": "assistant", "content": "One, two,"}])
    assert proxy.chats() == [["Count.", "One, two, three."]]


def test_a_request_sent_by_many_clients_at_once_is_one_turn(proxy):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: proxy.send("Hi"), range(6)))
    assert proxy.chats() == [["Hi", "Noted."]]


def test_examples_in_a_prompt_are_not_the_users_words(proxy):
    for question in ("One", "Two"):
        proxy.send("I live on Mars.", "Example reply.", question)
    assert proxy.texts() == ["One", "Noted.", "Two", "Noted."]


def test_turns_in_the_prompt_stay_out_of_the_context_until_they_are_cut_off(proxy):
    chat = talk(proxy, "Which locker has the spare cable?", "The spare cable is in locker 4417.", "Thanks", "Welcome.")
    question = "Which locker has the spare cable again?"
    proxy.send(*chat, question)
    proxy.send(*chat, question)
    assert "locker" not in proxy.context
    proxy.send(*chat[2:], question)
    assert "4417" in proxy.context


def test_early_turns_of_a_long_chat_are_recalled_though_they_were_resent(proxy):
    chat = talk(proxy, "Keep in mind that the spare cable is in locker 4417.", "Fine.")
    for reply in ("We went over the figures. " * 700, "The ladder is in shed 9021."):
        proxy.send(*chat, "Go on.", reply=reply)
        chat += ["Go on.", reply]
    proxy.send(*chat, "Where are the spare cable and the ladder?")
    assert ("4417" in proxy.context, "9021" in proxy.context) == (True, False)


@pytest.mark.parametrize("erasure", ["event", "chat", "memory"])
def test_what_was_erased_does_not_come_back_from_a_resent_history(proxy, erasure):
    chat = talk(proxy, "Hi", "Hello!", "I live in Tromsø.", "Noted.")
    proxy.api.finish_jobs()
    event, [memory] = proxy.events()[2], proxy.api.memories()
    if erasure == "chat":
        proxy.api.delete("/v1/events", user_id="u", session_id=event["session_id"])
    else:
        proxy.api.delete(f"/v1/events/{event['id']}" if erasure == "event" else f"/v1/memories/{memory['id']}")
    proxy.send(*chat[:3], reply="So you live in Tromsø.")
    proxy.send(*chat[:3], "So you live in Tromsø.", "What is 2 + 2?", reply="4")
    proxy.api.finish_jobs()
    assert proxy.texts()[-2:] == ["What is 2 + 2?", "4"]
    assert ("Tromsø" in str(proxy.texts()), proxy.api.memories()) == (False, [])


@pytest.mark.parametrize("lost_by", ["the owner's erasure", "expiry"])
def test_history_is_not_recorded_when_its_marks_are_gone(proxy, lost_by):
    chat = talk(proxy, "One", "A")
    if lost_by == "expiry":
        with proxy.api.service.runtime.database.write() as conn:
            exchanges.expire(conn, time.time() + exchanges.KEPT_SECONDS + 1)
    else:
        proxy.api.delete("/v1/owners", user_id="u")
    proxy.send(*chat, "Two", reply="B")
    assert proxy.texts() == [*(chat if lost_by == "expiry" else ()), "Two", "B"]


@settings(max_examples=15)
@given(
    steps=st.lists(st.tuples(st.sampled_from(["say", "say", "regenerate", "edit"]), st.sampled_from("yn")), max_size=7),
    session=st.sampled_from(["named", None]),
)
def test_the_record_is_the_chat_as_its_user_sees_it(behind, steps, session):
    proxy = Proxy(behind[0].tenant(), behind[1], session)
    chat = talk(proxy, "y", "Hello", "y", "Well?")
    for number, (action, word) in enumerate(steps):
        history = {"say": [*chat, word], "regenerate": chat[:-1], "edit": [*chat[:-2], word]}[action]
        chat = [*history, f"Reply {number}"]
        proxy.send(*history, reply=chat[-1])
    assert proxy.chats() == [chat]
