"""Searching, reading and correcting the graph."""

import re
import time
from dataclasses import asdict
from itertools import islice
from secrets import token_hex

from recalld.errors import Invalid, NotFound
from recalld.records import Owner, Record, to_datetime
from recalld.schemas.entities import (
    EntityDetail,
    EntityListing,
    EntityPage,
    EntityReading,
    Neighbour,
    Relation,
    Split,
    TimelineEntry,
)
from recalld.services.access import Caller, find_owner, reach_owner
from recalld.services.cursors import cut_page, read_cursor
from recalld.services.facts.views import optional_datetime
from recalld.services.graph import linking
from recalld.services.graph.graphs import Edge, Graph
from recalld.services.runtime import Runtime
from recalld.store import graph, owners, records
from recalld.store.database import Connection

_ID = re.compile(r"([0-9]{1,18})-[0-9a-f]+")
_CATCH_UP_SECONDS = 0.5
_EXCERPT = 300
_MISSING = "No entity has this id. Its records may have been erased."


def page(runtime: Runtime, caller: Caller, listing: EntityListing) -> EntityPage:
    after = read_cursor(listing.cursor, str, str) or ["", ""]
    with runtime.database.read() as conn:
        owner = find_owner(conn, caller, listing.owner)
    if owner is None:
        return EntityPage(items=[])
    _catch_up(runtime, owner)
    with runtime.database.read() as conn:
        whole, unread = _graph(runtime, conn, owner), graph.count_unread(conn, owner.number, linking.RULES)
    wanted = (listing.search or "").casefold()
    positions = sorted([whole.name(each).casefold(), each] for each in whole.mentions)
    later = (whole.entity(position[1]) for position in positions if position > after)
    matching = (
        each
        for each in later
        if listing.type in (None, each.type) and any(wanted in name.casefold() for name in (each.name, *each.aliases))
    )
    found = list(islice(matching, listing.limit + 1))
    items, cursor = cut_page(found, listing.limit, lambda each: (each.name.casefold(), each.id))
    return EntityPage(items=items, next_cursor=cursor, unread=unread)


def get(runtime: Runtime, caller: Caller, entity_id: str, reading: EntityReading) -> EntityDetail:
    owner = _owner_of(runtime, caller, entity_id)
    with runtime.database.read() as conn:
        whole = _graph(runtime, conn, owner, reading.as_of.timestamp() if reading.as_of else None)
        return _detail(conn, owner, whole, _found(whole, entity_id), reading)


def split(runtime: Runtime, caller: Caller, entity_id: str, request: Split) -> EntityDetail:
    owner = _owner_of(runtime, caller, entity_id)
    caller.require(owner, write=True)
    with runtime.database.write() as conn:
        owners.numbered(conn, owner.number, lock=True)
        whole, wanted, part = _graph(runtime, conn, owner), set(request.source_ids), token_hex(8)
        rows = [row for row in whole.mentions[_found(whole, entity_id)] if row.id in wanted]
        if wanted - {row.id for row in rows}:
            raise Invalid("source_ids: not all of these records mention this entity. Take the ids from its timeline.")
        graph.split(conn, owner.number, {(row.record, row.key) for row in rows}, part)
        whole = _graph(runtime, conn, owner)
        new = next(each for each, mentions in whole.mentions.items() if mentions[0].part == part)
        return _detail(conn, owner, whole, new, EntityReading())


def _owner_of(runtime: Runtime, caller: Caller, entity_id: str) -> Owner:
    match = _ID.fullmatch(entity_id)
    with runtime.database.read() as conn:
        owner = reach_owner(conn, caller, int(match[1])) if match else None
    if owner is None:
        raise NotFound(_MISSING)
    _catch_up(runtime, owner)
    return owner


def _catch_up(runtime: Runtime, owner: Owner) -> None:
    """So that what was just written shows. A long backlog is left to the background."""
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    for _ in linking.catch_up(runtime, owner.number):
        if time.monotonic() > deadline:
            return


def _graph(runtime: Runtime, conn: Connection, owner: Owner, moment: float | None = None) -> Graph:
    now = time.time()
    return Graph(conn, owner, runtime.secret, now, now if moment is None else moment)


def _found(whole: Graph, entity_id: str) -> str:
    if found := whole.find(entity_id):
        return found
    raise NotFound(_MISSING)


def _detail(conn: Connection, owner: Owner, whole: Graph, entity_id: str, reading: EntityReading) -> EntityDetail:
    reached, distances = _walk(whole.edges(), entity_id, reading.depth)
    relations = [_relation(edge) for edge in reached[: reading.limit]]
    ends = dict.fromkeys(end for each in relations for end in (each.subject_id, each.object_id) if end != entity_id)
    rows = sorted(whole.mentions[entity_id], key=lambda row: (row.occurred_at, row.record))
    names = {row.record: row.name for row in rows}
    latest = list(names)[-reading.limit :]
    mentioning = records.numbered(conn, owner.number, latest)
    return EntityDetail(
        **dict(whole.entity(entity_id)),
        relations=relations,
        neighbours=[Neighbour(**dict(whole.entity(end)), distance=distances[end]) for end in ends],
        timeline=[_entry(mentioning[number], names[number]) for number in latest],
        truncated=max(len(reached), len(names)) > reading.limit,
    )


def _walk(relations: list[Edge], start: str, depth: int) -> tuple[list[Edge], dict[str, int]]:
    """The relations within `depth` steps, nearest first, and how far each entity is."""
    distances, reached = {start: 0}, []
    for step in range(depth):
        here = {entity for entity, distance in distances.items() if distance == step}
        touching = [each for each in relations if each.subject_id in here or each.object_id in here]
        relations = [each for each in relations if each.subject_id not in here and each.object_id not in here]
        reached += touching
        distances = {end: step + 1 for each in touching for end in (each.subject_id, each.object_id)} | distances
    return reached, distances


def _relation(edge: Edge) -> Relation:
    period = {"valid_from": to_datetime(edge.valid_from), "valid_until": optional_datetime(edge.valid_until)}
    return Relation.model_validate(asdict(edge) | period)


def _entry(record: Record, name: str) -> TimelineEntry:
    start = max(min(record.text.find(name) - _EXCERPT // 3, len(record.text) - _EXCERPT), 0)
    until = optional_datetime(record.valid_until)
    text = record.text[start : start + _EXCERPT]
    return TimelineEntry(
        id=record.id, kind=record.kind, text=text, occurred_at=to_datetime(record.occurred_at), valid_until=until
    )
