"""Asserting a fact: it repeats a memory, or becomes one that adds to, disputes or replaces others."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from recalld import limits
from recalld.domain.index import IndexEntry
from recalld.domain.provenance import INHERITED, INHERITED_REASON, words_of
from recalld.domain.records import Owner, OwnerName, Record, Span, has_ended
from recalld.domain.strength import learn
from recalld.domain.timeline import Assertion
from recalld.errors import Contended, Invalid
from recalld.inference.embedding import Vectors
from recalld.services.core.access import find_owner, service_caller
from recalld.services.core.cache import WriteCache
from recalld.services.core.ledger import Ledger
from recalld.services.core.retries import Written
from recalld.services.core.runtime import Runtime
from recalld.services.memories import across_scopes, echoes, judging, validity
from recalld.services.memories.changeset import Changeset
from recalld.services.memories.judging import Finding
from recalld.store.quotes import Quote
from recalld.store.spans import Stated
from recalld.text.terms import is_identical

# A read stays short, because a scrub waits for it.
_DRAFTS_PER_READ = 16
# When other workers have changed the owner this often, the plan is made under the lock.
_MOST_PLANS = 4


class FactSource(NamedTuple):
    """The message that states a fact, where it does, and the earlier turns whose words the fact holds."""

    event: int
    span: Span
    quoted: Sequence[int] = ()


class Inheritance(NamedTuple):
    """The record from which a correction takes fields, and the values that it has without them."""

    record: int
    own: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Draft:
    """A memory that is about to be written, with its links and source."""

    record: Record
    """With its `owner` set, and the same `id` in every attempt."""
    named: frozenset[str] = frozenset()
    """The fields that the writer gave. A repeat applies these."""
    links: Sequence[int] = ()
    source: FactSource | None = None
    inheritance: Inheritance | None = None


class _Plan(NamedTuple):
    changeset: Changeset
    results: list[tuple[int, bool]]
    """For each draft, the number of its memory and whether that is new."""


def remember(ledger: Ledger, drafts: Sequence[Draft]) -> list[Written]:
    """Store drafts of locked owners. They are judged outside the lock, unless this write has changed their owner."""
    by_owner = defaultdict(list)
    for draft in drafts:
        by_owner[draft.record.owner].append(draft)
    ledger.cache.expect(draft.record for draft in drafts)
    plans = {owner: _plan_for(ledger, ledger.owners[owner], own) for owner, own in by_owner.items()}
    ledger.cache.require_all()
    outcomes = {owner: iter(_commit(ledger, owner, plan)) for owner, plan in plans.items() if plan}
    return [next(outcomes[draft.record.owner]) for draft in drafts]


def _plan_for(ledger: Ledger, owner: Owner, drafts: list[Draft]) -> _Plan | None:
    """None if the plan has been queued."""
    if owner.number in ledger.revised or ledger.attempt > _MOST_PLANS:
        ledger.cache.require_all()
        changeset = Changeset.within(ledger, owner.number)
        plan = _Plan(changeset, _remember_all(changeset, drafts))
        echoes.find_events(changeset)
        return plan
    key, compute = (
        tuple(draft.record.id for draft in drafts),
        partial(_plan, ledger.runtime, ledger.cache, owner, drafts),
    )
    if (cached := ledger.cache.result(key, compute)) and not _is_unchanged(cached.changeset.owner, owner):
        ledger.cache.discard(key)
        cached = ledger.cache.result(key, compute)
    if not cached:
        ledger.to_reserve.append(owner)
    return cached


def _plan(runtime: Runtime, cache: WriteCache, locked: Owner, drafts: list[Draft]) -> _Plan:
    changeset, results = None, []
    for start in range(0, len(drafts) + 1, _DRAFTS_PER_READ):
        with runtime.database.read() as conn:
            # The attempt that created a new owner has been rolled back.
            owner = find_owner(conn, service_caller(locked.tenant), OwnerName(locked.kind, locked.name)) or _unstored(
                locked
            )
            changeset = changeset or Changeset(runtime, conn, cache, owner)
            if not _is_unchanged(changeset.owner, owner):
                raise Contended("Another worker changed the owner.")
            changeset.conn = conn
            results += _remember_all(changeset, drafts[start : start + _DRAFTS_PER_READ])
            echoes.find_events(changeset)
    assert changeset
    cache.expect(changeset.to_embed())
    return _Plan(changeset, results)


def _unstored(owner: Owner) -> Owner:
    return Owner(0, owner.tenant, owner.kind, owner.name)


def _is_unchanged(planned_for: Owner, owner: Owner) -> bool:
    return planned_for.version == owner.version and planned_for.number in (0, owner.number)


def _commit(ledger: Ledger, owner: int, plan: _Plan) -> list[Written]:
    stored = plan.changeset.commit(ledger, owner)
    return [Written(owner, stored.get(number, number), created) for number, created in plan.results]


def _remember_all(changeset: Changeset, drafts: Sequence[Draft]) -> list[tuple[int, bool]]:
    entries = changeset.cache.entries(draft.record for draft in drafts)
    return [_remember(changeset, draft, entry) for draft, entry in zip(drafts, entries, strict=True) if entry]


def _remember(changeset: Changeset, draft: Draft, entry: IndexEntry) -> tuple[int, bool]:
    memory, vector = replace(draft.record, claims=entry.claims), entry.vector
    findings = judging.examine(changeset, memory, vector)
    moves_in_time = False
    if same := _repeated(memory, findings):
        # A repeat within one of a memory's periods moves none of them.
        moves_in_time = not same.held_at(memory.occurred_at)
        findings = [finding for finding in findings if finding.rival is not same]
        memory = same
        _repeat(changeset, memory, draft)
    else:
        _create(changeset, memory, vector, draft)
        across_scopes.rule(changeset, memory, vector)
    changeset.links += [(memory.number, other) for other in draft.links]
    ruled = judging.rule(changeset, memory, _up_to_its_successor(draft.record, findings))
    if ruled or moves_in_time:
        others = validity.partners(changeset, [memory.number]) if same else _ended_by(memory, findings)
        validity.update(changeset, {memory.number, *others})
    return memory.number, same is None


def _repeated(memory: Record, findings: list[Finding]) -> Record | None:
    """The memory that says the same, unless another value held in between: that makes a period of its own."""
    for rival, relation, _ in findings:
        # Under a key, the text that was posted last is the one to show.
        may_fold = memory.key is None or is_identical(rival.text, memory.text)
        if relation == "repeat" and may_fold and not has_ended(rival.ends_at, memory.occurred_at):
            return rival
        if relation in ("repeat", "replace") and rival.occurred_at > memory.occurred_at:
            return None
    return None


def _up_to_its_successor(new: Record, findings: list[Finding]) -> list[Finding]:
    """Once a later memory has ended it, those that come later still need no ruling."""
    for position, finding in enumerate(findings):
        if finding.relation == "replace" and finding.rival.occurred_at > new.occurred_at:
            return findings[: position + 1]
    return findings


def _ended_by(new: Record, findings: list[Finding]) -> set[int]:
    """A new memory changes nothing for those that it only disputes or follows, or that came after it."""
    conflicting = (finding.rival for finding in findings if finding.relation in ("repeat", "replace"))
    return {rival.number for rival in conflicting if rival.occurred_at <= new.occurred_at}


def _create(changeset: Changeset, memory: Record, vector: Vectors, draft: Draft) -> None:
    changeset.add(memory, vector)
    _assert(changeset, memory, draft, None)
    if draft.inheritance:
        wrong, own = draft.inheritance
        if previous := {name: value for name, value in own.items() if getattr(memory, name) != value}:
            changeset.log(memory, INHERITED, INHERITED_REASON, other=wrong, previous=previous)


def _repeat(changeset: Changeset, memory: Record, draft: Draft) -> None:
    new = draft.record
    if draft.source and changeset.is_asserted_in(memory.number, draft.source.event):
        return
    independent = not (new.captured and new.session_id and changeset.is_asserted_in(memory.number, new.session_id))
    _assert(changeset, memory, draft, words_of(replace(new, **draft.inheritance.own) if draft.inheritance else new))
    changeset.change(
        memory,
        occurred_at=min(memory.occurred_at, new.occurred_at),
        last_accessed_at=max(memory.last_accessed_at, new.last_accessed_at),
        weight=learn(memory.weight, 1, changeset.runtime.settings.learning_rate) if independent else memory.weight,
        dormant=False,
        candidate=memory.candidate and new.candidate and not independent,
        captured=memory.captured and new.captured,
        lapses_at=_later(memory.lapses_at, new.lapses_at) if memory.captured or not new.captured else memory.lapses_at,
    )
    if draft.source and memory.captured:
        _inherit_metadata(changeset, memory, new.metadata, draft.source.event)
    if not (previous := changeset.change(memory, **_new_fields(memory, draft))):
        return
    if len(json.dumps([memory.keywords, memory.metadata])) > limits.MERGED_FIELDS_BYTES:
        raise Invalid("metadata: with that of earlier repeats, the memory would have too much. Edit it instead.")
    if draft.inheritance:
        changeset.log(memory, INHERITED, INHERITED_REASON, other=draft.inheritance.record, previous=previous)
    else:
        changeset.log(memory, "edited", "A repeat brought new fields.", author=new.author, previous=previous)


def _inherit_metadata(changeset: Changeset, memory: Record, metadata: dict[str, Any], event: int) -> None:
    """Add the keys of a later message that the memory lacks. Erasing that message takes them back."""
    merged = metadata | memory.metadata
    fits = len(json.dumps(merged, ensure_ascii=False).encode()) <= limits.METADATA_BYTES
    if fits and (previous := changeset.change(memory, metadata=merged)):
        changeset.log(
            memory, INHERITED, "It took metadata from a message that repeats it.", other=event, previous=previous
        )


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


def _assert(changeset: Changeset, memory: Record, draft: Draft, words: dict[str, Any] | None) -> None:
    new, source = draft.record, draft.source
    # A correction is filed under the session of the record that it corrects, but was not said there.
    event, session_id = source.event if source else None, None if draft.inheritance else new.session_id
    changeset.add_assertion(
        Assertion(memory.number, new.occurred_at, time.time(), event, session_id, new.author, words)
    )
    if source:
        changeset.add_spans([Stated(source.event, memory.number, *source.span)])
        changeset.quotes += [Quote(memory.number, source.event, quoted) for quoted in source.quoted]
