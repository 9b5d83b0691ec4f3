"""One LoCoMo chat of about 500 turns: alone, inside a large owner, and among many records of other owners.

The large stores reuse the vectors of about 11,000 real turns. They are filled on first use and kept in --stores;
delete that folder after a change to the index. --parts chooses among:

  owner    query p50 and R@10 inside the large owner, beside an exact scan
  others   query p50 among the other owners, and whether the results are the same
  upkeep   query p95 while the scheduler's pass runs over that store
  erasure  erasing a memory and an owner of 1,000 records there, and a scrub with queries and a write going on
"""

import argparse
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle
from pathlib import Path
from statistics import mean, median

from bench.datasets import locomo
from bench.datasets.common import Question, Turn
from bench.facts import made_up_facts
from bench.large_stores import Filler
from bench.postgres import postgres_in
from bench.report import data_parser, ms, print_table
from bench.systems import ours
from bench.systems.ours import Recalld
from recalld.settings import Settings

NEVER = "1e10"
PAUSE_SECONDS = 0.03


class Stores:
    def __init__(self, arguments: argparse.Namespace, stack: ExitStack) -> None:
        self.chat = min(locomo.load(arguments.data, arguments.half), key=lambda chat: abs(len(chat.turns) - 500))
        self.sizes = {"small": {}, "owner": {"own": arguments.own}, "others": {"others": arguments.others}}
        self._arguments, self._stack, self._filler = arguments, stack, Filler(arguments.data, self.chat)
        self._urls: dict[str, str] = {}

    def label(self, name: str) -> str:
        notes = (f" + {count:,} {whose}" for whose, count in self.sizes[name].items())
        return f"{len(self.chat.turns)} records{''.join(notes)}"

    def folder(self, name: str) -> Path:
        parts = [self.chat.id, name, *map(str, self.sizes[name].values()), "postgresql" * self._arguments.postgres]
        return self._arguments.stores / "-".join(filter(None, parts))

    def fill(self, name: str) -> None:
        folder = self.folder(name)
        if not (is_filled := (folder / "filled").exists()):
            shutil.rmtree(folder, ignore_errors=True)
        if self._arguments.postgres:
            self._urls[name] = self._stack.enter_context(postgres_in(folder / "server")).url
        if not is_filled:
            self._filler.fill(Settings(data_dir=folder, database_url=self._urls.get(name)), **self.sizes[name])
            (folder / "filled").touch()

    @contextmanager
    def serve(self, name: str, upkeep_seconds: str = NEVER) -> Iterator[Recalld]:
        with ours.start(self.folder(name), self._urls.get(name), upkeep_seconds=upkeep_seconds) as system:
            for question in self.chat.unanswerable[:20]:
                system.search(self.chat.id, question)
            yield system

    def ask(self, system: Recalld, question: Question, **options: str) -> tuple[float, list[str | None]]:
        started = time.perf_counter()
        results = system.search(self.chat.id, question, touch=False, **options)
        return time.perf_counter() - started, [result["external_id"] for result in results]


def compare(stores: Stores, name: str) -> None:
    """The small store and a large one answer each question in turn."""
    questions, rows = stores.chat.questions, []
    with stores.serve("small") as small, stores.serve(name) as large:
        pairs = [(stores.ask(small, question), stores.ask(large, question)) for question in questions]
        runs = dict(zip(map(stores.label, ("small", name)), zip(*pairs, strict=True), strict=True))
        if name == "owner":
            runs["the same, by an exact scan"] = [stores.ask(large, question, method="exact") for question in questions]
    for label, answers in runs.items():
        seconds, found = zip(*answers, strict=True)
        same = mean(ids == small_ids for ids, ((_, small_ids), _) in zip(found, pairs, strict=True))
        recall = mean(question.recall(ids) for question, ids in zip(questions, found, strict=True))
        timings = {"p50 ms": ms(seconds, 50), "p95 ms": ms(seconds, 95)}
        rows.append({"store": label} | timings | {"R@10": recall, "results as in the small store, %": 100.0 * same})
    print_table(f"{len(questions)} questions", rows)


def run_upkeep(stores: Stores) -> None:
    rows = []
    for label, upkeep_seconds in {"idle": NEVER, "one pass after another": "1"}.items():
        with stores.serve("others", upkeep_seconds) as system:
            time.sleep(2)
            started, cpu = time.perf_counter(), system.cpu_seconds()
            seconds = [paced_query(stores, system, question) for question in stores.chat.questions * 2]
            share = 100 * (system.cpu_seconds() - cpu) / (time.perf_counter() - started)
        rows.append({"scheduler": label, "p50 ms": ms(seconds, 50), "p95 ms": ms(seconds, 95), "server CPU, %": share})
    print_table(f"Queries during the scheduler's pass, {stores.label('others')}", rows)


def paced_query(stores: Stores, system: Recalld, question: Question) -> float:
    # Background work gives way to queries, so without a pause it would hardly run.
    time.sleep(PAUSE_SECONDS)
    return stores.ask(system, question)[0]


def run_erasure(stores: Stores) -> None:
    rows = []
    for name in ("small", "others"):
        with stores.serve(name) as system:
            rows.append({"store": stores.label(name)} | time_erasures(system) | time_scrub(stores, system))
    print_table("Erasure", rows)


def time_erasures(system: Recalld) -> dict[str, float]:
    facts, client = made_up_facts(1000), system.client
    messages = [{"role": "user", "content": fact} for fact in facts[100:]]
    client.post("/v1/events", {"user_id": "leaver", "messages": messages, "capture": False})
    system.remember("leaver", [Turn("", fact, "user", "") for fact in facts[:100]])
    system.settle("leaver")
    memories = client.get("/v1/memories", user_id="leaver", limit=9)["items"]
    seconds = [system.timed(client.delete, f"/v1/memories/{memory['id']}") for memory in memories]
    owner_seconds = system.timed(lambda: client.delete("/v1/owners", user_id="leaver"))
    return {"a memory, ms": 1000 * median(seconds), "an owner, ms": 1000 * owner_seconds}


def time_scrub(stores: Stores, system: Recalld) -> dict[str, float]:
    memory = system.client.post("/v1/memories", {"user_id": "leaver", "text": "I collect stamps."})
    questions, seconds = cycle(stores.chat.questions), []
    with (
        ThreadPoolExecutor() as pool,
        closing(system.service.connect()) as one,
        closing(system.service.connect()) as other,
    ):
        scrub = pool.submit(system.timed, lambda: one.delete(f"/v1/memories/{memory['id']}", scrub="true"))
        seconds.append(paced_query(stores, system, next(questions)))
        write = pool.submit(other.post, "/v1/memories", {"user_id": "leaver", "text": "I collect coins."})
        while not scrub.done():
            seconds.append(paced_query(stores, system, next(questions)))
        write.result()
    return {
        "scrub s": scrub.result(),
        "queries meanwhile": len(seconds),
        "their p95 ms": ms(seconds, 95),
        "slowest ms": ms(seconds, 100),
    }


PARTS = {
    "owner": lambda stores: compare(stores, "owner"),
    "others": lambda stores: compare(stores, "others"),
    "upkeep": run_upkeep,
    "erasure": run_erasure,
}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--stores", type=Path, required=True, help="the folder that keeps the filled stores")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--own", type=int, default=100_000)
    parser.add_argument("--others", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="run a PostgreSQL server for each store")
    parser.add_argument("--fill-only", action="store_true")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        stores = Stores(arguments, stack)
        for name in {"small", *("owner" if part == "owner" else "others" for part in arguments.parts)}:
            stores.fill(name)
        for part in [] if arguments.fill_only else arguments.parts:
            PARTS[part](stores)


if __name__ == "__main__":
    main()
