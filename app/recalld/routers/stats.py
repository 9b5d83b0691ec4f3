from typing import Annotated

from fastapi import Query

from recalld.routers.guard import TheCaller, TheRuntime, api_router
from recalld.schemas.stats import Stats, StatsRequest
from recalld.services.profile import stats

router = api_router("stats")


@router.get("/v1/stats")
def get_stats(request: Annotated[StatsRequest, Query()], runtime: TheRuntime, caller: TheCaller) -> Stats:
    """Counts, rates, the job backlog and the LLM's failures, for one owner or for all that the key reaches."""
    return stats.get(runtime, caller, request)
