"""How rows and CPU time grow in the cases that could grow too fast, each at one size and at ten times that."""

import argparse
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from statistics import median

import psutil

from bench.client import Client
from bench.report import print_table
from bench.service import serve

START = datetime(2012, 1, 1, tzinfo=UTC)
FOODS = ("pasta", "curry")
TOWNS = ("Oslo", "Lyon", "Porto", "Leeds", "Turin")


def day(number: int) -> str:
    return (START + timedelta(days=number)).isoformat()


def say(client: Client, owner: str, texts: list[str]) -> None:
    for number, text in enumerate(texts):
        message = {"role": "user", "content": text, "occurred_at": day(number)}
        client.post("/v1/events", {"user_id": owner, "session_id": f"day {number}", "messages": [message]})


def alternating_in_chat(client: Client, owner: str, size: int) -> None:
    say(client, owner, [f"My favourite food is {FOODS[number % 2]}." for number in range(size)])


def alternating_posts(client: Client, owner: str, size: int) -> None:
    for number in range(size):
        text = f"My favourite food is {FOODS[number % 2]}."
        client.post("/v1/memories", {"user_id": owner, "text": text, "occurred_at": day(number)})


def interleaved_changes(client: Client, owner: str, size: int) -> None:
    say(client, owner, [f"I moved to {TOWNS[number * number % 7 % len(TOWNS)]}." for number in range(size)])


def newest_first_repeats(client: Client, owner: str, size: int) -> None:
    client.post("/v1/memories", {"user_id": owner, "text": "I live in Oslo.", "occurred_at": day(-1)})
    for number in reversed(range(size)):
        client.post("/v1/memories", {"user_id": owner, "text": "I live in Lyon.", "occurred_at": day(number)})


def mutual_disputes(client: Client, owner: str, size: int) -> None:
    client.call("PATCH", "/v1/owners", {"user_id": owner, "narrative": True})
    memories = [{"user_id": owner, "text": f"Queen Ysolde is {number + 20}."} for number in range(size)]
    client.post("/v1/memories/batch", {"memories": memories})


CASES: dict[str, tuple[Callable[[Client, str, int], None], int, str]] = {
    "A fact alternates daily, in chat": (alternating_in_chat, 365, "What is my favourite food?"),
    "The same, posted": (alternating_posts, 365, "What is my favourite food?"),
    "Five values of one fact, interleaved": (interleaved_changes, 100, "Where do I live?"),
    "Repeats, newest first, beside a rival": (newest_first_repeats, 200, "Where do I live?"),
    "Memories that all dispute each other": (mutual_disputes, 50, "How old is Queen Ysolde?"),
}


def query_milliseconds(client: Client, owner: str, question: str) -> Iterator[float]:
    for _ in range(21):
        started = time.perf_counter()
        client.post("/v1/queries", {"user_id": owner, "text": question})
        yield 1000 * (time.perf_counter() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="Multiplies every size.")
    scale, rows = parser.parse_args().scale, []
    with serve() as service:
        process = psutil.Process(service.process.pid)
        for name, (write, usual, question) in CASES.items():
            for size in (round(usual * scale), round(10 * usual * scale)):
                owner, before = f"{name} {size}", sum(process.cpu_times()[:2])
                write(service.client, owner, size)
                service.client.post("/v1/consolidations", {"user_id": owner})
                row = {"case": name, "size": size, "CPU s": sum(process.cpu_times()[:2]) - before}
                row["exported rows"] = service.client.send("GET", "/v1/export", user_id=owner).count(b"\n")
                rows.append(row | {"query p50 ms": median(query_milliseconds(service.client, owner, question))})
    print_table("Growth", rows)


if __name__ == "__main__":
    main()
