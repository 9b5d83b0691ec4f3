"""The relations around an entity, nearest first."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from recalld.domain.aliases import Alias
from recalld.domain.records import has_ended, periods
from recalld.services.graph.naming import Naming
from recalld.store import names
from recalld.store.names import StatedRelation

Ends = tuple[Alias | None, Alias | None]


@dataclass(slots=True)
class Edge:
    """One period in which a relation held, with all its sources."""

    subject: Alias
    type: str
    object: Alias
    valid_from: float
    valid_until: float | None
    source_ids: list[str] = field(default_factory=list)

    def holds_at(self, time: float) -> bool:
        return self.valid_from <= time and not has_ended(self.valid_until, time)


def walk(naming: Naming, start: Alias, depth: int, limit: int) -> tuple[list[Edge], dict[Alias, int]]:
    """Return the relations within `depth` steps and how far each entity is. It stops once it has more than `limit`."""
    distances, reached = {start: 0}, list[Edge]()
    for step in range(depth):
        if len(reached) > limit:
            break
        here = {entity for entity, distance in distances.items() if distance == step}
        edges = _edges(naming, here, distances.keys() - here, limit - len(reached))
        reached += edges
        distances = {end: step + 1 for edge in edges for end in (edge.subject, edge.object)} | distances
    return reached, distances


def _edges(naming: Naming, here: set[Alias], behind: set[Alias], room: int) -> list[Edge]:
    """Return these entities' relations: current ones first, then the latest.

    Only the names in the first relations are read.
    """
    mentioning = {record for entity in here for record in naming.records_of(entity)}
    found = names.stated_in(naming.conn, naming.owner, mentioning)
    stated = [each for each in found if not here.isdisjoint(ends := _ends(naming, each)) and behind.isdisjoint(ends)]
    ranked = sorted(stated, key=lambda each: _recency(each, naming.moment), reverse=True)
    count = room + 1
    while True:
        naming.read(key for each in ranked[:count] for key in (each.relation.subject, each.relation.object))
        if count >= len(ranked) or len(_merged(naming, ranked[:count])) > room:
            break
        count *= 2
    edges = _merged(naming, stated)
    return sorted(edges, key=lambda edge: (edge.holds_at(naming.moment), edge.valid_from), reverse=True)[: room + 1]


def _recency(stated: StatedRelation, moment: float) -> tuple[bool, float]:
    return stated.occurred_at <= moment and not has_ended(stated.ends_at, moment), stated.occurred_at


def _ends(naming: Naming, stated: StatedRelation) -> Ends:
    row = stated.relation
    return (
        naming.mentioned(row.record, row.subject, row.subject_role),
        naming.mentioned(row.record, row.object, row.object_role),
    )


def _merged(naming: Naming, stated: list[StatedRelation]) -> list[Edge]:
    merged: dict[tuple[Alias, str, Alias, float | None], Edge] = {}
    for source in stated:
        for new in _period_edges(naming, source):
            edge = merged.setdefault((new.subject, new.type, new.object, new.valid_until), new)
            edge.valid_from = min(edge.valid_from, new.valid_from)
            if source.id not in edge.source_ids[-1:]:
                edge.source_ids.append(source.id)
    return list(merged.values())


def _period_edges(naming: Naming, source: StatedRelation) -> Iterator[Edge]:
    subject, target = _ends(naming, source)
    if subject and target and subject != target:
        for start, end in periods(source.occurred_at, source.gaps, source.ends_at):
            yield Edge(subject, source.relation.type, target, start, end)
