"""Chats as the service keeps them: with the facts that it captures from them, as memories beside the events."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from bench.datasets.common import Half
from recalld import understanding
from recalld.domain.facts import EarlierTurn, Turn
from recalld.domain.records import Record
from training.ranker.sets import Case, locomo_cases, longmemeval_cases, record

LONGMEMEVAL_HISTORIES = 30


def locomo_captured(data: Path, half: Half) -> Iterator[Case]:
    return map(_with_memories, locomo_cases(data, half))


def longmemeval_captured(data: Path, half: Half) -> Iterator[Case]:
    return map(_with_memories, islice(longmemeval_cases(data, half), LONGMEMEVAL_HISTORIES))


def _with_memories(case: Case) -> Case:
    """A memory answers whatever its turn answers."""
    sources = {}
    memories = []
    for before, event in zip([None, *case.records], case.records, strict=False):
        for text in _facts(before, event):
            memories.append(record(f"memory {len(memories)}", "memory", text, event.local_time, name=event.name))
            sources[memories[-1].id] = event.id
    questions = [
        replace(each, evidence=each.evidence | {memory for memory, turn in sources.items() if turn in each.evidence})
        for each in case.questions
    ]
    return Case(case.id, case.records + memories, questions)


def _facts(before: Record | None, event: Record) -> list[str]:
    if event.role != "user":
        return []
    is_same_chat = before and before.session_id == event.session_id
    earlier = (EarlierTurn(before.text, is_own=False),) if is_same_chat else ()
    turn = Turn(text=event.text, time=event.local_time, speaker=event.name, earlier=earlier)
    return [fact.text for fact in understanding.read_message(turn).facts]
