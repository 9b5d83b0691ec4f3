"""Reads records into the graph. Writes do not wait for it: it follows behind them, by record number."""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from recalld.graph.names import LONGEST_NAME, EntityType, Mention, mentions_in
from recalld.graph.relations import SELF, Relation, relations_in
from recalld.inference.llm_errors import LLMError
from recalld.records import Record
from recalld.services.graph.naming import first_word
from recalld.services.runtime import Runtime
from recalld.store import graph, owners, records
from recalld.store.database import Connection
from recalld.store.graph import MentionRow, RelationRow

RULES, LLM = "rules", "llm"
_BATCH = 100
_MOST_RELATIONS = 16
_INSTRUCTIONS = """List the relations that the memory states between two entities.
Copy each entity's name exactly from the memory, and write "I" for the speaker.
Name each relation in a word or two, such as "employer", "sister" or "depends on".
State nothing that the memory does not."""

_log = logging.getLogger(__name__)


class _Found(BaseModel):
    subject: str
    subject_type: EntityType
    relation: str
    object: str
    object_type: EntityType


class _Reply(BaseModel):
    relations: list[_Found]


class _Reading(NamedTuple):
    record: Record
    mentions: list[Mention]
    relations: list[Relation]


def steps(runtime: Runtime, owner: int) -> Iterator[None]:
    """For the background: all that is unread, and then the LLM's additions."""
    yield from catch_up(runtime, owner)
    if runtime.llm is not None:
        yield from _improve(runtime, owner)


def catch_up(runtime: Runtime, owner: int) -> Iterator[None]:
    while batch := _unread(runtime, owner, RULES):
        _commit(runtime, owner, RULES, batch[-1].number, [_read_politely(runtime, record) for record in batch])
        yield


def reread(conn: Connection, record: Record) -> None:
    """After an edit or a blanking, in its transaction, so that no name outlives its text."""
    _store(conn, record.owner, [_read(record)])


def _improve(runtime: Runtime, owner: int) -> Iterator[None]:
    while runtime.llm and (batch := _unread(runtime, owner, LLM)):
        for record in (each for each in batch if each.kind == "memory"):
            try:
                found = runtime.llm.ask(_INSTRUCTIONS, {"memory": record.text}, _Reply).relations
            except LLMError as error:
                _log.warning(
                    "The LLM read no relations; the built-in ones stand", extra={"fields": {"kind": error.kind}}
                )
                found = []
            _commit(runtime, owner, LLM, record.number, [_with(_read(record), found[:_MOST_RELATIONS])])
            yield
        _commit(runtime, owner, LLM, batch[-1].number, [])


def _with(reading: _Reading, found: Sequence[_Found]) -> _Reading:
    """Adds the relations whose ends are both in the text and are not joined yet, and takes the LLM's types."""
    record, known = reading.record, {mention.key: mention for mention in reading.mentions}
    joined = {frozenset((each.subject.key, each.object.key)) for each in reading.relations}
    for each in found:
        subject, target = (
            _grounded(record, each.subject, each.subject_type),
            _grounded(record, each.object, each.object_type),
        )
        if subject and target and each.relation.strip() and each.relation.isprintable():
            subject, target = (end._replace(role=known.get(end.key, end).role) for end in (subject, target))
            reading.mentions.extend((subject, target))
            if frozenset((subject.key, target.key)) not in joined:
                reading.relations.append(Relation(subject, each.relation.lower()[:LONGEST_NAME], target))
    return reading


def _grounded(record: Record, name: str, kind: EntityType) -> Mention | None:
    if name == "I":
        return Mention(speaker, "person") if (speaker := record.name or record.author) else SELF
    return Mention(name, kind) if name.strip() and len(name) <= LONGEST_NAME and name in record.text else None


def _unread(runtime: Runtime, owner: int, reader: str) -> list[Record]:
    with runtime.database.read() as conn:
        return graph.unread(conn, owner, reader, _BATCH)


def _read_politely(runtime: Runtime, record: Record) -> _Reading:
    runtime.lanes.let_queries_pass()
    return _read(record)


def _read(record: Record) -> _Reading:
    related = relations_in(record.text, record.name or record.author) if record.kind == "memory" else []
    ends = [end for each in related for end in (each.subject, each.object)]
    keys = {end.key for end in ends}
    is_read = record.kind != "event" or record.role in ("user", "assistant")
    others = [each for each in mentions_in(record.text) if each.key not in keys] if is_read else []
    if record.role == "assistant" or record.kind == "passage":
        others = [each._replace(role="", sure=each.sure and record.kind == "passage") for each in others]
    return _Reading(record, others + ends, related)


def _commit(runtime: Runtime, owner: int, reader: str, last: int, readings: list[_Reading]) -> None:
    with runtime.database.write() as conn:
        if owners.numbered(conn, owner, lock=True):
            stored = records.numbered(conn, owner, [each.record.number for each in readings])
            texts = {number: record.text for number, record in stored.items()}
            _store(conn, owner, [each for each in readings if texts.get(each.record.number) == each.record.text])
            graph.mark_read(conn, owner, reader, last)


def _store(conn: Connection, owner: int, readings: list[_Reading]) -> None:
    named = {
        (record.number, each.key, each.role): MentionRow(
            record.number, each.key, each.role, first_word(each.key), each.name, each.type, each.sure
        )
        for record, mentions, _ in readings
        for each in sorted(mentions, key=lambda mention: (mention.sure, mention.type is not None))
    }
    related = [
        RelationRow(
            record.number, position, each.subject.key, each.subject.role, each.type, each.object.key, each.object.role
        )
        for record, _, relations in readings
        for position, each in enumerate(relations)
    ]
    graph.replace(conn, owner, [each.record.number for each in readings], list(named.values()), related)
