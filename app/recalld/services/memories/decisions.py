"""Explicit decisions about what holds. A person's outranks the LLM's, which outranks inference."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations

from recalld.domain.provenance import words_of
from recalld.domain.records import Record, has_ended
from recalld.domain.timeline import Assertion, Ruling
from recalld.errors import Conflict
from recalld.schemas.memories import Memory, Settlement
from recalld.services.core import retries
from recalld.services.core.access import Caller
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.retries import Written
from recalld.services.core.runtime import Runtime
from recalld.services.memories import judging, validity
from recalld.services.memories.changeset import Changeset
from recalld.services.memories.views import show_memory
from recalld.store import assertions, connections

_ALL_HOLD = "A person ruled that both hold."
_BROUGHT_BACK = "A person brought it back."
_SETTLED = "A person settled the dispute."


def decide(ledger: Ledger, owner: int, decided: Sequence[Ruling]) -> None:
    """Put each ruling in the place of its pair's, unless that has more authority."""
    if decided:
        changeset = Changeset.within(ledger, owner)
        changeset.rule(decided)
        validity.update(changeset, {number for ruling in decided for number in (ruling.record, ruling.other)})
        judging.commit(ledger, changeset)


def retract_events(ledger: Ledger, owner: int, events: Collection[int]) -> None:
    """Retire the facts of messages that their sender has replaced, as if they had not been said. Nothing is erased."""
    _derive_again(ledger, owner, assertions.retract_events(ledger.conn, owner, events, ledger.now))


def settle(runtime: Runtime, caller: Caller, memory_id: str, settlement: Settlement) -> Memory:
    """Settle a dispute in this memory's favour, or keep both sides."""

    def act(ledger: Ledger, memory: Record) -> None:
        rivals, now = _rivals_to_settle(ledger, memory, settlement.rival_ids), ledger.now
        if settlement.keep_both:
            standing = Changeset.within(ledger, memory.owner).rulings(rivals)
            pairs = [(rival, memory.number) for rival in rivals]
            pairs += [
                (a, b) for a, b in combinations(rivals, 2) if b in standing[a] and standing[a][b].relation == "dispute"
            ]
            decided = [Ruling(one, other, "add", _ALL_HOLD, "person", now) for one, other in pairs]
        else:
            decided = [Ruling(rival, memory.number, "overrule", _SETTLED, "person", now) for rival in rivals]
        decide(ledger, memory.owner, decided)
        ledger.log(memory, "settled", decided[0].reason, author=caller.user_id)

    return _act_on(runtime, caller, memory_id, act)


def forget(runtime: Runtime, caller: Caller, memory_id: str) -> Memory:
    """End a memory now, keeping it in the history."""

    def act(ledger: Ledger, memory: Record) -> None:
        if not memory.can_be_forgotten(ledger.now):
            return
        number = memory.number
        # What is dated ahead must neither begin, nor end the memory that it was to replace.
        is_dated_ahead = assertions.retract_after(ledger.conn, memory.owner, number, ledger.now)
        decide(
            ledger,
            memory.owner,
            [Ruling(number, number, "forget", "A person asked to forget it.", "person", ledger.now)],
        )
        if is_dated_ahead:
            _derive_again(ledger, memory.owner, [number])

    return _act_on(runtime, caller, memory_id, act)


def undo(runtime: Runtime, caller: Caller, memory_id: str) -> Memory:
    """Make a superseded memory current again."""

    def act(ledger: Ledger, memory: Record) -> None:
        if memory.superseded_at is None:
            raise Conflict("This memory is not superseded, so there is nothing to undo.")
        assertions.reinstate(ledger.conn, memory.owner, memory.number)
        changeset = Changeset.within(ledger, memory.owner)
        _bring_back(changeset, memory, caller.author_in(changeset.owner, None))
        changeset.amend_log(memory, "restored", reason=_BROUGHT_BACK, at=changeset.now)
        judging.commit(ledger, changeset)

    return _act_on(runtime, caller, memory_id, act)


def _act_on(runtime: Runtime, caller: Caller, memory_id: str, act: Callable[[Ledger, Record], None]) -> Memory:
    def work(ledger: Ledger) -> Memory:
        memory = ledger.record(caller, memory_id, "memory")

        def write() -> list[Written]:
            act(ledger, memory)
            return [Written(memory.owner, memory.number, created=False)]

        retries.once(ledger, caller, write)
        return show_memory(ledger, memory.owner, memory.number)

    return transact(runtime, work)


def _rivals_to_settle(ledger: Ledger, memory: Record, named: Sequence[str] | None) -> list[int]:
    connected = connections.of(ledger.conn, memory.owner, [memory.number])
    rivals = {
        each.id: each.number for each in connected if each.sort == "dispute" and not has_ended(each.ends_at, ledger.now)
    }
    if not rivals or has_ended(memory.ends_at, ledger.now):
        raise Conflict("This memory is in no open dispute, so there is nothing to settle.")
    for position, rival_id in enumerate(named or ()):
        if rival_id not in rivals:
            raise Conflict(f"rival_ids.{position}: this memory is in no open dispute with that one. Read it again.")
    return [rivals[rival_id] for rival_id in dict.fromkeys(named or rivals)]


def _derive_again(ledger: Ledger, owner: int, memories: Collection[int]) -> None:
    if memories:
        changeset = Changeset.within(ledger, owner)
        concerned = {*memories, *validity.partners(changeset, memories)}
        validity.update(changeset, concerned)
        # Those that stood on either side of a retracted memory have never been compared.
        judging.reconsider(changeset, concerned)
        judging.commit(ledger, changeset)


def _bring_back(changeset: Changeset, memory: Record, author: str | None) -> None:
    number, ended_at = memory.number, memory.superseded_at or 0
    standing = changeset.rulings([number])[number]
    against = [each for each in standing.values() if each.record == number and each.relation in ("forget", "overrule")]
    rivals = {partner for partner, each in standing.items() if each.relation == "replace" or each in against} - {number}
    changeset.withdraw_rulings(against)
    if memory.key is not None:
        _take_the_slot_back(changeset, number, rivals, author)
        return
    ends = changeset.assertion_ends(rivals)
    later = [
        rival
        for rival, (_, last) in ends.items()
        if last.at >= max(ended_at, memory.occurred_at) or rival == memory.superseded_by
    ]
    reason = "A person undid the replacement."
    changeset.rule([Ruling(number, rival, "add", reason, "person", changeset.now) for rival in later])
    validity.update(changeset, {number, *rivals})


def _take_the_slot_back(changeset: Changeset, number: int, rivals: set[int], author: str | None) -> None:
    """A key holds one value, so if another has taken the slot, the old one is asserted again."""
    memory = changeset.records([number])[number]
    validity.update(changeset, {number, *rivals})
    judging.reconsider(changeset, {number, *rivals})
    if memory.superseded_at is not None:
        at = max(changeset.now, memory.superseded_at)
        changeset.add_assertion(Assertion(number, at, changeset.now, author=author, words=words_of(memory)))
        judging.rule_on_slot(changeset, memory, at)
        judging.reconsider(changeset, {number, *validity.partners(changeset, [number])})
