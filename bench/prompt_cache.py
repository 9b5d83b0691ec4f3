"""How many tokens of each prompt a llama.cpp server has to process, directly and through the proxy and the adapters.

Start it with one slot and any chat model: llama-server -m MODEL.gguf -np 1 -c 8192. It needs the langchain and
llamaindex extras. The replies in each history are the model's own.
"""

import argparse
from collections.abc import Callable
from typing import Any

import httpx
from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import convert_to_openai_messages
from langgraph.checkpoint.memory import InMemorySaver
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage, MockFunctionCallingLLM

from bench.report import print_table
from bench.service import KEY, serve
from recalld import Client
from recalld.integrations import langchain, llamaindex

Messages = list[dict[str, Any]]

SYSTEM = "You are a helpful assistant."
PIN = "I am allergic to peanuts."
QUESTIONS = {
    "What bike do I have?": "My bike is a red Brompton.",
    "Where does my sister live?": "My sister lives in Tromsø.",
    "Which instrument do I play?": "I play the oboe.",
    "What is my dog called?": "My dog is called Biscuit.",
    "Where do I work?": "I work at a bakery in Ghent.",
    "What car do I drive?": "I drive an old Volvo.",
}
# Each message has some length, so that a history that is read again shows.
PREAMBLE = "I am writing a few lines about myself for a club newsletter, and keep mixing up the details. " * 3


class Meter:
    """Sends chats to a server, and notes the tokens that it processed and those that it had in its cache."""

    def __init__(self, url: str, user: str, reply_tokens: int) -> None:
        self._url, self._fields = url, {"model": "m", "user": user, "max_tokens": reply_tokens, "temperature": 0}
        self.counts: list[str] = []

    def complete(self, messages: Messages) -> str:
        body, headers = {"messages": messages, **self._fields}, {"Authorization": f"Bearer {KEY}"}
        response = httpx.post(f"{self._url}/chat/completions", json=body, headers=headers, timeout=600, trust_env=False)
        reply = response.raise_for_status().json()
        self.counts.append(f"{reply['timings']['prompt_n']} ({reply['timings']['cache_n']})")
        return reply["choices"][0]["message"]["content"]


def plain_chat(meter: Meter, _client: Client, _user: str) -> Callable[[str], object]:
    messages: Messages = [{"role": "system", "content": SYSTEM}]

    def say(text: str) -> None:
        messages.append({"role": "user", "content": text})
        messages.append({"role": "assistant", "content": meter.complete(messages)})

    return say


def langchain_chat(meter: Meter, client: Client, user: str) -> Callable[[str], object]:
    class Model(SimpleChatModel):
        _llm_type = "metered"

        def _call(self, messages: Any, *_: Any, **__: Any) -> str:
            return meter.complete(convert_to_openai_messages(messages))

    memory = langchain.RecalldMemory(client, user_id=user)
    agent = create_agent(Model(), system_prompt=SYSTEM, middleware=[memory], checkpointer=InMemorySaver())
    return lambda text: agent.invoke({"messages": text}, {"configurable": {"thread_id": "t"}})


def llamaindex_chat(meter: Meter, client: Client, user: str) -> Callable[[str], object]:
    def reply(messages: list[ChatMessage], **_: Any) -> ChatMessage:
        sent = [{"role": message.role.value, "content": message.content} for message in messages]
        return ChatMessage(role="assistant", content=meter.complete(sent))

    llm = MockFunctionCallingLLM(response_generator=reply, is_chat_model=True)
    memory = llamaindex.RecalldMemory(client=client, user_id=user)
    return SimpleChatEngine.from_defaults(llm=llm, memory=memory, system_prompt=SYSTEM).chat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--url", default="http://127.0.0.1:8080/v1", help="of the llama.cpp server")
    parser.add_argument("--reply-tokens", type=int, default=24)
    options = parser.parse_args()
    ways = {"direct": plain_chat, "proxy": plain_chat, "LangChain": langchain_chat, "LlamaIndex": llamaindex_chat}
    rows = []
    with serve(proxy_base_url=options.url) as service, Client(service.url, KEY) as client:
        for way, open_chat in ways.items():
            for text in (PIN, *QUESTIONS.values()):
                client.store(user_id=way, text=text, pinned=text == PIN)
            meter = Meter(f"{service.url}/v1" if way == "proxy" else options.url, way, options.reply_tokens)
            say = open_chat(meter, client, way)
            for question in QUESTIONS:
                # The way's name keeps one chat out of the cache of the others.
                say(f"{way}: {PREAMBLE}{question}")
            rows.append({"turn": way, **{str(turn): count for turn, count in enumerate(meter.counts, 1)}})
    print_table("Prompt tokens processed (and cached)", rows)


if __name__ == "__main__":
    main()
