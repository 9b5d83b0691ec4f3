"""What one record adds to the graph."""

from dataclasses import replace
from typing import NamedTuple

from recalld.domain.aliases import first_word
from recalld.domain.graph import Mention, Triple
from recalld.domain.records import Record
from recalld.store import graph
from recalld.store.database import Connection
from recalld.store.graph import MentionRow, RelationRow
from recalld.understanding import mentions_in, names_in, read_memory, relations_in


class GraphRows(NamedTuple):
    """The entities and relations that one record mentions."""

    record: Record
    mentions: list[Mention]
    relations: list[Triple]


def read(record: Record) -> GraphRows:
    """Find the entities and relations in a record's text."""
    if record.kind == "memory" and record.claims is None:
        record = replace(record, claims=read_memory(record))
    related = relations_in(record)
    ends = [end for each in related for end in (each.subject, each.object)]
    keys = {end.key for end in ends}
    is_read = record.kind != "event" or record.role in ("user", "assistant")
    named = names_in(record) if record.claims else mentions_in(record.text) if is_read else []
    others = [each for each in named if each.key not in keys]
    if record.role == "assistant" or record.kind == "passage":
        others = [each._replace(role="", sure=each.sure and record.kind == "passage") for each in others]
    return GraphRows(record, others + ends, related)


def reread(conn: Connection, record: Record) -> None:
    """After an edit or a blanking, in its transaction, so that no name outlives its text."""
    store(conn, record.owner, [read(record)])


def store(conn: Connection, owner: int, readings: list[GraphRows]) -> None:
    """Replace the stored entities and relations of these records."""
    named = [row for reading in readings for row in _mention_rows(reading)]
    related = [row for reading in readings for row in _relation_rows(reading)]
    graph.replace(conn, owner, [each.record.number for each in readings], named, related)


def _mention_rows(reading: GraphRows) -> list[MentionRow]:
    """Of several mentions of one name, the one that tells most."""
    ordered = sorted(reading.mentions, key=lambda mention: (mention.sure, mention.type is not None))
    best = {(each.key, each.role): each for each in ordered}
    return [
        MentionRow(reading.record.number, key, role, first_word(key), each.name, each.type, each.sure)
        for (key, role), each in best.items()
    ]


def _relation_rows(reading: GraphRows) -> list[RelationRow]:
    return [
        RelationRow(reading.record.number, position, subject.key, subject.role, type, target.key, target.role)
        for position, (subject, type, target) in enumerate(reading.relations)
    ]
