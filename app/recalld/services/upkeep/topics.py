"""Gives new memories their topics, and merges the repeats that turn up among them."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from recalld.domain.provenance import INHERITED, words_of
from recalld.domain.records import Owner, Record
from recalld.domain.timeline import Ruling
from recalld.ranking.topics import Point, group, near_duplicates
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.memories import judging
from recalld.services.memories.decisions import decide
from recalld.store import assertions, connections, index, quotes, records, rulings, spans, topics
from recalld.store.database import Connection
from recalld.text.terms import terms

_PAGE = 200
_MOST_LEADERS = 1000
_MOST_MEMBERS = 1000


def group_new(runtime: Runtime, owner: Owner) -> Iterator[dict[str, int]]:
    """Give new memories topics and merge repeats, yielding the counts after each page."""
    with runtime.database.read() as conn:
        waiting = topics.ungrouped(conn, owner.number, time.time())
        leaders = _points(conn, owner, topics.latest_leaders(conn, owner.number, _MOST_LEADERS)) if waiting else []
    for start in range(0, len(waiting), _PAGE):
        with runtime.database.read() as conn:
            new = _points(
                conn, owner, list(records.numbered(conn, owner.number, waiting[start : start + _PAGE]).values())
            )
            if not new:
                continue
            topic_of = group(new, leaders)
            twins = _twins(conn, owner, new, topic_of)
        leaders = [*leaders, *(point for point in new if topic_of[point.number] == point.number)][-_MOST_LEADERS:]
        yield transact(runtime, partial(_commit, owner=owner.number, topic_of=topic_of, twins=twins))


def _points(conn: Connection, owner: Owner, memories: Sequence[Record]) -> list[Point]:
    vectors = index.vectors(conn, owner.number, [memory.number for memory in memories])
    return [
        Point(memory.number, vectors[memory.number], frozenset(terms(memory.text)).difference(terms(memory.name or "")))
        for memory in sorted(memories, key=lambda memory: memory.number)
        if memory.number in vectors
    ]


def _twins(conn: Connection, owner: Owner, new: Sequence[Point], topic_of: Mapping[int, int]) -> list[tuple[int, int]]:
    members = topics.latest_members(conn, owner.number, set(topic_of.values()), _MOST_MEMBERS)
    vectors = index.vectors(conn, owner.number, members) | {point.number: point.vector for point in new}
    return near_duplicates([point.number for point in new], vectors)


def _commit(
    ledger: Ledger, owner: int, topic_of: Mapping[int, int], twins: Sequence[tuple[int, int]]
) -> dict[str, int]:
    ledger.lock(owner)
    there = records.numbered(ledger.conn, owner, {*topic_of, *topic_of.values()})
    grouped = {memory: topic if topic in there else memory for memory, topic in topic_of.items() if memory in there}
    topics.assign(ledger.conn, owner, grouped)
    return {"grouped": len(grouped), "merged": sum(_merge_if_repeat(ledger, owner, pair) for pair in twins)}


def _merge_if_repeat(ledger: Ledger, owner: int, pair: tuple[int, int]) -> bool:
    found = records.numbered(ledger.conn, owner, pair).values()
    current = [memory for memory in found if memory.status(ledger.now) not in ("superseded", "expired")]
    if len(current) < len(pair):
        return False
    earlier, later = sorted(current, key=lambda memory: (memory.occurred_at, memory.number))
    is_repeat = judging.compared(ledger.cache, earlier, later).relation == "repeat"
    if not is_repeat or _ruled_on(ledger, earlier, later):
        return False
    kept, repeat = sorted((earlier, later), key=_keep_priority, reverse=True)
    _merge(ledger, kept, repeat)
    return True


def _ruled_on(ledger: Ledger, one: Record, other: Record) -> bool:
    standing = rulings.involving(ledger.conn, one.owner, [one.number])
    return any(ruling.partner_of(one.number) == other.number for ruling in standing)


def _keep_priority(memory: Record) -> tuple[float, bool, bool]:
    """Return the sort key that picks which of two repeats is kept.

    The one that lasts longer stays, so that a merge never shortens a fact's life.
    """
    return memory.ends_at or float("inf"), memory.key is not None, not memory.captured


def _merge(ledger: Ledger, kept: Record, repeat: Record) -> None:
    conn, owner = ledger.conn, kept.owner
    asserted = assertions.of(conn, owner, [repeat.number])[repeat.number]
    assertions.add(
        conn, owner, [replace(each, memory=kept.number, words=each.words or words_of(repeat)) for each in asserted]
    )
    quotes.add(
        conn, owner, [each._replace(memory=kept.number) for each in quotes.of_memories(conn, owner, [repeat.number])]
    )
    spans.add(
        conn, owner, [each._replace(memory=kept.number) for each in spans.of_memories(conn, owner, [repeat.number])]
    )
    linked = [each.number for each in connections.of(conn, owner, [repeat.number]) if each.sort == "link"]
    connections.link(conn, owner, [(kept.number, other) for other in linked])
    ledger.change(
        kept,
        occurred_at=min(kept.occurred_at, repeat.occurred_at),
        last_accessed_at=max(kept.last_accessed_at, repeat.last_accessed_at),
        weight=max(kept.weight, repeat.weight),
        dormant=kept.dormant and repeat.dormant,
    )
    if previous := ledger.change(kept, metadata=repeat.metadata | kept.metadata):
        ledger.log(kept, INHERITED, "It took over the fields of a repeat.", other=repeat.number, previous=previous)
    reason = "Consolidation merged it into a memory that says the same."
    decide(ledger, owner, [Ruling(repeat.number, kept.number, "overrule", reason, "inference", ledger.now)])
