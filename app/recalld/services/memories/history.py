"""A fact's history: every memory in its line of replacements, with each version and change."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from recalld.domain.provenance import CORRECTED_REASON, EDITED_REASON, INHERITED_REASON, Change
from recalld.domain.records import Record, optional_datetime, periods, to_datetime
from recalld.domain.strength import fades
from recalld.domain.timeline import Assertion, Ruling
from recalld.schemas.memories import History, HistoryEntry, Period
from recalld.services.core.access import Caller, find_record
from recalld.services.core.runtime import Runtime
from recalld.store import assertions, changes, records, rulings
from recalld.store.database import Connection
from recalld.text.terms import is_identical

_GIVEN_AS_CORRECTION = "A person gave it as a correction."


def history(runtime: Runtime, caller: Caller, memory_id: str) -> History:
    """Return the changes to a memory and its other versions, and the periods in which each held."""
    with runtime.database.read() as conn:
        owner, memory = find_record(conn, caller, memory_id, "memory")
        line = _line(conn, memory)
        asserted = assertions.of(conn, owner.number, line)
        logged = [each for each in changes.of(conn, owner.number, asserted.keys()) if caller.may_see(owner, each)]
        corrections = [each for each in rulings.involving(conn, owner.number, line) if each.reason == CORRECTED_REASON]
        log = [*_statements(asserted.values(), logged, corrections), *_with_corrections_named(logged, corrections)]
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


def _statements(
    asserted: Iterable[list[Assertion]], logged: list[Change], corrections: list[Ruling]
) -> Iterator[Change]:
    """Yield an entry for each time that a memory was stated, unless an edit or an undo at that moment stated it."""
    explained = {(each.record, each.at) for each in logged if each.action == "restored" or "text" in each.previous}
    for own in asserted:
        given = [_given_as(correction, own) for correction in corrections if correction.other == own[0].memory]
        for each in own:
            if each is own[0] or (each.memory, each.recorded_at) not in explained:
                action, again = ("created", "") if each is own[0] else ("repeated", " again")
                way = "captured from a message" if each.event else "posted"
                reason = _GIVEN_AS_CORRECTION if each in given else f"It was {way}{again}."
                yield Change(each.memory, each.recorded_at, action, reason, each.event, each.author)


def _given_as(correction: Ruling, own: list[Assertion]) -> Assertion | None:
    """Return the assertion that a correction made. The memory may have been stated before it, or since."""
    since = (each for each in own if not each.event and each.recorded_at >= correction.at)
    return min(since, key=lambda each: each.recorded_at, default=None)


def _with_corrections_named(logged: list[Change], corrections: list[Ruling]) -> list[Change]:
    """Give each correction one entry on the wrong memory. Inference may have superseded that a moment before."""
    for correction in corrections:
        pair = "superseded", correction.record, correction.other
        if own := [
            each for each in logged if (each.action, each.record, each.other) == pair and each.at >= correction.at
        ]:
            logged = [*(each for each in logged if each not in own), replace(own[-1], reason=CORRECTED_REASON)]
    return logged


def _reason(change: Change) -> str:
    if change.reason == EDITED_REASON and change.previous.keys() == {"pinned"}:
        return "It was unpinned." if change.previous["pinned"] else "It was pinned."
    return change.reason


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
                reason=_reason(change),
                text=texts[change.record],
                wording=wording if wording and not is_identical(wording, texts[change.record]) else None,
                other_id=known[change.other].id if change.other else None,
                author=change.author,
                previous=_shown(change.previous),
                correction=change.reason in (CORRECTED_REASON, INHERITED_REASON, _GIVEN_AS_CORRECTION),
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
