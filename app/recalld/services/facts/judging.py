"""Finds the memories that one memory may repeat or conflict with, and rules on each pair."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from recalld.inference.embedding import DEFAULT_MODEL, Vectors
from recalld.records import SESSION_NAMESPACE, Filters, Record
from recalld.services.facts import validity
from recalld.services.writing.ledger import Ledger
from recalld.store import index, records, rulings
from recalld.truth.compare import compare
from recalld.truth.outcomes import Outcome, Relation
from recalld.truth.pairs import Claim
from recalld.truth.probes import probe_terms
from recalld.truth.timeline import AUTHORITY, Ruling

_RIVALS = 12
_NEAR = 3


class Judgement(NamedTuple):
    relation: Relation
    reason: str


Finding = tuple[Record, Judgement]


def examine(ledger: Ledger, memory: Record, vector: Vectors, also: Collection[int] = ()) -> list[Finding]:
    """Each rival that is more than an addition, oldest first. Only those that held at its time or later count."""
    cosines, probed = _similar(ledger, memory, vector)
    rivals = records.numbered(ledger.conn, memory.owner, {*cosines, *probed, *also} - {memory.number})
    if memory.key is not None:
        rivals |= {each.number: each for each in records.in_slot(ledger.conn, memory, _session(memory), _RIVALS)}
        rivals.pop(memory.number, None)
    if memory.namespace == SESSION_NAMESPACE:
        rivals = {number: rival for number, rival in rivals.items() if rival.session_id == memory.session_id}
    found = [(rival, _judge(ledger, memory, rival, cosines)) for rival in sorted(rivals.values(), key=_position)]
    return [(rival, judgement) for rival, judgement in found if judgement.relation != "add"]


def rule(ledger: Ledger, memory: Record, findings: Iterable[Finding]) -> set[int]:
    """Store the findings where nothing with more authority stands, and return the rivals concerned."""
    standing = {
        each.partner_of(memory.number): each for each in rulings.involving(ledger.conn, memory.owner, [memory.number])
    }
    new = {rival.number: _ruling(ledger, memory, rival, judgement) for rival, judgement in findings}
    for number in new.keys() & standing.keys():
        if AUTHORITY[standing[number].judge] or (standing[number].relation, new[number].relation) != (
            "dispute",
            "replace",
        ):
            del new[number]
    rulings.remove(ledger.conn, memory.owner, [standing[number] for number in new.keys() & standing.keys()])
    rulings.add(ledger.conn, memory.owner, list(new.values()))
    for number, ruling in new.items():
        if ruling.relation == "dispute":
            ledger.log(memory, "disputed", ruling.reason, other=number)
    return set(new)


def reconsider(ledger: Ledger, owner: int, numbers: Collection[int]) -> list[Record]:
    """Judge stored memories afresh, after one that stood between them changed or went. Returns those restored."""
    concerned = set(numbers)
    vectors = index.vectors(ledger.conn, owner, list(numbers))
    for memory in records.numbered(ledger.conn, owner, numbers).values():
        if memory.kind == "memory" and memory.number in vectors:
            others = numbers if len(numbers) <= _RIVALS * 2 else ()
            concerned |= rule(ledger, memory, examine(ledger, memory, vectors[memory.number], others))
    return validity.update(ledger, owner, concerned)


def revise(ledger: Ledger, memory: Record) -> None:
    """What was inferred about an edited memory no longer counts. What people decided does."""
    inferred = [
        each for each in rulings.involving(ledger.conn, memory.owner, [memory.number]) if each.judge != "person"
    ]
    rulings.remove(ledger.conn, memory.owner, inferred)
    reconsider(ledger, memory.owner, {memory.number, *(each.partner_of(memory.number) for each in inferred)})


def _similar(ledger: Ledger, memory: Record, vector: Vectors) -> tuple[dict[int, float], list[int]]:
    """The cosines of the closest memories, closest first, and the memories that only their terms point to."""
    filters = Filters(
        kinds=("memory",),
        namespaces=(memory.namespace or "",),
        session_id=_session(memory),
        ends_after=memory.occurred_at,
    )
    cosines = dict(index.nearest(ledger.conn, memory.owner, vector, filters, _RIVALS))
    cosines.pop(memory.number, None)
    terms = probe_terms(Claim(memory)) if cosines else []
    return cosines, index.containing(ledger.conn, memory.owner, terms, filters, _RIVALS) if terms else []


def _session(memory: Record) -> str | None:
    return memory.session_id if memory.namespace == SESSION_NAMESPACE else None


def _position(memory: Record) -> tuple[float, float]:
    return memory.occurred_at, memory.number or float("inf")


def _judge(ledger: Ledger, memory: Record, rival: Record, cosines: dict[int, float]) -> Judgement:
    earlier, later = sorted((memory, rival), key=_position)
    cosine = cosines.get(rival.number) if ledger.runtime.embedder.name == DEFAULT_MODEL else None
    outcome = compare(Claim(earlier), Claim(later), cosine, near=rival.number in islice(cosines, _NEAR))
    owner = ledger.owners[memory.owner]
    if outcome.relation == "replace" and outcome is not Outcome.SAME_KEY:
        if owner.narrative:
            return Judgement("dispute", f"{outcome.reason} In a narrative, both stay.")
        if owner.kind == "space" and later.captured and not earlier.captured:
            return Judgement("dispute", f"{outcome.reason} In a space, chat cannot replace what was posted.")
    return Judgement(outcome.relation, outcome.reason)


def _ruling(ledger: Ledger, memory: Record, rival: Record, judgement: Judgement) -> Ruling:
    earlier, later = sorted((memory, rival), key=_position)
    # Two stored memories that say the same keep their ids, and the later one stands for both.
    relation = "replace" if judgement.relation == "repeat" else judgement.relation
    return Ruling(earlier.number, later.number, relation, judgement.reason, "inference", ledger.now)
