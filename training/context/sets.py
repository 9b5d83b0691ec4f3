"""The labelled sets in a running service, and what each result is worth to each of their questions."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from bench.datasets import beam, lives, locomo, longmemeval
from bench.datasets.common import Chat, Question
from bench.probes import Judge, Line
from bench.recall import load_chats, not_yet_stored
from bench.systems.ours import Recalld
from recalld.domain.records import Record, to_datetime
from recalld.domain.results import SearchResult
from training.context.heads import ON_TOPIC
from training.marks import Life, Probe
from training.ranker import facts, lookups, sets
from training.ranker.sets import Case

_OTHER_SESSIONS = 2
_HISTORIES = 60
_ECHO = 0.3
"""What a needed fact counts for in the assistant's words."""


class Asked(NamedTuple):
    """A message to an owner, and the worth of a result for it."""

    owner: str
    text: str
    now: datetime | None
    worth: Callable[[SearchResult], float]
    is_answerable: bool = True


def of_life(system: Recalld, life: Life) -> Iterator[Asked]:
    load_chats(system, not_yet_stored(system, [lives.as_chat(life)]))
    judge = Judge(life)
    for probe in life.probes:
        yield Asked(life.name, probe.text, lives.NOW, partial(_worth_in_life, life, judge, probe))


def public_sets(system: Recalld, data: Path) -> dict[str, list[Asked]]:
    """Return the fit halves of the other sets, each with some messages that nothing in it fits."""
    chats = {
        "locomo": locomo.load(data, "fit"),
        "beam": beam.load(data, "fit"),
        "longmemeval": _short_histories(longmemeval.load(data, "fit")),
    }
    cases = {
        "facts": [case for case in facts.fact_cases(data, "fit") if len(case.records) < 60][::2],
        "requests": list(facts.request_cases(data, "fit")),
        "lookups": list(islice(lookups.lookup_cases(data, "fit"), 2)),
        "names": list(islice(lookups.name_cases(data, "fit"), 2)),
        "xquad": [replace(case, questions=case.questions[::5]) for case in islice(sets.xquad_cases(data, "fit"), 2)],
    }
    for some in chats.values():
        load_chats(system, not_yet_stored(system, some))
    owners = {name: [(chat.id, chat.questions) for chat in some] for name, some in chats.items()}
    owners |= {name: [(_stored(system, name, case), case.questions) for case in some] for name, some in cases.items()}
    return {name: list(_asked(some)) for name, some in owners.items()}


def _asked(owners: Sequence[tuple[str, list[Question]]]) -> Iterator[Asked]:
    chance, off_topic = random.Random(0), facts.off_topic("fit")
    for owner, questions in owners:
        for each in (*questions, *chance.sample(off_topic, min(len(questions) // 3 + 1, len(off_topic)))):
            yield Asked(owner, each.text, each.now or sets.NOW, partial(_is_evidence, each), bool(each.evidence))


def _short_histories(chats: Sequence[Chat]) -> list[Chat]:
    """Keep the sessions with evidence and a few others. The rare questions on the assistant's words go first."""
    asked = sorted(
        (each for each in chats if each.questions), key=lambda each: "assistant" not in each.questions[0].category
    )
    histories = []
    for chat in asked[:_HISTORIES]:
        kept = chat.questions[0].evidence_sessions | {*list(chat.sessions())[:_OTHER_SESSIONS]}
        histories.append(replace(chat, turns=[each for each in chat.turns if each.session_id in kept]))
    return histories


def _stored(system: Recalld, name: str, case: Case) -> str:
    """Post a case's records as they are, without capture. Return its owner."""
    owner, client = {"user_id": f"{name} {case.id}"}, system.client
    if any(client.get(f"/v1/{kind}", **owner, limit=1)["items"] for kind in ("memories", "events", "documents")):
        return owner["user_id"]
    events = (each for each in case.records if each.kind == "event")
    for session, run in groupby(events, key=lambda each: each.session_id):
        client.post("/v1/events", owner | {"session_id": session, "messages": [*map(_message, run)], "capture": False})
    for each in case.records:
        if each.kind == "memory":
            fields = {"occurred_at": str(to_datetime(each.occurred_at)), "metadata": {f"turn {each.id}"[:60]: each.id}}
            client.post("/v1/memories", owner | {"text": each.text} | fields)
        elif each.kind == "passage":
            client.post("/v1/documents", owner | {"text": each.text, "name": each.id[:200]})
    return owner["user_id"]


def _message(event: Record) -> dict[str, str]:
    when = str(to_datetime(event.occurred_at))
    return {"role": event.role, "content": event.text, "occurred_at": when, "external_id": event.id}


def _origins(result: SearchResult) -> set[str]:
    record = result.record
    posted = (each for key, value in record.metadata.items() for each in (key.removeprefix("turn "), value))
    found = {record.external_id, result.document and result.document[1], *posted}
    return {each for each in (*found, *(link.external_id for link in result.sources)) if isinstance(each, str)}


def _is_evidence(question: Question, result: SearchResult) -> float:
    return float(not question.evidence.isdisjoint(_origins(result)))


def _worth_in_life(life: Life, judge: Judge, probe: Probe, result: SearchResult) -> float:
    line = Line(result.record.text, {int(each) for each in _origins(result)})
    stated = judge.stated(line)
    is_outdated = bool(stated) and all(life.facts[each].retired_by is not None for each in stated)
    worth = 1 if any(stated & each for each in judge.needed(probe)) else ON_TOPIC * judge.is_on_topic(probe, line)
    return (
        0 if is_outdated and probe.sort != "timeline" else worth * (_ECHO if result.record.role == "assistant" else 1)
    )
