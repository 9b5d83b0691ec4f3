"""The same query and write through every interface, small and large, and what the proxy adds before the first token.

The interfaces take turns against one service, and no text is sent twice. It needs the mcp, langchain and llamaindex
extras. A command's time includes starting Python. The frameworks' writes are their chat memories' and store's own.
"""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from itertools import count
from typing import Any, NamedTuple

import httpx2
import mcp
from anyio.from_thread import BlockingPortal, start_blocking_portal
from llama_index.core.llms import ChatMessage
from mcp.client.streamable_http import streamable_http_client

from bench.facts import made_up_facts
from bench.report import ms, print_table
from bench.service import KEY, Service, environment, serve
from recalld import AsyncClient, Client
from recalld.integrations import langchain, llamaindex
from recalld.integrations.langgraph import RecalldStore

READER = "reader"
LIMITS = {"small": 5, "large": 50}
SENTENCES = {"small": 1, "large": 100}
COMMAND_EVERY = 10


class Interface(NamedTuple):
    query: Callable[[str, int], object]
    write: Callable[[str], object] | None


def interfaces(service: Service, stack: ExitStack) -> dict[str, Interface]:
    portal = stack.enter_context(start_blocking_portal())
    client = stack.enter_context(Client(service.url, KEY))
    awaited = stack.enter_context(portal.wrap_async_context_manager(AsyncClient(service.url, KEY)))
    store, keys = RecalldStore(client), count()
    for text in made_up_facts(LIMITS["large"]):
        store.put((READER,), str(next(keys)), {"text": text})
    chat = llamaindex.RecalldMemory(client=client, user_id="llamaindex")
    return {
        "HTTP": Interface(
            lambda text, limit: service.client.post("/v1/queries", {"user_id": READER, "text": text, "limit": limit}),
            lambda text: service.client.post("/v1/memories", {"user_id": "http", "text": text}),
        ),
        "Client": Interface(
            lambda text, limit: client.query(user_id=READER, text=text, limit=limit),
            lambda text: client.store(user_id="client", text=text),
        ),
        "AsyncClient": Interface(
            lambda text, limit: portal.call(partial(awaited.query, user_id=READER, text=text, limit=limit)),
            lambda text: portal.call(partial(awaited.store, user_id="async", text=text)),
        ),
        "MCP over HTTP": over_mcp(stack, portal, partial(mcp_http, service), "mcp"),
        "MCP over stdio": over_mcp(stack, portal, partial(mcp_stdio, service), "stdio"),
        "LangChain": Interface(
            lambda text, k: langchain.RecalldRetriever(client=client, user_id=READER, k=k).invoke(text), None
        ),
        "LangGraph store": Interface(
            lambda text, limit: store.search((READER,), query=text, limit=limit),
            lambda text: store.put(("store",), str(next(keys)), {"text": text}),
        ),
        "LlamaIndex": Interface(
            lambda text, k: llamaindex.RecalldRetriever(client, user_id=READER, similarity_top_k=k).retrieve(text),
            lambda text: chat.put(ChatMessage(role="user", content=text)),
        ),
        "Command": Interface(
            lambda text, limit: command(service, "query", "-u", READER, "-n", str(limit), text),
            lambda text: command(service, "remember", "-u", "command", text),
        ),
    }


def over_mcp(stack: ExitStack, portal: BlockingPortal, connect: Callable[[str], Any], writer: str) -> Interface:
    reading, writing = (stack.enter_context(portal.wrap_async_context_manager(connect(id))) for id in (READER, writer))

    def call(session: mcp.Client, tool: str, **arguments: Any) -> None:
        if (result := portal.call(session.call_tool, tool, arguments)).is_error:
            raise RuntimeError(result.content)

    return Interface(
        lambda text, limit: call(reading, "recall", query=text, limit=limit),
        lambda text: call(writing, "remember", text=text),
    )


@asynccontextmanager
async def mcp_http(service: Service, user_id: str) -> Any:
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {KEY}", "X-Recalld-User": user_id}, timeout=60) as http,
        mcp.Client(streamable_http_client(f"{service.url}/mcp", http_client=http)) as session,
    ):
        yield session


def mcp_stdio(service: Service, user_id: str) -> mcp.Client:
    arguments, env = ["-m", "recalld", "mcp", "-u", user_id], environment(service.data_dir, url=service.url)
    return mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=arguments, env=env))


def command(service: Service, *arguments: str) -> None:
    env = environment(service.data_dir, url=service.url)
    subprocess.run([sys.executable, "-m", "recalld", *arguments], env=env, check=True, capture_output=True)


def timed(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def compare(every: dict[str, Interface], texts: Iterator[str], rounds: int) -> list[dict[str, Any]]:
    seconds: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in every}
    for round_ in range(-1, rounds):
        for size, limit in LIMITS.items():
            for name, interface in every.items():
                if name == "Command" and round_ % COMMAND_EVERY:
                    continue
                taken = {f"query, {limit} results": timed(interface.query, question(texts), limit)}
                if interface.write:
                    text = " ".join(next(texts) for _ in range(SENTENCES[size]))
                    taken[f"write, {size}"] = timed(interface.write, text)
                for column, value in taken.items() if round_ >= 0 else ():
                    seconds[name][column].append(value)
    return [{"p50, ms": name, **{c: ms(each, 50) for c, each in columns.items()}} for name, columns in seconds.items()]


def question(texts: Iterator[str]) -> str:
    return f"Is it true that {next(texts).rstrip('.')}?"


def first_token(connection: HTTPConnection, body: dict[str, Any]) -> float:
    raw, started = json.dumps(body).encode(), time.perf_counter()
    connection.request("POST", "/v1/chat/completions", raw, {"Authorization": f"Bearer {KEY}"})
    response = connection.getresponse()
    if not (line := response.readline()).startswith(b"data:"):
        raise RuntimeError(line)
    seconds = time.perf_counter() - started
    response.read()
    return seconds


def proxy_delay(service: Service, upstream: int, texts: Iterator[str], turns: int, rounds: int) -> dict[str, Any]:
    """Chats that have gone on for `turns`. Their messages are questions, so that capture has little to do meanwhile."""
    direct, proxied = HTTPConnection("127.0.0.1", upstream), HTTPConnection("127.0.0.1", service.client.port)
    seconds, history = defaultdict(list), []
    with closing(direct), closing(proxied):
        for turn in range(turns + rounds):
            asked = {"role": "user", "content": question(texts)}
            body = {"model": "m", "stream": True, "user": READER, "messages": [*history, asked]}
            context = timed(service.client.post, "/v1/context", {"user_id": READER, "text": question(texts)})
            taken = {"context": context, "direct": first_token(direct, body), "proxied": first_token(proxied, body)}
            history += [asked, {"role": "assistant", "content": "Noted."}] if turns else []
            for name, value in taken.items() if turn >= turns else ():
                seconds[name].append(value)
    p50 = {name: ms(values, 50) for name, values in seconds.items()}
    beyond = p50["proxied"] - p50["direct"] - p50["context"]
    return {"turns before": f"{turns} to {turns + rounds}" if turns else "0", **p50, "beyond a context": beyond}


@contextmanager
def upstream_url() -> Iterator[str]:
    with subprocess.Popen([sys.executable, "-m", "bench.upstream"], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--memories", type=int, default=500, help="stored for the user who asks")
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--turns", type=int, default=100, help="of the long chat through the proxy")
    options = parser.parse_args()
    texts = iter(made_up_facts(options.memories + 1000 * (options.rounds + 1) + 2 * options.turns))
    with upstream_url() as url, serve(proxy_base_url=url) as service:
        stored = [{"user_id": READER, "text": next(texts)} for _ in range(options.memories)]
        service.client.post("/v1/memories/batch", {"memories": stored})
        with ExitStack() as stack:
            rows = compare(interfaces(service, stack), texts, options.rounds)
        print_table(f"A small write is one sentence, a large one {SENTENCES['large']}", rows)
        port = httpx2.URL(url).port
        rows = [proxy_delay(service, port, texts, turns, 2 * options.rounds) for turns in (0, options.turns)]
        print_table("Time to the first token, p50 in ms", rows, digits=2)


if __name__ == "__main__":
    main()
