"""The job that reads new events: it captures their facts, and links them into the graph."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from recalld.domain.records import Owner
from recalld.errors import Stopping
from recalld.services.core.jobs import JobKind
from recalld.services.core.runtime import Runtime
from recalld.services.events import service as events
from recalld.services.events.capture import capture
from recalld.services.graph import linking
from recalld.services.memories import echoes
from recalld.store import records
from recalld.store.jobs import Job

_TURN_EVENTS = 25
_TURN_EVENTS_WITH_LLM = 2
_TURN_CHARACTERS = 50_000
_LINKING_SECONDS = 0.1


def _read_events(runtime: Runtime, owner: Owner, claimed: Sequence[Job]) -> list[Job]:
    """Capture the oldest few events and link some records into the graph."""
    taken = _one_turn(runtime, owner, [number for job in claimed for number in job.payload["numbers"]])
    to_capture = {number for job in claimed if job.payload["capture"] for number in job.payload["numbers"]}
    for _ in chain(capture(runtime, owner, taken & to_capture), echoes.find_memories(runtime, owner, taken)):
        if runtime.pools.stopping.is_set():
            raise Stopping
    deadline = time.monotonic() + _LINKING_SECONDS
    linked = all(time.monotonic() < deadline for _ in linking.steps(runtime, owner.number))
    left = [_without(job, taken) for job in claimed]
    # While the graph is behind, one job stays, even without events.
    return [job for job in left if job.payload["numbers"]] or ([] if linked else left[:1])


def _one_turn(runtime: Runtime, owner: Owner, numbers: list[int]) -> set[int]:
    """The first events, up to the one that fills a turn."""
    numbers = numbers[: _TURN_EVENTS_WITH_LLM if runtime.llm else _TURN_EVENTS]
    with runtime.database.read() as conn:
        stored = records.numbered(conn, owner.number, numbers)
    taken, size = set(), 0
    for number in numbers:
        taken.add(number)
        size += len(stored[number].text) if number in stored else 0
        if size >= _TURN_CHARACTERS:
            break
    return taken


def _without(job: Job, done: set[int]) -> Job:
    return replace(
        job, payload=job.payload | {"numbers": [each for each in job.payload["numbers"] if each not in done]}
    )


EVENTS = JobKind(events.JOB, _read_events, together=_TURN_EVENTS)
