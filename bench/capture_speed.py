"""What capture costs: storing with it on and off, how fast its backlog drains, and queries meanwhile.

The turns are LoCoMo's, in which both sides are people, so that capture reads every one.
"""

import time
from collections.abc import Sequence
from itertools import cycle

from bench.client import Client
from bench.datasets import locomo
from bench.datasets.common import Turn
from bench.report import data_parser, ms, print_table
from bench.service import serve

ROUNDS = 4
# A chatbot's queries leave gaps, in which the backlog is worked on. Queries back to back would only hold it still.
SECONDS_BETWEEN_QUERIES = 0.07


def store(client: Client, owner: str, turns: Sequence[Turn], per_request: int, *, capture: bool) -> float:
    started = time.perf_counter()
    for start in range(0, len(turns), per_request):
        messages = [turn.message() for turn in turns[start : start + per_request]]
        body = {"user_id": owner, "session_id": turns[start].session_id, "messages": messages, "capture": capture}
        client.post("/v1/events", body)
    return time.perf_counter() - started


def pending(client: Client) -> int:
    return client.get("/v1/stats")["jobs"]["pending"]


def drain(client: Client) -> float:
    started = time.perf_counter()
    while pending(client):
        time.sleep(0.1)
    return time.perf_counter() - started


def storing(client: Client, turns: Sequence[Turn], per_request: int) -> dict[str, float]:
    """In alternating rounds, each of which starts with no backlog."""
    seconds, draining = {True: 0.0, False: 0.0}, 0.0
    for round_number in range(ROUNDS):
        for capture in (True, False) if round_number % 2 else (False, True):
            seconds[capture] += store(
                client, f"{per_request} {round_number} {capture}", turns, per_request, capture=capture
            )
            draining += drain(client) * capture
    total = ROUNDS * len(turns)
    return {
        "turns a request": per_request,
        "stored a second, capture off": total / seconds[False],
        "capture on": total / seconds[True],
        "slower by, %": 100 * (seconds[True] / seconds[False] - 1),
        "drained a second once the writes end": total / draining,
        "stored and captured a second": total / (seconds[True] + draining),
    }


def timed_query(client: Client, text: str) -> float:
    time.sleep(SECONDS_BETWEEN_QUERIES)
    started = time.perf_counter()
    client.post("/v1/queries", {"user_id": "asked", "text": text, "touch": False})
    return time.perf_counter() - started


def querying(
    client: Client, turns: Sequence[Turn], backlog: Sequence[Turn], texts: Sequence[str], count: int
) -> list[dict]:
    store(client, "asked", turns, 20, capture=True)
    drain(client)
    questions = cycle(texts)
    times = {"idle": [timed_query(client, next(questions)) for _ in range(count)], "draining": []}
    while len(times["draining"]) < count:
        store(client, f"backlog {len(times['draining'])}", backlog, 20, capture=True)
        while pending(client):
            times["draining"] += [timed_query(client, next(questions)) for _ in range(5)]
    return [
        {"state": state, "queries": len(some), "p50": ms(some, 50), "p95": ms(some, 95)}
        for state, some in times.items()
    ]


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--turns", type=int, default=400, help="in each round")
    parser.add_argument("--queries", type=int, default=150)
    arguments = parser.parse_args()
    chats = locomo.load(arguments.data, arguments.half)
    turns = chats[0].turns[: arguments.turns]
    backlog = [turn for chat in chats for turn in chat.turns][: 4 * arguments.turns]
    with serve() as service:
        store(service.client, "warm-up", turns[:40], 20, capture=True)
        drain(service.client)
        print_table("EventWrite turns", [storing(service.client, turns, per_request) for per_request in (1, 20)])
        texts = [question.text for question in chats[0].questions]
        print_table("Queries, ms", querying(service.client, turns, backlog, texts, arguments.queries))


if __name__ == "__main__":
    main()
