from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.queries import Answer, Query
from recalld.services import queries

router = api_router("queries")


@router.post("/v1/queries")
@options(lane="query")
def query(body: Query, runtime: TheRuntime, caller: TheCaller) -> Answer:
    """Find the records that answer a text."""
    return queries.answer(runtime, caller, body)
