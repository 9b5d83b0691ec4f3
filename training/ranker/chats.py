"""Chats as the service keeps them, with the facts that it captures, and what each record is worth to a question."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from bench.datasets import beam, lives, locomo
from bench.datasets.common import Chat, Half, Question
from bench.probes import Judge, Line
from bench.recall import TURNS_A_REQUEST
from recalld.domain.records import Record
from recalld.schemas.consolidations import NewConsolidation
from recalld.schemas.events import NewEvents
from recalld.schemas.memories import NewMemory
from recalld.services.core.keys import ADMIN_CALLER
from recalld.services.core.runtime import Runtime
from recalld.services.events import service as events
from recalld.services.memories import service as memories
from recalld.services.upkeep.consolidation import consolidate
from training.marks import Life, Probe

ON_TOPIC = 0.4
"""What a fact that is on topic counts for, where one that is needed counts 1."""
_ECHO = 0.3
"""What a needed fact counts for in the assistant's words."""
# BEAM's chats take long to read, so only a part of what answers nothing is kept.
_BEAM_EVERY, _BEAM_LONGEST_REPLY = 3, 2000

Worth = Callable[[Record, frozenset[str]], float]
"""From a record, and the ids of the turns that it came from, to its worth for one question."""


class LabelledChat(NamedTuple):
    chat: Chat
    questions: list[tuple[Question, Worth]]


def locomo_chats(data: Path, half: Half) -> Iterator[LabelledChat]:
    return map(_by_evidence, locomo.load(data, half))


def beam_chats(data: Path, half: Half) -> Iterator[LabelledChat]:
    return (_by_evidence(_shortened(chat)) for chat in beam.load(data, half))


def life_chats(marked: Sequence[Life]) -> Iterator[LabelledChat]:
    for life in marked:
        judge = Judge(life)
        asked = [(_as_question(probe), partial(_worth_in_life, life, judge, probe)) for probe in life.probes]
        yield LabelledChat(lives.as_chat(life), asked)


def send(runtime: Runtime, chat: Chat) -> None:
    """Send a chat as `bench.systems.ours` does over HTTP. Sending it again changes nothing."""
    capture = partial(consolidate, runtime, ADMIN_CALLER, NewConsolidation(user_id=chat.id))
    for (session, is_memory), run in groupby(chat.turns, key=lambda turn: (turn.session_id, turn.role == "memory")):
        place, turns = {"user_id": chat.id, "session_id": session}, list(run)
        if is_memory:
            capture()
            posted = [
                NewMemory(**place, text=each.text, occurred_at=each.occurred_at, metadata={f"turn {each.id}": 1})
                for each in turns
            ]
            memories.store(runtime, ADMIN_CALLER, posted)
            continue
        for start in range(0, len(turns), TURNS_A_REQUEST):
            messages = [turn.message() | {"external_id": turn.id} for turn in turns[start : start + TURNS_A_REQUEST]]
            events.store(runtime, ADMIN_CALLER, NewEvents(**place, messages=messages))
    capture()


def _by_evidence(chat: Chat) -> LabelledChat:
    return LabelledChat(chat, [(each, partial(_is_evidence, each)) for each in chat.questions])


def _is_evidence(question: Question, _record: Record, turns: frozenset[str]) -> float:
    return float(not question.evidence.isdisjoint(turns))


def _shortened(chat: Chat) -> Chat:
    evidence = frozenset().union(*(each.evidence for each in chat.questions))
    starts = [at for at, turn in enumerate(chat.turns) if turn.role == "user"]
    exchanges = [chat.turns[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]
    turns = [
        turn if turn.role == "user" else replace(turn, text=turn.text[:_BEAM_LONGEST_REPLY])
        for at, exchange in enumerate(exchanges)
        if at % _BEAM_EVERY == 0 or any(turn.id in evidence for turn in exchange)
        for turn in exchange
    ]
    return replace(chat, turns=turns)


def _as_question(probe: Probe) -> Question:
    category = {"general": "off-topic"}.get(probe.sort, probe.sort)
    return Question(probe.text, frozenset(), category, lives.NOW)


def _worth_in_life(life: Life, judge: Judge, probe: Probe, record: Record, turns: frozenset[str]) -> float:
    line = Line(record.text, frozenset(map(int, turns)))
    stated = judge.stated(line)
    if stated and probe.sort != "timeline" and all(life.facts[each].retired_by is not None for each in stated):
        return 0
    worth = 1 if any(stated & each for each in judge.needed(probe)) else ON_TOPIC * judge.is_on_topic(probe, line)
    return worth * (_ECHO if record.role == "assistant" else 1)
