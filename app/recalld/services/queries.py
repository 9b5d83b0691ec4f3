"""Answering a query."""

import time
from datetime import UTC, datetime

from recalld.records import Filters, new_id, to_datetime
from recalld.schemas.queries import Answer, Query, Result
from recalld.services import recall
from recalld.services.access import Caller, find_owners, find_records
from recalld.services.runtime import Runtime
from recalld.store import records


def answer(runtime: Runtime, caller: Caller, query: Query) -> Answer:
    now = time.time()
    question = recall.ask(runtime.embedder, query.text, query.now or datetime.now(UTC))
    with runtime.database.read() as conn:
        owners = {owner.number: owner for owner in find_owners(conn, caller, query.owners)}
        filters = Filters(
            kinds=tuple(query.kinds) if query.kinds else None,
            namespaces=tuple(query.namespaces) if query.namespaces else None,
            session_id=query.session_id,
            exclude_session_id=query.exclude_session_id,
            metadata=query.metadata,
            since=query.since.timestamp() if query.since else None,
            until=query.until.timestamp() if query.until else None,
            ends_after=now,
            excluded=frozenset((r.owner, r.number) for r in find_records(conn, owners.values(), query.exclude_ids)),
        )
        hits = recall.recall(conn, list(owners.values()), question, filters, query.limit, query.explain)
        found = {n: records.numbered(conn, n, [hit.number for hit in hits if hit.owner == n]) for n in owners}
    results = []
    for hit in hits:
        record, owner = found[hit.owner][hit.number], owners[hit.owner]
        results.append(
            Result(
                id=record.id,
                kind=record.kind,
                text=record.text,
                relevance=hit.relevance,
                score=hit.relevance,
                span=hit.span,
                occurred_at=to_datetime(record.occurred_at),
                metadata=record.metadata,
                user_id=owner.user_id,
                space_id=owner.space_id,
                namespace=record.namespace,
                status=record.status(now) if record.kind == "memory" else None,
                role=record.role,
                name=record.name,
                session_id=record.session_id,
                external_id=record.external_id,
                explain=hit.signals if query.explain else None,
            )
        )
    return Answer(id=new_id(), verdict="clear" if results else "none", results=results)
