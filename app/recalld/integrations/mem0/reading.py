"""mem0's calls that read."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from recalld.domain.conditions import AllOf, Condition, FieldTest, Not, all_of, any_of
from recalld.formats.mem0_ids import SPACE, Ids, end_of
from recalld.integrations.mem0 import views
from recalld.integrations.mem0.filters import read_coverage
from recalld.integrations.mem0.views import Fields
from recalld.schemas.mem0 import Mem0Listing, Mem0Paging, Mem0Reading, Mem0Search, Mem0Selection
from recalld.schemas.queries import Query
from recalld.services.core.access import Caller, Coverage, no_such_record
from recalld.services.core.runtime import Runtime
from recalld.services.events import service as events
from recalld.services.memories import across_owners, history
from recalld.services.memories import service as memories
from recalld.services.search.across_owners import scores

PageLink = Callable[[int], str]
_PAGE_SIZE = 100


def selected(request: Mem0Selection, *more: dict[str, Any]) -> Coverage:
    """Return what a request's ids, filters and metadata select together."""
    ids = request.model_dump(include=set(Ids._fields), exclude_none=True)
    exact = {"metadata": request.metadata} if request.metadata else {}
    return read_coverage([part for part in (ids, request.filters, exact, *more) if part])


def get(runtime: Runtime, caller: Caller, memory_id: str) -> Fields:
    if listed := across_owners.by_id(runtime, caller, [memory_id]).get(memory_id):
        return views.show_memory(listed)
    raise no_such_record("memory")


def search(runtime: Runtime, caller: Caller, request: Mem0Search) -> Fields:
    # The coverage names the owners, and mem0's limit is above ours. The request's fields have been checked.
    query = Query.model_construct(
        text=request.query,
        limit=request.top_k,
        kinds=["memory"],
        now=request.reference_date,
        include_ended=request.show_expired or not request.latest_only,
    )
    found = {id: min(score, 1) for id, score in scores(runtime, caller, query, _shown(request)).items()}
    listed = across_owners.by_id(runtime, caller, [id for id, score in found.items() if score >= request.threshold])
    return {
        "results": [
            views.show_memory(listed[id], request.fields) | {"score": found[id]} for id in found if id in listed
        ]
    }


def get_all(runtime: Runtime, caller: Caller, request: Mem0Listing, link: PageLink) -> Fields:
    period = {
        "gte": request.start_date,
        "lte" if isinstance(request.end_date, datetime) else "lt": end_of(request.end_date),
    }
    given = {operator: time for operator, time in period.items() if time}
    coverage, size = _shown(request, {"created_at": given} if given else {}), request.page_size or _PAGE_SIZE
    count, found = across_owners.page(runtime, caller, coverage, (request.page - 1) * size, size)
    return _page([views.show_memory(each, request.fields) for each in found], count, request.page, size, link)


def get_history(runtime: Runtime, caller: Caller, memory_id: str) -> list[Fields]:
    memory, entries = memories.get(runtime, caller, memory_id), history.history(runtime, caller, memory_id).items
    first = [each.other_id for each in entries if (each.memory_id, each.action) == (memory_id, "created")]
    return views.show_history(memory, entries, {id: events.get(runtime, caller, id) for id in first if id})


def entities(runtime: Runtime, caller: Caller, request: Mem0Paging, link: PageLink) -> Fields:
    """Without a page size all are listed, because the SDKs' `reset` deletes only what the first page holds."""
    found = views.show_entities(
        across_owners.tallies(runtime, caller, Coverage(None, [SPACE], AllOf(()))), caller.tenant
    )
    size = request.page_size or len(found)
    return _page(found[(request.page - 1) * size :][:size], len(found), request.page, size, link)


def _shown(request: Mem0Reading, *more: dict[str, Any]) -> Coverage:
    """Return the selection without what has ended. What was forgotten is never shown."""
    coverage, now = (
        selected(request, {"categories": request.categories} if request.categories else {}, *more),
        time.time(),
    )
    holds: Condition = Not(FieldTest("superseded_at", "lte", now))
    if not request.latest_only:
        holds = any_of(holds, all_of(FieldTest("superseded_by", "exists"), Not(FieldTest("forgotten_at", "exists"))))
    ends = () if request.show_expired else ("lapses_at", "expires_at")
    return coverage._replace(
        condition=all_of(coverage.condition, holds, *(Not(FieldTest(end, "lte", now)) for end in ends))
    )


def _page(results: list[Fields], count: int, page: int, size: int, link: PageLink) -> Fields:
    following, previous = link(page + 1) if page * size < count else None, link(page - 1) if page > 1 else None
    return {"count": count, "next": following, "previous": previous, "results": results}
