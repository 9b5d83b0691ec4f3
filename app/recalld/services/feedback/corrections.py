"""A correction becomes a memory, which overrules the record that was wrong."""

from dataclasses import replace
from typing import NamedTuple

from recalld.domain.provenance import CORRECTED_REASON, UNINHERITED
from recalld.domain.records import Record, has_ended, periods
from recalld.domain.timeline import Ruling
from recalld.services.core.ledger import Ledger
from recalld.services.memories import judging, validity
from recalld.services.memories.changeset import Changeset
from recalld.services.memories.remembering import Draft, Inheritance, remember
from recalld.services.memories.service import edit_fields
from recalld.store import assertions
from recalld.understanding import topic_keywords


class Correction(NamedTuple):
    """The text that a caller gave in place of a wrong result."""

    id: str
    """For the new memory."""
    text: str
    author: str | None
    now: float
    of_the_past: bool
    """It answers a query about an earlier time."""


def correct(ledger: Ledger, wrong: Record, correction: Correction) -> int:
    """Store the right text in the wrong record's place, and return the number of the memory that holds it."""
    # A value of the past or of the future is corrected for its own time. What holds now is corrected from now on.
    is_replaced = wrong.superseded_by is not None and has_ended(wrong.superseded_at, correction.now)
    takes_its_period = wrong.kind == "memory" and (
        is_replaced or correction.of_the_past or wrong.occurred_at > correction.now
    )
    starts = (
        [start for start, _ in periods(wrong.occurred_at, wrong.gaps, None)] if takes_its_period else [correction.now]
    )
    inheritance = Inheritance(wrong.number, UNINHERITED)
    right = remember(ledger, [Draft(_memory(ledger, wrong, correction, starts[0]), inheritance=inheritance)])[0].number
    changeset = Changeset.within(ledger, wrong.owner)
    if right == wrong.number:
        # It states the same fact, as when it mends a spelling.
        memory, at = (
            changeset.records([right])[right],
            max(each.recorded_at for each in changeset.assertions([right])[right]),
        )
        edit_fields(ledger, memory, {"text": correction.text}, correction.author, CORRECTED_REASON, at)
        return right
    concerned = _hand_over(changeset, wrong, right, starts[1:], correction) if takes_its_period else set()
    overruled = {wrong.number, *_disputed_facts(changeset, wrong, right)}
    at = min(starts[0], correction.now)
    changeset.rule([Ruling(each, right, "overrule", CORRECTED_REASON, "person", at) for each in overruled])
    validity.update(changeset, {right, *overruled, *concerned})
    judging.commit(ledger, changeset)
    return right


def _memory(ledger: Ledger, wrong: Record, correction: Correction, at: float) -> Record:
    topic = ledger.cache.call(topic_keywords, wrong.text, wrong.heading, correction.text)
    ledger.cache.require_all()
    """It stands where the wrong record stood, so that the same filters find it."""
    return Record(
        id=correction.id,
        owner=wrong.owner,
        kind="memory",
        text=correction.text,
        scope=wrong.scope,
        namespace=wrong.namespace or "profile",
        session_id=wrong.session_id,
        author=correction.author,
        name=wrong.name if wrong.role in (None, "user") else None,
        metadata=wrong.metadata,
        type=wrong.type,
        key=wrong.key,
        keywords=[*wrong.keywords, *(topic or ())],
        expires_at=wrong.expires_at if wrong.expires_at and wrong.expires_at > at else None,
        occurred_at=at,
        created_at=correction.now,
        last_accessed_at=correction.now,
    )


def _hand_over(
    changeset: Changeset, wrong: Record, right: int, returns: list[float], correction: Correction
) -> set[int]:
    """Give the right memory the wrong one's neighbours in time, and the times at which it came back. Return those."""
    standing = changeset.rulings([wrong.number])[wrong.number]
    moved = {partner: each for partner, each in standing.items() if each.relation == "replace" and partner != right}
    changeset.withdraw_rulings(moved.values())
    changeset.rule([replace(each, record=right, other=partner) for partner, each in moved.items()])
    own = changeset.assertion_ends([right])[right][0]
    for at in returns:
        changeset.add_assertion(
            replace(own, at=at, event=None, author=correction.author, words={"text": correction.text})
        )
    return set(moved)


def _disputed_facts(changeset: Changeset, wrong: Record, right: int) -> set[int]:
    """Of the facts that were captured from a wrong event, those that the correction may conflict with."""
    disputed = {partner for partner, each in changeset.rulings([right])[right].items() if each.relation == "dispute"}
    return assertions.memories_from(changeset.conn, wrong.owner, [wrong.number]) & disputed
