from functools import partial

from recalld.routers.guard import TheCaller, TheRuntime, api_router
from recalld.schemas.context import Context, ContextRequest
from recalld.schemas.feedback import Feedback, Rated
from recalld.schemas.queries import Answer, Query, Search
from recalld.services.core.runtime.pools import PoolName, search_pool
from recalld.services.feedback import service as feedback
from recalld.services.search import context
from recalld.services.search import service as search

router = api_router("queries")
_MOST_QUICK_SPACES = 8


@router.post("/v1/queries")
async def query(body: Query, runtime: TheRuntime, caller: TheCaller) -> Answer:
    """Find the records that answer a text."""
    return await runtime.pools.run(_pool(body, body.text), caller.tenant, partial(search.answer, runtime, caller, body))


@router.post("/v1/context")
async def get_context(body: ContextRequest, runtime: TheRuntime, caller: TheCaller) -> Context:
    """A block for a system prompt: the pinned memories, and what is relevant and current, each line with its source."""
    work = partial(context.assemble, runtime, caller, body)
    return await runtime.pools.run(_pool(body, body.text), caller.tenant, work)


@router.post("/v1/feedback")
def give_feedback(body: Feedback, runtime: TheRuntime, caller: TheCaller) -> Rated:
    """Say that a record is right or wrong, or correct it. With `query_id`, that question and its paraphrases learn."""
    return feedback.give(runtime, caller, body)


def _pool(request: Search, text: str) -> PoolName:
    thorough = request.rerank or request.method != "ranker" or len(request.space_ids) > _MOST_QUICK_SPACES
    return search_pool(text, thorough=thorough)
