"""Removes records, and follows what they left in others: assertions, quotes, history and corrections."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, replace

from recalld.domain import provenance
from recalld.domain.provenance import INHERITED, Change, Delta
from recalld.domain.records import Record
from recalld.domain.timeline import Ruling
from recalld.schemas.erasure import Erased
from recalld.services.core import scrubbing
from recalld.services.core.ledger import Ledger
from recalld.services.memories import judging, validity
from recalld.services.memories.changeset import Changeset
from recalld.services.memories.views import turned
from recalld.store import assertions, changes, quotes, records, rulings, spans

# These say which slot a correction fills, and for whom. Only the namespace outlasts the erasure of a person.
_SLOT_FIELDS = ("namespace", "session_id", "key", "type", "name")
_EXPIRED = "The memory that took its place has expired."


def erase(ledger: Ledger, owner: int, numbers: Collection[int], author: str | None = None) -> Erased:
    """Erase records of a locked owner, and the memories that only they asserted.

    With an `author`, also take back all that this person asserted and edited there.
    """
    # A request to forget has been carried out, and erasing its words must not undo that.
    rulings.detach_events(ledger.conn, owner, numbers)
    withdrawn = _withdraw_assertions(ledger, owner, numbers)
    if author:
        withdrawn |= assertions.withdraw_author(ledger.conn, owner, author)
        withdrawn |= changes.edited_by(ledger.conn, owner, author)
    return _rebuild(ledger, owner, withdrawn, numbers, author)


def withdraw(ledger: Ledger, owner: int, events: Collection[int]) -> None:
    """Take back all that came from events whose text is about to change."""
    requests = rulings.asked_in(ledger.conn, owner, events)
    rulings.remove(ledger.conn, owner, requests)
    withdrawn = _withdraw_assertions(ledger, owner, events) | {ruling.record for ruling in requests}
    spans.clear_events(ledger.conn, owner, events)
    quotes.clear_events(ledger.conn, owner, events)
    _rebuild(ledger, owner, withdrawn, (), None)


def retire_events(ledger: Ledger, owner: int, events: Collection[int]) -> None:
    """Erase events at the end of their retention. The facts that were captured from them stay."""
    if events:
        assertions.detach_events(ledger.conn, owner, events)
        erase_keeping_decisions(ledger, owner, events)


def erase_keeping_decisions(ledger: Ledger, owner: int, numbers: Collection[int]) -> None:
    """Erase records whose time is up. Nobody asked for that, so what they replaced or corrected stays ended."""
    changeset, going = Changeset.within(ledger, owner), set(numbers)
    partners = changeset.records(validity.partners(changeset, going))
    for number, standing in changeset.rulings(partners).items():
        overruled = [each.at for partner, each in standing.items() if partner in going and _overrules(each, number)]
        at = partners[number].superseded_at if partners[number].superseded_by in going else min(overruled, default=None)
        if at is not None:
            changeset.rule([Ruling(number, number, "forget", _EXPIRED, "inference", at)])
    changeset.commit(ledger, owner)
    rulings.detach_events(ledger.conn, owner, going)
    _rebuild(ledger, owner, set(), going, None)


def _overrules(ruling: Ruling, number: int) -> bool:
    return ruling.relation == "overrule" and ruling.record == number


def _overruled_through(changeset: Changeset, going: Collection[int]) -> Iterator[Ruling]:
    """Yield the rulings by which a record stays corrected when its correction goes, but a correction of that stays."""
    overrules = [
        each for own in changeset.rulings(going).values() for each in own.values() if each.relation == "overrule"
    ]
    corrected_by = {each.record: each.other for each in overrules}
    for ruling in overrules:
        right, seen = ruling.other, set()
        while right in going and right in corrected_by and right not in seen:
            seen.add(right)
            right = corrected_by[right]
        if seen and right not in going and ruling.record not in (*going, right):
            yield replace(ruling, other=right)


def _withdraw_assertions(ledger: Ledger, owner: int, events: Collection[int]) -> set[int]:
    quoting = quotes.quoting(ledger.conn, owner, events)
    return assertions.withdraw_events(ledger.conn, owner, events) | assertions.withdraw_quoting(
        ledger.conn, owner, quoting
    )


def _rebuild(ledger: Ledger, owner: int, withdrawn: set[int], erased: Collection[int], author: str | None) -> Erased:
    """Of the `withdrawn` memories, those with no assertion left go with the `erased` records. The rest are rebuilt."""
    left = assertions.of(ledger.conn, owner, withdrawn - set(erased))
    going = records.numbered(ledger.conn, owner, {*erased, *(withdrawn - left.keys())})
    before = Changeset.within(ledger, owner)
    concerned = {*left, *validity.partners(before, going.keys() | left.keys())}
    passed_on = list(_overruled_through(before, going.keys()))

    def kept(change: Change, delta: Delta) -> Delta:
        return {} if author and change.action == "edited" and change.author == author else delta

    stale = {
        memory.number for memory in records.numbered(ledger.conn, owner, left).values() if _replay(ledger, memory, kept)
    }
    remains = {
        n: {name: getattr(each, name) for name in _SLOT_FIELDS[: 1 if author else None]} for n, each in going.items()
    }
    _disinherit(ledger, owner, remains, stale)
    ledger.remove(owner, going.keys())
    scrubbing.request(ledger.conn)

    changeset = Changeset.within(ledger, owner)
    changeset.rule(passed_on)
    for number in stale:
        judging.withdraw_inferences(changeset, number)
    restored = judging.reconsider(changeset, concerned)
    judging.commit(ledger, changeset)
    kinds = Counter(record.kind for record in going.values())
    return Erased(
        events=kinds["event"],
        memories=kinds["memory"],
        passages=kinds["passage"],
        restored_ids=[memory.id for memory in restored],
        retired_ids=[memory.id for memory in turned(ledger, owner)[0]],
    )


def disinherit(ledger: Ledger, owner: int, changed: Collection[int]) -> None:
    """Take from the corrections of these records whatever words the records no longer hold."""
    _disinherit(ledger, owner, {}, changed)


def _disinherit(ledger: Ledger, owner: int, remains: dict[int, provenance.Fields], changed: Collection[int]) -> None:
    """`remains` is what counts as left of each record that is about to be removed. A correction may have its own."""
    going = set(remains)
    while remains or changed:
        sources = remains | {n: asdict(each) for n, each in records.numbered(ledger.conn, owner, changed).items()}

        def kept(change: Change, delta: Delta, sources: dict[int, provenance.Fields] = sources) -> Delta:
            inherits = change.action == INHERITED and change.other in sources
            return provenance.backed_by(delta, sources[change.other or 0]) if inherits else delta

        heirs = records.numbered(ledger.conn, owner, changes.inheriting_from(ledger.conn, owner, sources) - going)
        remains, changed = {}, [heir.number for heir in heirs.values() if _replay(ledger, heir, kept)]


def _replay(ledger: Ledger, memory: Record, kept: Callable[[Change, Delta], Delta]) -> bool:
    """Rebuild a memory and its history from what is left, and return whether its words changed."""
    conn, owner = ledger.conn, memory.owner
    log, asserted = changes.of(conn, owner, [memory.number]), assertions.of(conn, owner, [memory.number])[memory.number]
    fields, new_log = provenance.replay(memory, log, asserted, kept)
    if new_log != log:
        changes.rewrite(conn, owner, memory.number, new_log)
    first, words = asserted[0], provenance.words_of(memory)
    fields |= {"occurred_at": first.at, "author": first.author}
    ledger.change(memory, **fields | ({"session_id": first.session_id} if memory.captured else {}))
    return provenance.words_of(memory) != words
