"""Speed beside the peers: all run at once and take turns, on the same work and through the same client.

Each holds one LoCoMo chat, and no question is asked twice. mem0 is timed inside its own process. Ready and memory are
always measured; --parts chooses among the rest:

  queries   store the chat a session per request, then ask its questions: turns/s, p50, p95, R@10
  clients   16 clients at once: queries/s (after `queries`)
  turns     store turns one per request: turns/s
  memories  store one memory among 5,000: p50
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean

from bench.client import RefusedError
from bench.datasets import locomo
from bench.datasets.common import Chat, Question, Turn
from bench.facts import made_up_facts
from bench.postgres import SCRATCH
from bench.report import data_parser, ms, print_table
from bench.systems import PEERS, add_environments_option, ours
from bench.systems.base import System

SYSTEMS = {
    "recalld": lambda _: ours.start(),
    "recalld-postgresql": lambda _: ours.start(postgres=SCRATCH),
    "recalld-multilingual": lambda _: ours.start(embedding_model="multilingual"),
} | PEERS
CLIENTS = 16


@dataclass
class Entrant:
    name: str
    system: System
    figures: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Work:
    chat: Chat
    questions: list[Question]
    other_questions: Iterator[Question]
    other_turns: list[Turn]
    memories: int


def in_turns(
    entrants: Sequence[Entrant], items: Sequence, size: int, run: Callable[[System, Sequence], list]
) -> list[list]:
    """Give each entrant the same block of items, then the next, so that the machine's drift falls on all alike."""
    outcomes: list[list] = [[] for _ in entrants]
    for start in range(0, len(items), size):
        for entrant, outcome in zip(entrants, outcomes, strict=True):
            outcome += run(entrant.system, items[start : start + size])
            entrant.system.wait_until_idle()
    return outcomes


def time_writes(entrants: Sequence[Entrant], owner: str, requests: Sequence[Sequence[Turn]], label: str) -> None:
    def store(system: System, block: Sequence[Sequence[Turn]]) -> list[float]:
        return [system.timed(system.store, owner, turns) for turns in block]

    cpu_before = [entrant.system.cpu_seconds() for entrant in entrants]
    turns = sum(map(len, requests))
    timings = in_turns(entrants, requests, -(-len(requests) // 3), store)
    for entrant, seconds, before in zip(entrants, timings, cpu_before, strict=True):
        entrant.figures[f"turns/s, {label}"] = turns / sum(seconds)
        entrant.figures[f"CPU ms a turn with background work, {label}"] = (
            1000 * (entrant.system.cpu_seconds() - before) / turns
        )
        entrant.system.settle(owner)


def run_queries(entrants: Sequence[Entrant], work: Work) -> None:
    def ask(system: System, block: Sequence[tuple[Question, Question]]) -> list[tuple[float, float]]:
        system.search(work.chat.id, block[0][1])  # Untimed: it opens the connection and wakes the process.
        timed = [(question, *timed_search(system, work.chat.id, question)) for question, _ in block]
        return [(seconds, question.recall(system.credit(results))) for question, seconds, results in timed]

    time_writes(entrants, work.chat.id, list(work.chat.sessions().values()), "a session per request")
    with_warm_ups = list(zip(work.questions, work.other_questions, strict=False))
    for entrant, outcomes in zip(entrants, in_turns(entrants, with_warm_ups, 25, ask), strict=True):
        seconds, recalls = zip(*outcomes, strict=True)
        entrant.figures |= {"R@10": mean(recalls), "query p50 ms": ms(seconds, 50), "query p95 ms": ms(seconds, 95)}
    for entrant in (each for each in entrants if isinstance(each.system, ours.Recalld)):
        bodies = ({"user_id": work.chat.id, "text": question.text} for question in work.questions)
        seconds = [entrant.system.timed(entrant.system.client.post, "/v1/context", body) for body in bodies]
        entrant.figures["context p50 ms"] = ms(seconds, 50)


def timed_search(system: System, owner: str, question: Question) -> tuple[float, list]:
    started = system.clock()
    results = system.search(owner, question)
    return system.clock() - started, results


def run_clients(entrants: Sequence[Entrant], work: Work) -> None:
    def ask_at_once(system: System, block: Sequence[Question]) -> list[tuple[float, int]]:
        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            errors = sum(pool.map(lambda n: count_errors(system, work.chat.id, block[n::CLIENTS]), range(CLIENTS)))
        return [(time.perf_counter() - started, errors)]

    questions = list(work.other_questions)[: 3 * len(work.questions)]
    for entrant, outcomes in zip(entrants, in_turns(entrants, questions, 15 * CLIENTS, ask_at_once), strict=True):
        seconds, errors = map(sum, zip(*outcomes, strict=True))
        entrant.figures |= {f"queries/s, {CLIENTS} clients": len(questions) / seconds, "errors among them": errors}


def count_errors(system: System, owner: str, questions: Sequence[Question]) -> int:
    own, errors = system.connected(), 0
    for question in questions:
        try:
            own.search(owner, question)
        except (RefusedError, ConnectionError):
            errors += 1
    own.client.close()
    return errors


def run_turns(entrants: Sequence[Entrant], work: Work) -> None:
    time_writes(entrants, "one-by-one", [[turn] for turn in work.other_turns], "one per request")


def run_memories(entrants: Sequence[Entrant], work: Work) -> None:
    def remember(system: System, block: Sequence[Turn]) -> list[float]:
        return [system.timed(system.remember, "facts", [fact]) for fact in block]

    facts = [Turn(f"f{n}", text, "user", "facts") for n, text in enumerate(made_up_facts(work.memories + 150))]
    for entrant in entrants:
        for start in range(0, work.memories, 500):
            entrant.system.remember("facts", facts[start : min(start + 500, work.memories)])
        entrant.system.settle("facts")
    for entrant, seconds in zip(entrants, in_turns(entrants, facts[work.memories :], 50, remember), strict=True):
        entrant.figures[f"one memory among {work.memories:,}, p50 ms"] = ms(seconds, 50)


PARTS = {"queries": run_queries, "clients": run_clients, "turns": run_turns, "memories": run_memories}


def enter(stack: ExitStack, name: str, arguments: argparse.Namespace) -> Entrant:
    """The best of several starts, each on an empty store: the first may download a model or compile byte code."""
    starts = []
    for _ in range(arguments.starts - 1):
        with SYSTEMS[name](arguments.environments) as system:
            starts.append(system.service.seconds_to_ready)
    system = stack.enter_context(SYSTEMS[name](arguments.environments))
    system.wait_until_idle()
    return Entrant(name, system, {"ready s": min([*starts, system.service.seconds_to_ready])})


def plan(arguments: argparse.Namespace) -> Work:
    chat, *others = locomo.load(arguments.data, arguments.half)
    questions = iter([question for other in others for question in other.questions])
    return Work(
        chat,
        chat.questions[:: arguments.every],
        questions,
        others[0].turns[: 300 // arguments.every],
        arguments.memories,
    )


def parse() -> argparse.Namespace:
    parser = data_parser(__doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=["recalld", "mcp-memory-service", "mem0"])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["queries", "clients", "turns"])
    parser.add_argument("--every", type=int, default=1, help="ask only every so-manyth question")
    parser.add_argument("--memories", type=int, default=5000)
    parser.add_argument("--starts", type=int, default=2)
    parser.add_argument("--save", type=Path, help="write the figures as JSON, for bench.plot")
    add_environments_option(parser)
    arguments = parser.parse_args()
    if "clients" in arguments.parts and "queries" not in arguments.parts:
        parser.error("`clients` needs the chat that `queries` stores")
    return arguments


def main() -> None:
    arguments = parse()
    work = plan(arguments)
    with ExitStack() as stack:
        entrants = [enter(stack, name, arguments) for name in arguments.systems]
        for name in (name for name in PARTS if name in arguments.parts):
            PARTS[name](entrants, work)
            for entrant in entrants:
                entrant.figures.setdefault("resident MB", entrant.system.megabytes())
    figures = {entrant.name: entrant.figures for entrant in entrants}
    rows = [{"": label} | {name: figures[name].get(label) for name in figures} for label in entrants[0].figures]
    print_table(f"LoCoMo {work.chat.id}: {len(work.chat.turns)} turns, {len(work.questions)} questions", rows)
    if arguments.save:
        arguments.save.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    main()
