"""Which turns give a memory, and how good the memories are. Over HTTP, with default settings and no LLM.

Only people's turns count. A fixed sample of the memories is looked up in labelled/captured.tsv, which names each by
a digest; --unlabelled prints those of the sample that have no label, with their sources.
"""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from bench.cases import read_labelled
from bench.client import Client
from bench.datasets import locomo, longmemeval, memora, msc
from bench.datasets.common import Half, Turn
from bench.report import data_parser, print_table
from bench.service import serve

# MSC is for measuring only, and labelling would mean reading it.
SAMPLE = {"Memora": 66, "LongMemEval": 67, "LoCoMo": 67}
SEED = "3"
QUALITIES = ("stands_alone", "faithful", "right_person")


@dataclass(frozen=True)
class Read:
    """A person's turn, and the texts of the memories that it gave."""

    turn: Turn
    previous: str
    memories: list[str]
    wanted: bool | None
    """Whether the set says that it should give one."""


def read_chat(client: Client, owner: str, sessions: Iterable[Sequence[Turn]], wanted: Mapping[str, bool]) -> list[Read]:
    reads: dict[str, Read] = {}
    for turns in sessions:
        body = {"user_id": owner, "session_id": turns[0].session_id, "messages": [turn.message() for turn in turns]}
        events, previous = client.post("/v1/events", body)["events"], ["", *(turn.text for turn in turns)]
        for event, turn, before in zip(events, turns, previous, strict=False):
            if turn.role == "user":
                reads[event["id"]] = Read(turn, before, [], wanted.get(turn.id))
    client.post("/v1/consolidations", {"user_id": owner})
    for memory in all_memories(client, owner):
        for source in memory["source_ids"]:
            reads[source].memories.append(memory["text"])
    return list(reads.values())


def all_memories(client: Client, owner: str) -> Iterator[dict[str, Any]]:
    cursor: dict[str, str] = {}
    while True:
        page = client.get("/v1/memories", user_id=owner, status="all", limit=500, **cursor)
        yield from page["items"]
        if not page["next_cursor"]:
            return
        cursor = {"cursor": page["next_cursor"]}


def read_memora(client: Client, data: Path, half: Half) -> Iterator[Read]:
    for persona in memora.load(data, half):
        turns = [(session, turn) for session in persona.sessions for turn in session.turns]
        wanted = {turn.id: bool(turn.states_fact) for s, turn in turns if turn.states_fact or s.type == "no_memory"}
        yield from read_chat(client, persona.id, (session.turns for session in persona.sessions), wanted)


def read_longmemeval(client: Client, data: Path, half: Half) -> Iterator[Read]:
    """Only the sessions that hold evidence, since capture reads no further than a session."""
    for chat in longmemeval.load(data, half):
        wanted = {turn: True for question in chat.questions for turn in question.evidence}
        if sessions := [turns for turns in chat.sessions().values() if any(turn.id in wanted for turn in turns)]:
            yield from read_chat(client, chat.id, sessions, wanted)


def read_locomo(client: Client, data: Path, half: Half) -> Iterator[Read]:
    for chat in locomo.load(data, half):
        wanted = {turn: True for question in chat.questions for turn in question.evidence}
        yield from read_chat(client, chat.id, chat.sessions().values(), wanted)


def read_msc(client: Client, data: Path, half: Half) -> Iterator[Read]:
    for chat in msc.load(data, half):
        yield from read_chat(client, chat.id, [chat.turns], {turn.id: bool(turn.states_fact) for turn in chat.turns})


READERS = {"Memora": read_memora, "LongMemEval": read_longmemeval, "LoCoMo": read_locomo, "MSC": read_msc}


def coverage(name: str, reads: Sequence[Read]) -> dict[str, Any]:
    should, should_not = ([bool(read.memories) for read in reads if read.wanted is flag] for flag in (True, False))
    return {
        "set": name,
        "turns that should": len(should),
        "do, %": 100 * mean(should),
        "turns that should not": len(should_not),
        "still do, %": 100 * mean(should_not) if should_not else None,
        "balanced accuracy": 50 * (mean(should) + 1 - mean(should_not)) if should_not else None,
        "memories a turn": mean(len(read.memories) for read in reads),
    }


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def sample(name: str, reads: Sequence[Read]) -> dict[str, tuple[str, Read]]:
    """By digest, so that a change to capture leaves most of the sample as it was."""
    found = {digest(f"{SEED}\n{read.turn.text}\n{text}"): (text, read) for read in reads for text in read.memories}
    return {key: found[key] for key in sorted(found)[-SAMPLE[name] :]}


def quality(name: str, keys: Iterable[str], labels: Mapping[str, dict[str, str]]) -> dict[str, Any]:
    rows = [labels[key] for key in keys if key in labels]
    shares = {each: [row[each] == "1" for row in rows] for each in (*QUALITIES, "worth_keeping")}
    shares["first three"] = [all(row[each] == "1" for each in QUALITIES) for row in rows]
    return {"set": name, "labelled": len(rows), **{key: 100 * mean(flags) for key, flags in shares.items() if flags}}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=READERS, default=list(READERS))
    parser.add_argument("--unlabelled", action="store_true")
    arguments = parser.parse_args()
    with serve() as service:
        reads = {name: list(READERS[name](service.client, arguments.data, arguments.half)) for name in arguments.sets}
    print_table("Turns that give a memory", [coverage(name, some) for name, some in reads.items()], digits=2)
    labels = {row["digest"]: row for row in read_labelled("captured")}
    samples = {name: sample(name, some) for name, some in reads.items() if name in SAMPLE}
    samples["all"] = {key: entry for some in samples.values() for key, entry in some.items()}
    print_table("Model-labelled memories, %", [quality(name, some, labels) for name, some in samples.items()])
    for key, (text, read) in samples["all"].items():
        if arguments.unlabelled and key not in labels:
            print(f"\n{key} {text}\n  before: {read.previous[-150:]!r}\n  said: {read.turn.text!r}")


if __name__ == "__main__":
    main()
