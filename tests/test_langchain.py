import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld import Client, errors, limits

pytest.importorskip("langchain", reason="It needs the langchain extra.")
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import PutOp
from langgraph.store.memory import InMemoryStore

from recalld.integrations.langchain import RecalldMemory, RecalldRetriever
from recalld.integrations.langgraph import RecalldStore


class Model(BaseChatModel):
    """Calls the tool when it is asked about the weather."""

    prompts: list = []
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        self.prompts.append(messages)
        calls = "weather" in messages[-1].text and not isinstance(messages[-1], ToolMessage)
        message = AIMessage("", tool_calls=[{"name": "weather", "args": {}, "id": "1"}]) if calls else AIMessage("OK.")
        return ChatResult(generations=[ChatGeneration(message=message)])


@dataclass
class Person:
    user_id: str


def weather() -> str:
    """Today's weather."""
    return "Sunny"


@pytest.fixture
def client(api):
    with Client(api.url, api.key) as client:
        yield client


def said(api):
    return [(each["session_id"], each["text"]) for each in api.every("/v1/events", user_id="u")]


def test_the_retriever_gives_current_records_with_their_source(api, client):
    api.say("I live in Oslo.", session_id="a")
    api.say("I moved to Lyon.", session_id="b")
    api.finish_jobs()
    api.post("/v1/documents", space_id="shop", name="returns.md", text="Refunds are possible for 30 days.")
    retriever = RecalldRetriever(client=client, user_id="u", space_ids=["shop"])
    found = str([each.page_content for each in retriever.invoke("Where do I live?", verbose=False)])
    assert ("Lyon" in found, "Oslo" in found) == (True, False)
    [refunds] = asyncio.run(retriever.ainvoke("How long are refunds possible?", k=1))
    assert refunds.metadata["source"] == "returns.md"
    assert client.feedback(id=refunds.id, query_id=refunds.metadata["query_id"], signal=1).weight > 0.5


def test_an_agent_records_each_turn_once_and_recalls_it_in_another_thread(api, client):
    model, memory = Model(), RecalldMemory(client)
    agent = create_agent(model, [weather], system_prompt="Be brief.", middleware=[memory], checkpointer=InMemorySaver())
    first, second = ({"configurable": {"user_id": "u", "thread_id": name}} for name in "ab")
    agent.invoke({"messages": "Is the spare cable in locker 4417?"}, first)
    agent.invoke({"messages": "Which locker has the spare cable, and how is the weather?"}, first)
    assert "4417" not in str([message.text for message in model.prompts[-1][2:]])
    assert [(session, text[:5]) for session, text in said(api)] == [
        ("a", each) for each in ("Is th", "OK.", "Which", "OK.")
    ]
    asyncio.run(agent.ainvoke({"messages": "Is the spare cable in a locker?"}, second))
    system, question = model.prompts[-1][:2]
    assert (system.text, "4417" in question.text, question.text.endswith("in a locker?")) == ("Be brief.", True, True)
    assert "4417" not in str(agent.get_state(second).values)
    assert said(api)[-1] == ("b", "OK.")


def test_pins_join_the_one_system_message_and_early_turns_of_a_long_thread_are_recalled(api, client):
    api.remember("I am allergic to peanuts.", pinned=True)
    model, config = Model(), {"configurable": {"thread_id": "t"}}
    agent = create_agent(model, middleware=[RecalldMemory(client, user_id="u")], checkpointer=InMemorySaver())
    agent.invoke({"messages": [("system", "Be brief."), ("user", "Is the spare cable in locker 4417?")]}, config)
    for text in ("Were the figures right? " * 800, "Which locker has the spare cable?"):
        agent.invoke({"messages": text}, config)
    [system] = {message.text for prompt in model.prompts for message in prompt if message.type == "system"}
    assert (system[:9], "peanuts" in system, "4417" in model.prompts[-1][-1].text) == ("Be brief.", True, True)


def test_an_agent_a_retriever_and_a_store_keep_to_their_scope(api, client):
    api.remember("The spare cable is in locker 4417.", scope="shop")
    model = Model()
    agent = create_agent(model, middleware=[RecalldMemory(client, user_id="u")])
    for scope in ("shop", "blog"):
        found = RecalldRetriever(client=client, user_id="u", scopes=[scope]).invoke("Where is the spare cable?")
        agent.invoke({"messages": "Where is the spare cable?"}, {"configurable": {"recalld_scope": scope}})
        assert ["4417" in str(each) for each in (found, model.prompts[-1])] == [scope == "shop"] * 2
    assert [each["scope"] for each in api.every("/v1/events", user_id="u")] == ["shop", "shop", "blog", "blog"]
    stores = {scope: RecalldStore(client, user_label=0, scope=scope) for scope in (None, "shop")}
    for scope, store in stores.items():
        store.put(("u",), "k", {"text": f"A note of {scope}."})
    for scope, store in stores.items():
        items = [store.get(("u",), "k"), *store.search(("u",)), *store.search(("u",), query="note")]
        assert [item.value for item in items] == [{"text": f"A note of {scope}."}] * 3


def test_the_user_may_come_from_the_runs_context_and_must_come_from_somewhere(api, client):
    agent = create_agent(Model(), middleware=[RecalldMemory(client)], context_schema=Person)
    agent.invoke({"messages": "Hi"}, context=Person("u"))
    assert said(api) == [(None, "Hi"), (None, "OK.")]
    with pytest.raises(errors.Invalid, match="user_id"):
        agent.invoke({"messages": "Hi"})


def test_a_graph_searches_its_store_by_meaning_within_a_namespace(api, client):
    store = RecalldStore(client, user_label=1)
    store.put(("notes", "u", "food"), "1", {"text": "I am allergic to peanuts.", "rank": 1})
    store.put(("notes", "u", "home"), "2", {"text": "I live in Oslo.", "rank": 2})
    store.put(("notes", "u", "food"), "3", {"text": "Nuts make me ill."}, index=False)
    store.put(("notes", "other", "food"), "4", {"text": "I am allergic to nuts."})

    async def node(state, *, store):
        found = await store.asearch(("notes", "u"), query=state["messages"][-1].text)
        return {"messages": " ".join(item.key for item in found)}

    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node").compile(store=store)
    assert asyncio.run(graph.ainvoke({"messages": "What am I allergic to?"}))["messages"][-1].text == "1 2"
    assert [item.key for item in store.search(("notes",), query="allergy", filter={"rank": {"$gt": 1}})] == ["2"]
    api.delete("/v1/owners", user_id="u")
    assert store.list_namespaces() == [("notes", "other", "food")]


def test_an_item_holds_whatever_its_text_says_about_time(api, client):
    store, value = (
        RecalldStore(client),
        {"text": f"I have an exam on {datetime.now(UTC) - timedelta(days=40):%d %B %Y}."},
    )
    store.put(("u",), "exam", value)
    api.post("/v1/consolidations", user_id="u")
    assert store.get(("u",), "exam").value == value
    assert [item.value for item in store.search(("u",), query="exam")] == [value]


def test_the_user_may_be_the_key_and_a_store_that_was_not_told_warns_once(api, client, caplog):
    RecalldStore(client, user_label="key").put(("users",), "u", {"name": "Ana"})
    assert (len(api.memories()), "user_label" in caplog.text) == (1, False)
    assert [item.key for item in RecalldStore(client, user_label="key").search(("users",))] == ["u"]
    store = RecalldStore(client)
    for user in ("ana", "ben"):
        store.put(("memories", user), "k", {"n": 1})
    assert caplog.text.count("user_label=1") == 1


def test_long_keys_full_stops_and_numbers_in_text_work_as_in_langgraphs_own(client):
    store, key = RecalldStore(client, user_label=0), "k" * 300
    store.batch([PutOp(("u", "a.b"), key, {"n": "10"}), PutOp(("u", "a", "b"), key, {"n": "5"})])
    assert [(item.namespace, item.key) for item in store.search(("u",), filter={"n": {"$gt": 7}})] == [
        (("u", "a.b"), key)
    ]
    first = store.get(("u", "a", "b"), key)
    store.put(("u", "a", "b"), key, {"n": 6})
    second = store.get(("u", "a", "b"), key)
    assert (second.value, second.created_at, second.updated_at > first.updated_at) == ({"n": 6}, first.created_at, True)


NAMESPACES = [("a",), ("a", "x"), ("a", "xy"), ("b", "x")]
VALUES = [
    None,
    {},
    {"text": "I live in Oslo."},
    {"text": "I moved to Lyon.", "n": 1},
    {"text": "I live in Oslo.", "n": 1},
]


@settings(max_examples=12)
@given(st.lists(st.tuples(*map(st.sampled_from, (NAMESPACES, "kl", VALUES))), min_size=4, max_size=10))
def test_the_store_agrees_with_langgraphs_own(service, writes):
    def contents(store):
        searches = [store.search(prefix, filter=only) for prefix in [(), ("a", "x")] for only in (None, {"n": 1})]
        items = [store.get(namespace, key) for namespace, key, _ in writes]
        listed = [sorted(((item.namespace, item.key, item.value) for item in found), key=str) for found in searches]
        return listed, [item and item.value for item in items]

    with Client(service.url, service.tenant().key) as client:
        ours, theirs = RecalldStore(client), InMemoryStore()
        for write in writes:
            ours.put(*write)
            theirs.put(*write)
        assert contents(ours) == contents(theirs)
        # Theirs goes on listing a namespace that has been emptied.
        filled = {item.namespace for item in theirs.search(())}
        assert ours.list_namespaces(suffix=("*", "x")) == sorted(filled & {("a", "x"), ("b", "x")})
        assert ours.list_namespaces(max_depth=1) == sorted({namespace[:1] for namespace in filled})


def test_a_pasted_nul_or_a_very_long_message_still_gets_a_reply(api, client, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_CHARACTERS", 12)
    agent = create_agent(Model(), middleware=[RecalldMemory(client, user_id="u")])
    assert agent.invoke({"messages": "From\x00 a PDF. And more."})["messages"][-1].text == "OK."
    assert said(api) == [(None, "From a PDF."), (None, "OK.")]
    assert RecalldRetriever(client=client, user_id="u").invoke(" \x00") == []
