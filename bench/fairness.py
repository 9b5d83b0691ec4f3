"""What one tenant's largest requests cost another: the latency of its small writes, and the time to capture an allergy.

    python -m bench.fairness [--scale 0.1] [--postgres]

Small writes go out at a fixed rate, and each is timed from when it was due, so that a stall counts in full.
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import count
from typing import Any

from bench.client import Client
from bench.postgres import add_postgres_option, database_settings
from bench.report import exit_with_faults, ms, print_table
from bench.service import Service, serve
from recalld import limits

WRITES_PER_SECOND = 10
IDLE_SECONDS = 5
ALLERGY_EVERY_SECONDS = 2
LONGEST_SECONDS = 900
MOST_SLOWDOWN, ALLOWED_MS, CAPTURE_SECONDS = 5, 100, 3
PLACES = ["garden", "harbour", "river", "market", "bridge", "orchard", "station", "library", "museum", "bakery"]

Request = tuple[str, Any]


def sentence(chance: random.Random) -> str:
    first, second, third = chance.sample(PLACES, 3)
    return f"We walked from the {first} to the {second}, and paid {chance.randrange(999)} euros at the {third}."


def chat(user: str, texts: list[str]) -> dict[str, Any]:
    messages = [{"role": ("user", "assistant")[turn % 2], "content": text} for turn, text in enumerate(texts)]
    return {"user_id": user, "messages": messages}


def largest_batch(scale: float) -> list[Request]:
    chance, size = random.Random(0), max(round(limits.BATCH * scale), 1)
    memories = [{"user_id": "u", "key": f"walk-{number}", "text": sentence(chance)} for number in range(size)]
    return [("/v1/memories/batch", {"memories": memories})]


def largest_messages(scale: float) -> list[Request]:
    chance, size = random.Random(0), limits.TEXT_CHARACTERS

    def text() -> str:
        return " ".join(sentence(chance) for _ in range(size // 60))[:size]

    return [("/v1/events", chat(f"u{n}", [text() for _ in range(max(round(20 * scale), 1))])) for n in range(4)]


def long_chat(scale: float) -> list[Request]:
    chance = random.Random(0)
    return [("/v1/events", chat("u", [sentence(chance) for _ in range(max(round(1500 * scale), 1))]))]


LOADS = {"batch": largest_batch, "messages": largest_messages, "backlog": long_chat}


class Tenant:
    """Each call has a connection of its own, so that no request waits for another in the client."""

    def __init__(self, service: Service, name: str) -> None:
        self._port, self._key = service.client.port, service.client.post("/v1/keys", {"tenant": name})["key"]

    def call(self, method: str, path: str, body: Any = None, **parameters: Any) -> Any:
        with closing(Client(self._port, self._key)) as client:
            return client.call(method, path, body, **parameters)

    def send_and_await_jobs(self, request: Request) -> None:
        self.call("POST", *request)
        while self.call("GET", "/v1/stats")["jobs"]["pending"]:
            time.sleep(1)

    def small_write(self, number: int, due: float) -> float:
        self.call("POST", "/v1/events", chat(f"u{number % 10}", [f"What is {number} times 7?", f"It is {number * 7}."]))
        return time.monotonic() - due

    def capture_allergy(self, number: int, due: float) -> float:
        user = f"allergic-{number}"
        self.call("POST", "/v1/events", chat(user, ["I am allergic to penicillin."]))
        while not self.call("GET", "/v1/memories", user_id=user)["items"] and time.monotonic() < due + 120:
            time.sleep(0.1)
        return time.monotonic() - due


def probe(tenant: Tenant, numbers: Iterator[int], ended: Callable[[], bool]) -> tuple[list[float], list[float]]:
    """Send small writes and allergies until `ended`. Returns the seconds that each of the two kinds took."""
    writes: list[Future[float]] = []
    captures: list[Future[float]] = []
    started = time.monotonic()
    with ThreadPoolExecutor(200) as pool:
        for tick in range(LONGEST_SECONDS * WRITES_PER_SECOND):
            due = started + tick / WRITES_PER_SECOND
            time.sleep(max(due - time.monotonic(), 0))
            writes.append(pool.submit(tenant.small_write, next(numbers), due))
            if tick % (ALLERGY_EVERY_SECONDS * WRITES_PER_SECOND) == 0:
                captures.append(pool.submit(tenant.capture_allergy, next(numbers), due))
            if ended():
                break
    return [each.result() for each in writes], [each.result() for each in captures]


def measure(name: str, scale: float, postgres: str | None) -> tuple[dict[str, Any], list[str]]:
    requests, numbers = LOADS[name](scale), count()
    with database_settings(postgres) as settings, serve(**settings) as service, ThreadPoolExecutor(4) as pool:
        heavy, light = Tenant(service, f"heavy-{name}"), Tenant(service, f"light-{name}")
        light.capture_allergy(next(numbers), time.monotonic())  # Untimed: it warms the process.
        idle_until = time.monotonic() + IDLE_SECONDS
        idle, _ = probe(light, numbers, lambda: time.monotonic() > idle_until)
        started, sent = time.monotonic(), [pool.submit(heavy.send_and_await_jobs, each) for each in requests]
        loaded, captures = probe(light, numbers, lambda: all(each.done() for each in sent))
        for each in sent:
            each.result()
        seconds, faults = time.monotonic() - started, service.logged_errors()
    if ms(loaded, 95) > max(MOST_SLOWDOWN * ms(idle, 95), ALLOWED_MS):
        faults.append(f"{name}: the p95 of small writes is over {MOST_SLOWDOWN} times idle and {ALLOWED_MS} ms")
    if max(captures) > CAPTURE_SECONDS:
        faults.append(f"{name}: an allergy took over {CAPTURE_SECONDS} s to become a memory")
    row = {
        "Load": name,
        "Load and its jobs, s": seconds,
        "Small writes": len(loaded),
        "Idle p95, ms": ms(idle, 95),
        "Loaded p95, ms": ms(loaded, 95),
        "Loaded max, ms": ms(loaded, 100),
        "Slowest capture, s": max(captures),
    }
    return row, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, help="the share of each load's memories or messages to send")
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=list(LOADS))
    add_postgres_option(parser)
    options = parser.parse_args()
    results = [measure(name, options.scale, options.postgres) for name in options.loads]
    print_table("One tenant's small writes beside another's load", [row for row, _ in results])
    exit_with_faults([fault for _, faults in results for fault in faults])


if __name__ == "__main__":
    main()
