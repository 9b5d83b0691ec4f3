"""Searching, reading and correcting the graph."""

import re
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from secrets import token_hex

from recalld.domain.aliases import Alias, first_word
from recalld.domain.graph import Mention
from recalld.domain.records import Owner, Record, has_ended, holds, optional_datetime, to_datetime
from recalld.errors import Invalid, NotFound
from recalld.schemas.common import Page
from recalld.schemas.entities import (
    Entity,
    EntityDetail,
    EntityListing,
    EntityPage,
    EntityReading,
    MentionListing,
    Neighbour,
    Relation,
    Split,
    TimelineEntry,
)
from recalld.services.core.access import Caller, find_keys, find_owner, find_records, lock_for_job, reach_owner
from recalld.services.core.cursors import cut_page, in_time, read_cursor
from recalld.services.core.runtime import Runtime
from recalld.services.graph import linking
from recalld.services.graph.naming import Naming
from recalld.services.graph.walking import Edge, walk
from recalld.store import connections, documents, graph, names

_ID = re.compile(r"([0-9]{1,18})-[0-9a-f]+")
_CATCH_UP_SECONDS = 0.5
_EXCERPT = 300
_WORDS_AT_ONCE = 128
_MISSING = "No entity has this id. Its records may have been erased."


def page(runtime: Runtime, caller: Caller, listing: EntityListing) -> EntityPage:
    """Return one page of an owner's entities, in the order of their names."""
    after = read_cursor(listing.cursor, str, str, str) or ["", "", ""]
    with runtime.database.read() as conn:
        owner = find_owner(conn, caller, listing.owner)
    if owner is None:
        return EntityPage(items=[])
    _catch_up(runtime, owner)
    with runtime.database.read() as conn:
        listed = _in_order(Naming(conn, owner.number, runtime.secret, scopes=listing.only_scopes), listing, after)
        found = list(islice((each for each in listed if _matches(each[1], listing)), listing.limit + 1))
        unread = graph.count_unread(conn, owner.number, linking.RULES)
    items, cursor = cut_page(found, listing.limit, lambda each: each[0])
    return EntityPage(items=[entity for _, entity in items], next_cursor=cursor, unread=unread)


def get(runtime: Runtime, caller: Caller, entity_id: str, reading: EntityReading) -> EntityDetail:
    """Return an entity with its relations, neighbours and timeline."""
    owner = _owner_of(runtime, caller, entity_id)
    with runtime.database.read() as conn:
        moment = reading.as_of.timestamp() if reading.as_of else None
        naming = Naming(conn, owner.number, runtime.secret, moment, reading.only_scopes)
        return _detail(naming, owner, _found(naming, entity_id), reading)


def mentions(runtime: Runtime, caller: Caller, entity_id: str, listing: MentionListing) -> Page[TimelineEntry]:
    """Return one page of the records that mention an entity, the latest first."""
    before, owner = read_cursor(listing.cursor, float, int), _owner_of(runtime, caller, entity_id)
    with runtime.database.read() as conn:
        naming = Naming(conn, owner.number, runtime.secret, scopes=listing.only_scopes)
        spelled = naming.records_of(_found(naming, entity_id))
        found = names.latest(conn, owner.number, spelled, listing.limit + 1, before)[::-1]
        shown, cursor = cut_page(found, listing.limit, in_time)
        return Page[TimelineEntry](items=_entries(naming, shown, spelled), next_cursor=cursor)


def split(runtime: Runtime, caller: Caller, entity_id: str, request: Split) -> EntityDetail:
    """Make an entity's mentions in the given records a new entity, and return that."""
    owner = _owner_of(runtime, caller, entity_id)
    caller.require(owner, write=True)
    # A retry names the same part, and so finds it made.
    new = Alias("", "", caller.retry.fingerprint[:16] if caller.retry else token_hex(8))
    with runtime.database.write() as conn:
        lock_for_job(conn, owner.number)
        naming = Naming(conn, owner.number, runtime.secret)
        if not naming.find(naming.id_of(new)):
            graph.split(conn, owner.number, _mentions(naming, owner, entity_id, request.source_ids), new.part)
        naming = Naming(conn, owner.number, runtime.secret)
        return _detail(naming, owner, _found(naming, naming.id_of(new)), EntityReading())


def _mentions(naming: Naming, owner: Owner, entity_id: str, source_ids: list[str]) -> set[tuple[int, str]]:
    """Return the record and key of each mention of an entity in these records."""
    wanted = {number for _, number in find_keys(naming.conn, [owner], source_ids)}
    own = naming.names[_found(naming, entity_id)]
    named = {(record, name.key) for name in own for record in wanted.intersection(name.records)}
    if len({record for record, _ in named}) < len(set(source_ids)):
        raise Invalid("source_ids: not all of these records mention this entity. Take the ids from its timeline.")
    return named


def _owner_of(runtime: Runtime, caller: Caller, entity_id: str) -> Owner:
    match = _ID.fullmatch(entity_id)
    with runtime.database.read() as conn:
        owner = reach_owner(conn, caller, int(match[1])) if match else None
    if owner is None:
        raise NotFound(_MISSING)
    _catch_up(runtime, owner)
    return owner


def _catch_up(runtime: Runtime, owner: Owner) -> None:
    """Link unread records for a short while, so that recent writes show. The background does the rest."""
    deadline = time.monotonic() + _CATCH_UP_SECONDS
    for _ in linking.catch_up(runtime, owner.number):
        if time.monotonic() > deadline:
            return


def _in_order(naming: Naming, listing: EntityListing, after: list[str]) -> Iterator[tuple[list[str], Entity]]:
    """Yield the entities after a position that may match, each with its own position."""
    texts = {listing.search.casefold(), Mention(listing.search).key} if listing.search else set()
    wanted = partial(names.words_from, holding=texts, type=None if listing.type == "thing" else listing.type)
    words, done = [after[0]], None
    while (words := wanted(naming.conn, naming.owner, words[-1], _WORDS_AT_ONCE)) and words[-1] != done:
        naming.read(words)
        by_word: dict[str, list[Alias]] = {word: [] for word in words if word != done}
        for entity in naming.names:
            by_word.get(first_word(naming.best_name(entity).key), []).append(entity)
        for word, entities in by_word.items():
            positioned = [([word, each.name.casefold(), each.id], each) for each in map(naming.show, entities)]
            yield from sorted(each for each in positioned if word != after[0] or each[0] > after)
        done = words[-1]


def _matches(entity: Entity, listing: EntityListing) -> bool:
    wanted = (listing.search or "").casefold()
    is_named = any(wanted in name.casefold() for name in (entity.name, *entity.aliases))
    return is_named and listing.type in (None, entity.type)


def _found(naming: Naming, entity_id: str) -> Alias:
    if found := naming.find(entity_id):
        return found
    raise NotFound(_MISSING)


def _detail(naming: Naming, owner: Owner, entity: Alias, reading: EntityReading) -> EntityDetail:
    reached, distances = walk(naming, entity, reading.depth, reading.limit)
    edges = reached[: reading.limit]
    ends = dict.fromkeys(end for edge in edges for end in (edge.subject, edge.object) if end != entity)
    spelled = naming.records_of(entity)
    latest = names.latest(naming.conn, naming.owner, spelled, reading.limit)
    return EntityDetail(
        **dict(naming.show(entity)),
        relations=_relations(naming, owner, edges),
        neighbours=[Neighbour(**dict(naming.show(end)), distance=distances[end]) for end in ends],
        timeline=_entries(naming, latest, spelled),
        truncated=max(len(reached), len(spelled)) > reading.limit,
    )


def _relations(naming: Naming, owner: Owner, edges: list[Edge]) -> list[Relation]:
    stating = find_records(naming.conn, [owner], {source for edge in edges for source in edge.source_ids})
    now, by_id = time.time(), {each.id: each for each in stating}
    connected = connections.of(naming.conn, owner.number, [each.number for each in stating if holds(each, now)])
    disputed = {each.memory for each in connected if each.sort == "dispute" and not has_ended(each.ends_at, now)}
    return [_relation(naming, edge, [by_id[source] for source in edge.source_ids], disputed) for edge in edges]


def _relation(naming: Naming, edge: Edge, sources: list[Record], disputed: set[int]) -> Relation:
    return Relation(
        subject_id=naming.id_of(edge.subject),
        type=edge.type,
        object_id=naming.id_of(edge.object),
        source_ids=edge.source_ids,
        text=sources[-1].text[:_EXCERPT],
        valid_from=to_datetime(edge.valid_from),
        valid_until=optional_datetime(edge.valid_until),
        current=edge.holds_at(naming.moment),
        disputed=any(each.number in disputed for each in sources),
    )


def _entries(naming: Naming, found: list[Record], spelled: dict[int, str]) -> list[TimelineEntry]:
    cited = documents.numbered(naming.conn, naming.owner, {each.document for each in found if each.document})
    return [_entry(each, spelled[each.number], cited[each.document].name if each.document else None) for each in found]


def _entry(record: Record, name: str, document: str | None) -> TimelineEntry:
    start = max(min(record.text.find(name) - _EXCERPT // 3, len(record.text) - _EXCERPT), 0)
    until = optional_datetime(record.valid_until)
    text = record.text[start : start + _EXCERPT]
    return TimelineEntry(
        id=record.id,
        kind=record.kind,
        scope=record.scope,
        text=text,
        role=record.role,
        name=record.name,
        session_id=record.session_id,
        document=document,
        occurred_at=to_datetime(record.occurred_at),
        valid_until=until,
    )
