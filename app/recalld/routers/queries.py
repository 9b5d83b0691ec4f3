from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.context import Context, ContextRequest
from recalld.schemas.feedback import Feedback, Rated
from recalld.schemas.queries import Answer, Query
from recalld.services import context, feedback, queries

router = api_router("queries")


@router.post("/v1/queries")
@options(lane="query")
def query(body: Query, runtime: TheRuntime, caller: TheCaller) -> Answer:
    """Find the records that answer a text."""
    return queries.answer(runtime, caller, body)


@router.post("/v1/context")
@options(lane="query")
def get_context(body: ContextRequest, runtime: TheRuntime, caller: TheCaller) -> Context:
    """A block for a system prompt: the pinned memories, and what is relevant and current, each line with its source."""
    return context.assemble(runtime, caller, body)


@router.post("/v1/feedback")
def give_feedback(body: Feedback, runtime: TheRuntime, caller: TheCaller) -> Rated:
    """Say that a record is right or wrong, or correct it. With `query_id`, that question and its paraphrases learn."""
    return feedback.give(runtime, caller, body)
