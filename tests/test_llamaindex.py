import asyncio

import pytest

from recalld import Client

pytest.importorskip("llama_index.core", reason="It needs the llamaindex extra.")
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.chat_engine import ContextChatEngine, SimpleChatEngine
from llama_index.core.llms import ChatMessage, MockFunctionCallingLLM, MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine

from recalld.integrations.llamaindex import RecalldMemory, RecalldRetriever

ROLES = ("user", "assistant", "user")


@pytest.fixture
def client(api):
    with Client(api.url, api.key) as client:
        yield client


@pytest.fixture
def prompts():
    return []


@pytest.fixture
def llm(prompts):
    def reply(messages, **_):
        prompts.append(messages)
        return ChatMessage(role="assistant", content="OK.")

    return MockFunctionCallingLLM(response_generator=reply, is_chat_model=True)


def said(api):
    return [each["text"] for each in api.every("/v1/events", user_id="u")]


def test_a_query_engine_answers_from_the_retriever(api, client):
    api.post("/v1/documents", space_id="shop", name="returns.md", text="Refunds are possible for 30 days.")
    retriever = RecalldRetriever(client, space_ids=["shop"])
    prompt = str(RetrieverQueryEngine.from_args(retriever, llm=MockLLM()).query("How long are refunds possible?"))
    assert ("30 days" in prompt, "returns.md" in prompt, "query_id" in prompt) == (True, True, False)
    [found] = asyncio.run(retriever.aretrieve("refunds"))
    assert client.feedback(id=found.node_id, query_id=found.metadata["query_id"], signal=1).weight > 0.5


def test_a_chat_engine_records_its_turns_and_recalls_them_after_a_reset(api, client, llm, prompts):
    engine = SimpleChatEngine.from_defaults(llm=llm, memory=RecalldMemory(client=client, user_id="u"))
    turns = ["Is the spare cable in locker 4417?", "OK.", "Which locker has the spare cable?", "OK."]
    engine.chat(turns[0])
    engine.chat(turns[2])
    assert [message.content for message in prompts[-1]] == turns[:3]
    assert said(api) == turns
    engine.reset()
    engine.chat("Is the spare cable in a locker?")
    [question] = prompts[-1]
    assert ("4417" in question.content, question.content.endswith("in a locker?")) == (True, True)


@pytest.mark.parametrize("kind", [SimpleChatEngine, ContextChatEngine])
def test_a_prompt_has_one_system_message_and_a_start_that_stays(api, client, llm, prompts, kind):
    api.remember("I am allergic to peanuts.", pinned=True)
    facts = {"What bike do I have?": "Brompton", "Where does my sister live?": "Tromsø", "What do I play?": "oboe"}
    for text in ("My bike is a red Brompton.", "My sister lives in Tromsø.", "I play the oboe."):
        api.remember(text)
    more = {"retriever": RecalldRetriever(client, space_ids=["empty"])} if kind is ContextChatEngine else {}
    memory = RecalldMemory(client=client, user_id="u")
    engine = kind.from_defaults(llm=llm, memory=memory, system_prompt="Be brief.", **more)
    api.remember("Refunds are possible for 30 days.", space_id="empty")
    for question, answer in facts.items():
        engine.chat(question)
        system, *chat = prompts[-1]
        assert [system.role, *(each.role for each in chat)] == [
            "system",
            *["user", "assistant"] * (len(chat) // 2),
            "user",
        ]
        assert ("peanuts" in chat[0].content, answer in str([each.content for each in chat[-3:]])) == (True, True)
    assert prompts[-1][:3] == prompts[-2][:3]
    assert said(api)[::2] == list(facts)


def test_a_full_chat_is_cut_in_steps_so_that_its_start_seldom_moves(client):
    memory, starts = RecalldMemory(client=client, user_id="u", token_limit=40, max_tokens=1), set()
    for turns in range(1, 31):
        memory.set([ChatMessage(role=role, content=f"Line {n}") for n in range(turns) for role in ROLES[:2]])
        chat = memory.get()
        assert 0 < len(chat) <= 20
        starts.add(chat[0].content)
    assert len(starts) <= 6


def test_turns_that_no_longer_fit_come_back_through_the_context(client):
    memory = RecalldMemory(client=client, user_id="u", token_limit=20)
    turns = ["The spare cable is in locker 4417, behind the reception desk.", "OK.", "Where is the spare cable?"]
    memory.put_messages([ChatMessage(role=role, content=text) for role, text in zip(ROLES, turns, strict=True)])
    [question] = memory.get()
    assert ("4417" in question.content, question.content.endswith(turns[2])) == (True, True)


# LlamaIndex's workflows read deprecated attributes of every pydantic model that they inspect.
@pytest.mark.filterwarnings("ignore::pydantic.warnings.PydanticDeprecationWarning")
def test_an_agent_gets_the_context_and_a_history_handed_in_is_not_recorded(api, client, llm, prompts):
    api.remember("I am allergic to peanuts.")
    history = [ChatMessage(role="user", content="Hi"), ChatMessage(role="assistant", content="Hello!")]

    async def run():
        memory = RecalldMemory(client=client, user_id="u")
        await FunctionAgent(llm=llm, streaming=False).run("What am I allergic to?", history, memory=memory)

    asyncio.run(run())
    assert "peanuts" in prompts[-1][-1].content
    assert said(api) == ["What am I allergic to?", "OK."]


def test_a_memory_keeps_to_its_scope(client):
    def recalled(scope):
        return str(RecalldMemory(client=client, user_id="u", scope=scope).get("Where is the spare cable?"))

    RecalldMemory(client=client, user_id="u", scope="shop").put(ChatMessage("The spare cable is in locker 4417."))
    assert ["4417" in recalled(scope) for scope in ("shop", "blog", None)] == [True, False, False]


def test_a_pasted_nul_still_gets_a_reply(api, client, llm):
    SimpleChatEngine.from_defaults(llm=llm, memory=RecalldMemory(client=client, user_id="u")).chat("From\x00 a PDF.")
    assert said(api) == ["From a PDF.", "OK."]
