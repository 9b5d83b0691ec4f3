"""Applies what `domain.timeline` derives. No other code decides a memory's supersession."""

from collections.abc import Collection

from recalld.domain import timeline
from recalld.domain.records import Record
from recalld.domain.timeline import Validity
from recalld.services.memories.changeset import Changeset


def update(changeset: Changeset, numbers: Collection[int]) -> list[Record]:
    """Derive these memories' validity again, and return those that hold again."""
    rulings = {
        number: {partner: each for partner, each in own.items() if each.relation not in ("dispute", "follow", "add")}
        for number, own in changeset.rulings(numbers).items()
    }
    ends = changeset.assertion_ends({*numbers, *(partner for own in rulings.values() for partner in own)})
    restored = []
    for number, memory in sorted(changeset.records(ends.keys() & set(numbers)).items()):
        own = rulings[number].values()
        in_full = timeline.needs_all_assertions(number, ends, own)
        asserted = changeset.assertions({number, *rulings[number]}) if in_full else ends
        was_superseded = memory.superseded_at is not None
        _apply(changeset, memory, timeline.derive(number, asserted, own))
        if was_superseded and memory.superseded_at is None:
            restored.append(memory)
    return restored


def partners(changeset: Changeset, numbers: Collection[int]) -> set[int]:
    """Return the other records that share a ruling with one of these."""
    return {partner for own in changeset.rulings(numbers).values() for partner in own} - set(numbers)


def _apply(changeset: Changeset, memory: Record, validity: Validity) -> None:
    ruling, was_current = validity.ruling, memory.superseded_at is None
    successor = ruling.partner_of(memory.number) if ruling and ruling.relation != "forget" else None
    changed = changeset.change(
        memory, superseded_at=validity.superseded_at, superseded_by=successor, gaps=validity.gaps
    )
    if not changed.keys() & {"superseded_at", "superseded_by"}:
        return
    if validity.superseded_at is None:
        changeset.log(memory, "restored", "What had superseded it no longer stands.")
        return
    action = "superseded" if successor else "forgotten" if ruling and ruling.judge == "person" else "ended"
    changeset.log(memory, action, ruling.reason if ruling else "Its message was replaced.", other=successor)
    if was_current:
        changeset.superseded[memory.number] = memory
        for heir in changeset.records([successor] if successor else []).values():
            changeset.change(heir, pinned=heir.pinned or memory.pinned, candidate=heir.candidate and memory.candidate)
