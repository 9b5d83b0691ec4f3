"""Asserting a fact: it repeats a memory, or becomes one that adds to, disputes or replaces others."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from recalld.inference.embedding import Vectors
from recalld.ranking.weights import learn
from recalld.records import Record, Span, has_ended
from recalld.services.facts import judging, validity
from recalld.services.facts.judging import Finding
from recalld.services.writing.ledger import Ledger
from recalld.services.writing.retries import Outcome
from recalld.store import assertions, connections, spans
from recalld.store.spans import Stated
from recalld.truth.timeline import Assertion


class Source(NamedTuple):
    event: int
    span: Span


@dataclass(frozen=True, slots=True)
class Draft:
    record: Record
    """With its `owner` set."""
    named: frozenset[str] = frozenset()
    """The fields that the writer gave. A repeat applies these."""
    links: Sequence[int] = ()
    source: Source | None = None


def remember(ledger: Ledger, drafts: Sequence[Draft]) -> list[Outcome]:
    entries = ledger.entries([draft.record for draft in drafts])
    return [_remember(ledger, draft, entry.vector) for draft, entry in zip(drafts, entries, strict=True)]


def _remember(ledger: Ledger, draft: Draft, vector: Vectors) -> Outcome:
    memory = replace(draft.record)
    findings = judging.examine(ledger, memory, vector)
    moves_in_time = False
    if same := _repeated(memory, findings):
        # A repeat within one of a memory's periods moves none of them.
        moves_in_time = not same.held_at(memory.occurred_at)
        findings = [finding for finding in findings if finding[0] is not same]
        memory = same
        _repeat(ledger, memory, draft)
    else:
        ledger.add([memory])
        _assert(ledger, memory, draft)
    connections.link(ledger.conn, memory.owner, memory.number, draft.links)
    ruled = findings and judging.rule(ledger, memory, findings)
    if ruled or moves_in_time:
        others = validity.partners(ledger, memory.owner, [memory.number]) if same else _ended_by(memory, findings)
        validity.update(ledger, memory.owner, {memory.number, *others})
    return Outcome(memory.owner, memory.number, created=same is None)


def _repeated(memory: Record, findings: list[Finding]) -> Record | None:
    """The memory that says the same, unless another value held in between: that makes a period of its own."""
    for rival, judgement in findings:
        if judgement.relation == "repeat" and not has_ended(rival.ends_at, memory.occurred_at):
            return rival
        if judgement.relation == "replace" and rival.occurred_at > memory.occurred_at:
            return None
    return None


def _ended_by(new: Record, findings: list[Finding]) -> set[int]:
    """A new memory changes nothing for those that it only disputes, or that came after it."""
    conflicting = (rival for rival, judgement in findings if judgement.relation != "dispute")
    return {rival.number for rival in conflicting if rival.occurred_at <= new.occurred_at}


def _repeat(ledger: Ledger, memory: Record, draft: Draft) -> None:
    new = draft.record
    if draft.source and memory.number in assertions.memories_from(ledger.conn, memory.owner, [draft.source.event]):
        return
    independent = not (
        new.captured and new.session_id and assertions.any_in_session(ledger.conn, memory, new.session_id)
    )
    _assert(ledger, memory, draft)
    ledger.change(
        memory,
        occurred_at=min(memory.occurred_at, new.occurred_at),
        last_accessed_at=max(memory.last_accessed_at, new.last_accessed_at),
        weight=learn(memory.weight, 1, ledger.runtime.settings.learning_rate) if independent else memory.weight,
        dormant=False,
        candidate=memory.candidate and new.candidate and not independent,
        captured=memory.captured and new.captured,
        lapses_at=_later(memory.lapses_at, new.lapses_at) if memory.captured else memory.lapses_at,
    )
    if previous := ledger.change(memory, **_new_fields(memory, draft)):
        ledger.log(memory, "edited", "A repeat brought new fields.", author=new.author, previous=previous)


def _new_fields(memory: Record, draft: Draft) -> dict[str, Any]:
    new = draft.record
    if new.captured:
        return {"pinned": memory.pinned or new.pinned}
    return {
        **{name: getattr(new, name) for name in draft.named & {"type", "confidence", "pinned", "session_id"}},
        "key": memory.key or new.key,
        "keywords": list(dict.fromkeys([*memory.keywords, *new.keywords])),
        "metadata": memory.metadata | new.metadata,
        "expires_at": _later(memory.expires_at, new.expires_at),
    }


def _later(one: float | None, other: float | None) -> float | None:
    """None is never."""
    return None if one is None or other is None else max(one, other)


def _assert(ledger: Ledger, memory: Record, draft: Draft) -> None:
    new, source = draft.record, draft.source
    event = source.event if source else None
    assertion = Assertion(memory.number, new.occurred_at, time.time(), event, new.session_id, new.author)
    assertions.add(ledger.conn, memory.owner, [assertion])
    if source:
        spans.add(ledger.conn, memory.owner, [Stated(source.event, memory.number, *source.span)])
