"""One owner's graph, put together from its rows for one request."""

import hmac
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from recalld.graph.aliases import Alias, resolve
from recalld.records import Owner
from recalld.schemas.entities import Entity
from recalld.store import graph
from recalld.store.database import Connection
from recalld.store.graph import Mentioned


@dataclass(slots=True)
class Edge:
    subject_id: str
    type: str
    object_id: str
    source_ids: list[str]
    valid_from: float
    valid_until: float | None
    current: bool = False


class Graph:
    def __init__(self, conn: Connection, owner: Owner, secret: bytes, now: float, moment: float) -> None:
        self._conn, self._owner, self._secret, self._moment = conn, owner, secret, moment
        rows = graph.all_mentions(conn, owner.number, now)
        sure = {row.key for row in rows if row.sure}
        self._rows = [row for row in rows if row.key in sure]
        self._periods = {row.record: row for row in self._rows}
        self._standing = self._resolved()
        self._ids = {alias: self._id_of(alias) for alias in set(self._standing.values())}
        self.mentions: defaultdict[str, list[Mentioned]] = defaultdict(list)
        for row in self._rows:
            self.mentions[self._ids[self._standing[_alias(row)]]].append(row)

    def find(self, entity_id: str) -> str | None:
        """An id stays good when a later record shows that its entity is one with another."""
        if entity_id in self.mentions:
            return entity_id
        merged = (
            entity
            for alias, entity in self._standing.items()
            if self._id_of(alias._replace(role=alias.role if alias.key == alias.role else "")) == entity_id
        )
        return next((self._ids[entity] for entity in merged), None)

    def name(self, entity_id: str) -> str:
        return max(self.mentions[entity_id], key=lambda row: (row.key != row.role, len(row.key), row.sure)).name

    def entity(self, entity_id: str) -> Entity:
        rows = self.mentions[entity_id]
        names = {row.key: row.name for row in rows}
        name = self.name(entity_id)
        roles = {row.role for row in rows if row.role and self._holds(row.record)}
        aliases = sorted(each for each in {*names.values(), *roles} if each.casefold() != name.casefold())
        types = Counter(row.type for row in rows if row.type)
        kind: Any = max(types, key=lambda each: (each != "thing", types[each]), default="thing")
        return Entity(id=entity_id, name=name, type=kind, aliases=aliases, mentions=len({row.record for row in rows}))

    def edges(self) -> list[Edge]:
        """One for each period in which a relation held, with all its sources. Latest first."""
        at = {(row.record, row.key, row.role): entity for entity, rows in self.mentions.items() for row in rows}
        merged: dict[tuple[str, str, str, float | None], Edge] = {}
        for row in graph.all_relations(self._conn, self._owner.number):
            subject = at.get((row.record, row.subject, row.subject_role))
            target = at.get((row.record, row.object, row.object_role))
            if subject and target and subject != target:
                source = self._periods[row.record]
                for start, end in _spells(source):
                    key = subject, row.type, target, end
                    edge = merged.setdefault(key, Edge(subject, row.type, target, [], start, end))
                    edge.source_ids += [source.id] * (source.id not in edge.source_ids[-1:])
                    edge.valid_from = min(edge.valid_from, start)
                    edge.current |= start <= self._moment and (end is None or self._moment < end)
        return sorted(merged.values(), key=lambda each: (each.current, each.valid_from), reverse=True)

    def _resolved(self) -> dict[Alias, Alias]:
        aliases = {_alias(row) for row in self._rows}
        people = {row.key for row in self._rows if row.type == "person"}
        typed = {row.key for row in self._rows if row.type or not row.name[:1].isupper()}
        first_names = {key.partition(" ")[0] for key in people}
        not_people = {
            each.key
            for each in aliases
            if each.key not in people and (each.key in typed or each.key.partition(" ")[0] not in first_names)
        }
        return resolve(aliases, not_people, aliases - {_alias(row) for row in self._rows if self._holds(row.record)})

    def _holds(self, number: int) -> bool:
        ends_at = self._periods[number].ends_at
        return ends_at is None or ends_at > self._moment

    def _id_of(self, alias: Alias) -> str:
        """Ids appear in addresses and logs, so they must not give the name away."""
        digest = hmac.digest(self._secret, repr((self._owner.number, *alias)).encode(), "sha256")
        return f"{self._owner.number}-{digest[:12].hex()}"


def _alias(row: Mentioned) -> Alias:
    return Alias(row.key, row.role, row.part)


def _spells(record: Mentioned) -> Iterator[tuple[float, float | None]]:
    start = record.occurred_at
    for gap_start, gap_end in record.gaps:
        yield start, gap_start
        start = gap_end
    yield start, record.ends_at
