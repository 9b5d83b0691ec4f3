"""A fact's history: every memory in its line of replacements, with each version and change."""

from collections.abc import Iterator
from typing import Any

from recalld.domain.provenance import Change
from recalld.domain.records import Record, optional_datetime, periods, to_datetime
from recalld.domain.strength import fades
from recalld.domain.timeline import Assertion
from recalld.schemas.memories import History, HistoryEntry, Period
from recalld.services.core.access import Caller, find_record
from recalld.services.core.runtime import Runtime
from recalld.store import assertions, changes, records, rulings
from recalld.store.database import Connection
from recalld.text.terms import is_identical


def history(runtime: Runtime, caller: Caller, memory_id: str) -> History:
    """Return the changes to a memory and its other versions, and the periods in which each held."""
    with runtime.database.read() as conn:
        owner, memory = find_record(conn, caller, memory_id, "memory")
        line = _line(conn, memory)
        asserted = assertions.of(conn, owner.number, line)
        log = [*(_as_change(each, own[0]) for own in asserted.values() for each in own)]
        log += [each for each in changes.of(conn, owner.number, asserted.keys()) if caller.may_see(owner, each)]
        known = records.numbered(conn, owner.number, {*line, *(change.other for change in log if change.other)})
    held = [period for number in sorted(asserted) for period in _periods(known[number])]
    return History(
        items=_entries(log, known, [each for own in asserted.values() for each in own]),
        periods=sorted(held, key=lambda period: period.valid_from),
        half_life_days=runtime.settings.half_life_days if fades(memory, owner) else None,
    )


def _line(conn: Connection, memory: Record) -> set[int]:
    line, fresh = set(), {memory.number}
    while fresh:
        line |= fresh
        found = [
            each for each in rulings.involving(conn, memory.owner, fresh) if each.relation not in ("dispute", "follow")
        ]
        fresh = {number for ruling in found for number in (ruling.record, ruling.other)} - line
    return line


def _as_change(assertion: Assertion, first: Assertion) -> Change:
    way = "captured from a message" if assertion.event else "posted"
    action, reason = ("created", f"It was {way}.") if assertion is first else ("repeated", f"It was {way} again.")
    return Change(assertion.memory, assertion.recorded_at, action, reason, assertion.event, assertion.author)


def _entries(log: list[Change], known: dict[int, Record], asserted: list[Assertion]) -> list[HistoryEntry]:
    texts = {number: record.text for number, record in known.items()}
    said = {(each.memory, each.recorded_at): each.words.get("text") for each in asserted if each.words}
    entries = []
    # Walking backwards, each edit gives the text that came before it.
    for change in sorted(log, key=lambda change: change.at)[::-1]:
        wording = said.get((change.record, change.at))
        entries.append(
            HistoryEntry(
                memory_id=known[change.record].id,
                at=to_datetime(change.at),
                action=change.action,
                reason=change.reason,
                text=texts[change.record],
                wording=wording if wording and not is_identical(wording, texts[change.record]) else None,
                other_id=known[change.other].id if change.other else None,
                author=change.author,
                previous=_shown(change.previous),
            )
        )
        texts[change.record] = change.previous.get("text", texts[change.record])
    return entries[::-1]


def _shown(previous: dict[str, Any]) -> dict[str, Any]:
    shown = {name: optional_datetime(value) if name.endswith("_at") else value for name, value in previous.items()}
    shown.pop("utc_offset", None)
    return shown


def _periods(memory: Record) -> Iterator[Period]:
    for start, end in periods(memory.occurred_at, memory.gaps, memory.ends_at):
        yield Period(
            memory_id=memory.id, text=memory.text, valid_from=to_datetime(start), valid_until=optional_datetime(end)
        )
