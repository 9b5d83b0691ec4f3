"""Puts open disputes to the LLM, once each. A person's ruling outranks its answer."""

import time
from collections.abc import Iterator
from functools import partial

from recalld.domain.records import Owner, Record
from recalld.domain.timeline import Ruling
from recalld.inference import prompts
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.llm import consult
from recalld.services.core.runtime import Runtime
from recalld.services.memories.decisions import decide
from recalld.store import records, unsettled

_MOST_CHARACTERS = 2000
_REASONS = {
    "replace": "The LLM ruled that the later memory replaces the earlier.",
    "add": "The LLM ruled that both hold.",
    "unsure": "The LLM could not tell whether both hold.",
}


def settle_disputes(runtime: Runtime, owner: Owner) -> Iterator[dict[str, int]]:
    """Ask the LLM to settle each of an owner's open disputes, yielding the counts.

    Stops at the LLM's first failure. In a narrative, a dispute is the writer's to settle.
    """
    if runtime.llm is None or owner.narrative:
        return
    with runtime.database.read() as conn:
        pairs = unsettled.inferred_disputes(conn, owner.number, time.time())
    for pair in pairs:
        with runtime.database.read() as conn:
            found = sorted(
                records.numbered(conn, owner.number, pair).values(), key=lambda each: (each.occurred_at, each.number)
            )
        if _is_the_llms_to_settle(owner, found):
            ask = partial(prompts.settle, earlier=found[0].text, later=found[1].text)
            if (answer := consult(runtime, owner.number, ask)) is None:
                return
            yield {"settled": transact(runtime, partial(_rule, earlier=found[0], later=found[1], answer=answer))}


def _is_the_llms_to_settle(owner: Owner, pair: list[Record]) -> bool:
    if len(pair) < 2 or any(memory.superseded_at or len(memory.text) > _MOST_CHARACTERS for memory in pair):
        return False
    chat_against_posted = owner.kind == "space" and pair[1].captured and not pair[0].captured
    return not chat_against_posted and not pair[0].pinned


def _rule(ledger: Ledger, earlier: Record, later: Record, answer: prompts.Verdict) -> int:
    owner = ledger.lock(earlier.owner).number
    stored = records.numbered(ledger.conn, owner, [earlier.number, later.number])
    if {each.text for each in stored.values()} != {earlier.text, later.text}:
        return 0
    relation = "dispute" if answer == "unsure" else answer
    decide(ledger, owner, [Ruling(earlier.number, later.number, relation, _REASONS[answer], "llm", ledger.now)])
    if answer != "unsure":
        ledger.log(later, "settled", _REASONS[answer], other=earlier.number)
    return int(answer != "unsure")
