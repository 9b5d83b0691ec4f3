"""Every route and command, for an owner of a usual size and for one ten times as large.

The usual owner has 500 LoCoMo turns, 300 made-up facts and a document of 20 passages. Routes that handle the whole
owner (export, import, `l2`, erasing it) should take ten times as long for the large one, and the rest no longer.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

from bench.client import Client
from bench.datasets import locomo
from bench.datasets.common import Chat
from bench.facts import made_up_facts
from bench.report import data_parser, print_table
from bench.service import Service, environment, serve

OWNER = {"user_id": "u"}
REPEATS = 9

Timings = Iterator[tuple[str, float]]


def fill(client: Client, chats: list[Chat], times: int) -> None:
    turns = list(islice(cycle(turn for chat in chats for turn in chat.turns), 500 * times))
    for start in range(0, len(turns), 25):
        messages = [turn.message() for turn in turns[start : start + 25]]
        client.post("/v1/events", OWNER | {"session_id": f"s{start // 25}", "messages": messages})
    facts = [OWNER | {"text": text} for text in made_up_facts(300 * times)]
    for start in range(0, len(facts), 500):
        client.post("/v1/memories/batch", {"memories": facts[start : start + 500]})
    text = "\n\n".join(f"# Part {n}\n\n" + " ".join(made_up_facts(16, seed=n)) for n in range(20 * times))
    client.post("/v1/documents", OWNER | {"name": "notes.md", "text": text})
    client.post("/v1/consolidations", OWNER)


def timed(call: Callable[[], object], repeats: int = REPEATS) -> float:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return 1000 * median(seconds)


def reads(client: Client, questions: Iterator[str]) -> Timings:
    for path in ("/v1/queries", "/v1/context"):
        yield f"POST {path}", timed(lambda path=path: client.post(path, OWNER | {"text": next(questions)}))
    yield "POST /v1/context, no text", timed(lambda: client.post("/v1/context", OWNER | {"text": ""}))
    for name in ("memories", "events", "documents", "entities"):
        yield f"GET /v1/{name}", timed(lambda name=name: client.get(f"/v1/{name}", **OWNER))
        path = f"/v1/{name}/{client.get(f'/v1/{name}', **OWNER)['items'][0]['id']}"
        yield f"GET /v1/{name}/ID", timed(lambda path=path: client.get(path))
        if part := {"memories": "history", "documents": "passages"}.get(name):
            yield f"GET /v1/{name}/ID/{part}", timed(lambda path=f"{path}/{part}": client.get(path))
    for level in ("l0", "l1", "l2"):
        yield (
            f"GET /v1/summaries, {level}",
            timed(lambda level=level: client.get("/v1/summaries", level=level, **OWNER)),
        )
    for path in ("/v1/profile", "/v1/stats", "/v1/export"):
        yield f"GET {path}", timed(lambda path=path: client.send("GET", path, **OWNER), 3)
    for path in ("/v1/owners", "/v1/keys", "/metrics", "/healthz"):
        yield f"GET {path}", timed(lambda path=path: client.send("GET", path))


def writes(client: Client) -> Timings:
    facts, numbers = iter(made_up_facts(1000, seed=999)), count()

    def each(label: str, make: Callable[[], Any], name: str) -> tuple[tuple[str, float], list[str]]:
        made: list[Any] = []
        return (label, timed(lambda: made.append(make()))), [f"/v1/{name}/{reply['id']}" for reply in made]

    def over(label: str, paths: list[str], method: str, suffix: str = "", **body: Any) -> tuple[str, float]:
        left = iter(paths)
        return label, timed(lambda: client.call(method, next(left) + suffix, body or None))

    def batch() -> Any:
        return {"memories": [OWNER | {"text": next(facts)} for _ in range(20)]}

    def note() -> Any:
        return OWNER | {"name": f"{next(numbers)}.md", "text": next(facts)}

    def say() -> Any:
        messages = [{"role": "user", "content": next(facts)}]
        return client.post("/v1/events", OWNER | {"messages": messages})["events"][0]

    timing, memories = each(
        "POST /v1/memories", lambda: client.post("/v1/memories", OWNER | {"text": next(facts)}), "memories"
    )
    yield timing
    yield over("PATCH /v1/memories/ID", memories, "PATCH", confidence=0.8)
    yield over("POST /v1/memories/ID/forget", memories, "POST", "/forget")
    yield over("POST /v1/memories/ID/undo", memories, "POST", "/undo")
    yield (
        "POST /v1/feedback",
        timed(lambda: client.post("/v1/feedback", {"id": memories[0].rpartition("/")[2], "signal": 1})),
    )
    yield over("DELETE /v1/memories/ID", memories, "DELETE")
    yield "POST /v1/memories/batch of 20", timed(lambda: client.post("/v1/memories/batch", batch()))
    timing, events = each("POST /v1/events", say, "events")
    yield timing
    yield "POST /v1/consolidations", timed(lambda: client.post("/v1/consolidations", OWNER))
    yield over("DELETE /v1/events/ID", events, "DELETE")
    timing, documents = each("POST /v1/documents", lambda: client.post("/v1/documents", note()), "documents")
    yield timing
    yield over("DELETE /v1/documents/ID", documents, "DELETE")
    sessions = count()
    yield (
        "DELETE /v1/events, a chat",
        timed(lambda: client.delete("/v1/events", session_id=f"s{next(sessions)}", **OWNER)),
    )


def commands(service: Service, folder: Path) -> Timings:
    def run(*arguments: object) -> tuple[str, float]:
        command = [sys.executable, "-m", "recalld", *map(str, arguments)]
        settings = environment(service.data_dir, url=service.url)
        return f"recalld {arguments[0]}", timed(
            lambda: subprocess.run(command, env=settings, check=True, stdout=subprocess.DEVNULL), 1
        )

    yield run("query", "--user", "u", "Who lives in Oslo?")
    yield run("remember", "--user", "u", "I keep bees.")
    yield run("list", "--user", "u")
    yield run("stats")
    yield run("doctor")
    yield run("backup", folder / "backup.db")
    yield run("export", folder / "u.jsonl", "--user", "u")
    yield "DELETE /v1/owners with a scrub", timed(lambda: service.client.delete("/v1/owners", scrub=True, **OWNER), 1)
    yield run("import", folder / "u.jsonl")


def measure(chats: list[Chat], times: int) -> dict[str, float]:
    with serve() as service, tempfile.TemporaryDirectory() as folder:
        fill(service.client, chats, times)
        questions = (question.text for question in chats[0].questions)
        return dict([*reads(service.client, questions), *writes(service.client), *commands(service, Path(folder))])


def main() -> None:
    arguments = data_parser(__doc__).parse_args()
    chats = locomo.load(arguments.data, arguments.half)
    usual, large = measure(chats, 1), measure(chats, 10)
    rows = [
        {"": name, "usual ms": ms, "ten times ms": large[name], "ratio": large[name] / ms} for name, ms in usual.items()
    ]
    print_table("Median times", rows)


if __name__ == "__main__":
    main()
