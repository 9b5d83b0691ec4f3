"""Finds the memories that one memory may repeat or conflict with, and rules on each pair."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from recalld.domain.facts import Bearing, Comparison
from recalld.domain.records import Filters, Record, has_ended
from recalld.domain.timeline import Ruling
from recalld.inference.embedding import BUILT_IN_MODELS, Vectors
from recalld.services.core.cache import WriteCache
from recalld.services.core.ledger import Ledger
from recalld.services.memories import across_scopes, echoes, validity
from recalld.services.memories.changeset import Changeset
from recalld.services.memories.pending import topic_term
from recalld.store import index, records
from recalld.understanding import compare, may_withdraw, probe, shortlist

_RIVALS = 12


class Finding(NamedTuple):
    """How a memory bears on one rival, and why."""

    rival: Record
    relation: Bearing
    reason: str


def examine(changeset: Changeset, memory: Record, vector: Vectors, also: Collection[int] = ()) -> list[Finding]:
    """Return the rivals that are more than additions, oldest first, among those that held at its time or later."""
    cosines = _nearest(changeset, memory, vector)
    numbers = {*cosines, *also, *_in_slot(changeset, memory)}
    if len(cosines) >= _RIVALS - 1:
        numbers.update(_probed(changeset, memory))
    findings = _judge_all(changeset, memory, numbers, cosines | _cosines(changeset, numbers - {*cosines}, vector))
    # A fact that keeps coming back fills the nearest with its own copies, and hides what held between them.
    if twin := next((f.rival for f in findings if f.relation == "repeat" and _comes_after(f.rival, memory)), None):
        between = _still_held(changeset, memory, validity.partners(changeset, [twin.number]) - numbers)
        findings += _judge_all(changeset, memory, between, _cosines(changeset, between, vector))
    return sorted(findings, key=lambda finding: _position(finding.rival))


def rule(changeset: Changeset, memory: Record, findings: Iterable[Finding]) -> set[int]:
    """Store the findings where nothing with more authority stands, and return the rivals concerned."""
    taken = changeset.rule([_ruling(changeset, memory, finding) for finding in findings])
    for ruling in taken:
        if ruling.relation == "dispute":
            changeset.log(memory, "disputed", ruling.reason, other=ruling.partner_of(memory.number))
    return {ruling.partner_of(memory.number) for ruling in taken}


def rule_on_slot(changeset: Changeset, memory: Record, time: float) -> None:
    """Rule on the memories that hold its key at that time or later."""
    holders = _in_slot(changeset, replace(memory, occurred_at=time))
    rule(changeset, memory, _judge_all(changeset, memory, holders, {}))


def reconsider(changeset: Changeset, numbers: Collection[int]) -> list[Record]:
    """Judge stored memories afresh, after one that stood between them changed or went. Return those that hold again."""
    concerned = set(numbers)
    vectors = index.vectors(changeset.conn, changeset.owner.number, list(numbers))
    for memory in changeset.records(numbers).values():
        if memory.kind == "memory" and memory.number in vectors:
            others = numbers if len(numbers) <= _RIVALS * 2 else ()
            concerned |= rule(changeset, memory, examine(changeset, memory, vectors[memory.number], others))
            across_scopes.rule(changeset, memory, vectors[memory.number])
    return validity.update(changeset, concerned)


def revise(ledger: Ledger, memory: Record) -> None:
    """Judge an edited memory again. What was inferred about it no longer counts; what people decided does."""
    changeset = Changeset.within(ledger, memory.owner)
    reconsider(changeset, {memory.number, *withdraw_inferences(changeset, memory.number)})
    commit(ledger, changeset)


def withdraw_inferences(changeset: Changeset, number: int) -> set[int]:
    """Withdraw the rulings between a memory and others that no person made, and return those others."""
    standing = changeset.rulings([number])[number]
    inferred = {partner: each for partner, each in standing.items() if each.judge != "person" and partner != number}
    changeset.withdraw_rulings(inferred.values())
    return set(inferred)


def commit(ledger: Ledger, changeset: Changeset) -> None:
    """Store a changeset that was made within the ledger, with the events that state what it superseded."""
    echoes.find_events(changeset)
    changeset.commit(ledger, changeset.owner.number)


def compared(cache: WriteCache, earlier: Record, later: Record, *, is_rival: bool = False) -> Comparison:
    """Return what the later memory means for the earlier. If that is not cached, the attempt will be repeated."""
    if earlier.scope != later.scope:
        return Comparison.BOTH_HOLD
    # A captured memory's metadata describes its message, and so cannot tell two facts apart.
    earlier, later = (replace(each, metadata={} if each.captured else each.metadata) for each in (earlier, later))
    key = "compare", _as_compared(earlier), _as_compared(later), is_rival
    judge = partial(compare, earlier, later, is_rival=is_rival)
    return cache.result(key, judge) or Comparison.BOTH_HOLD


def _nearest(changeset: Changeset, memory: Record, vector: Vectors) -> dict[int, float]:
    """The cosines of the closest memories, closest first."""
    found = changeset.new.nearest(memory, vector, _RIVALS)
    if changeset.has_stored_memories:
        found += index.nearest(changeset.conn, changeset.owner.number, vector, _filters(memory), _RIVALS)
    held = _still_held(changeset, memory, [number for number, _ in found])
    return dict(sorted((each for each in found if each[0] in held), key=lambda each: -each[1])[:_RIVALS])


def _probed(changeset: Changeset, memory: Record) -> set[int]:
    """The memories that only their topics or their names point to."""
    topics, terms = probe(memory)
    found = changeset.new.containing(memory, [*terms, *map(topic_term, topics)], _RIVALS)
    if changeset.has_stored_memories:
        conn, owner = changeset.conn, changeset.owner.number
        found += records.on_topics(conn, owner, (memory.scope,), topics, memory.occurred_at, _RIVALS)
        found += index.containing(conn, owner, terms, _filters(memory), _RIVALS // 2) if terms else []
    held = changeset.records(_still_held(changeset, memory, found))
    return {number for number, each in held.items() if each.namespace == memory.namespace}


def _cosines(changeset: Changeset, numbers: set[int], vector: Vectors) -> dict[int, float]:
    vectors = changeset.new.vectors(numbers)
    if stored := numbers - vectors.keys():
        vectors |= index.vectors(changeset.conn, changeset.owner.number, stored)
    return {number: float(each @ vector) for number, each in vectors.items()}


def _in_slot(changeset: Changeset, memory: Record) -> set[int]:
    if memory.key is None:
        return set()
    found = changeset.new.in_slot(memory, _RIVALS)
    if changeset.has_stored_memories:
        found += records.in_slot(
            changeset.conn, changeset.owner.number, (memory.scope,), memory, memory.own_chat, _RIVALS
        )
    return {
        number
        for number, each in changeset.records(found).items()
        if not has_ended(each.superseded_at, memory.occurred_at)
    }


def _still_held(changeset: Changeset, memory: Record, numbers: Collection[int]) -> set[int]:
    """The index does not know what the changeset has ended."""
    found = changeset.records({*numbers} - {memory.number})
    return {number for number, each in found.items() if not has_ended(each.ends_at, memory.occurred_at)}


def _filters(memory: Record) -> Filters:
    return Filters(
        kinds=("memory",),
        scopes=(memory.scope,),
        namespaces=(memory.namespace or "",),
        session_id=memory.own_chat,
        ends_after=memory.occurred_at,
    )


def _position(memory: Record) -> tuple[float, float]:
    return memory.occurred_at, memory.number or float("inf")


def _comes_after(one: Record, other: Record) -> bool:
    return _position(one) > _position(other)


def _judge_all(changeset: Changeset, memory: Record, numbers: set[int], cosines: dict[int, float]) -> list[Finding]:
    rivals = sorted(changeset.records(numbers - {memory.number}).values(), key=_position)
    place = "memory", memory.scope, memory.own_chat
    comparable = [each for each in rivals if (each.kind, each.scope, each.own_chat) == place]
    # A key decides by itself, and so does the same text.
    open_pairs = (each for each in comparable if not (each.key and memory.key) and each.text != memory.text)
    is_calibrated = changeset.runtime.embedder.name in BUILT_IN_MODELS
    with_cosines = [(each, cosines.get(each.number, 0)) for each in open_pairs]
    likely, long_shots = shortlist(memory, with_cosines, is_calibrated=is_calibrated)
    to_read = likely | long_shots
    findings = (_judge(changeset, memory, rival, rival.number in to_read) for rival in comparable)
    found = {
        each.rival.number: each
        for each in findings
        if each.relation != "add" and not (each.relation == "follow" and each.rival.number in long_shots)
    }
    for rival, cosine in with_cosines if is_calibrated else ():
        earlier, later = sorted((memory, rival), key=_position)
        if rival.number not in found and may_withdraw(earlier, later, cosine):
            found[rival.number] = Finding(rival, Comparison.FOLLOWS.relation, Comparison.FOLLOWS.reason)
    return list(found.values())


def _judge(changeset: Changeset, memory: Record, rival: Record, is_rival: bool) -> Finding:
    earlier, later = sorted((memory, rival), key=_position)
    outcome = compared(changeset.cache, earlier, later, is_rival=is_rival)
    if outcome.relation == "replace" and outcome is not Comparison.SAME_KEY:
        if changeset.owner.narrative:
            return Finding(rival, "dispute", f"{outcome.reason} In a narrative, both stay.")
        if changeset.owner.kind == "space" and later.captured and not earlier.captured:
            return Finding(rival, "dispute", f"{outcome.reason} In a space, chat cannot replace what was posted.")
    return Finding(rival, outcome.relation, outcome.reason)


def _as_compared(memory: Record) -> Hashable:
    speaker = memory.name or memory.author
    return memory.text, speaker, memory.namespace, memory.key, memory.occurred_at, repr(memory.metadata)


def _ruling(changeset: Changeset, memory: Record, finding: Finding) -> Ruling:
    earlier, later = sorted((memory, finding.rival), key=_position)
    # Two stored memories that say the same keep their ids, and the later one stands for both.
    relation = "replace" if finding.relation == "repeat" else finding.relation
    return Ruling(earlier.number, later.number, relation, finding.reason, "inference", changeset.now)
