from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.consolidations import Consolidation, NewConsolidation
from recalld.services.upkeep import consolidation

router = api_router("consolidations")


@router.post("/v1/consolidations")
@options(pool="bulk")
def consolidate(body: NewConsolidation, runtime: TheRuntime, caller: TheCaller) -> Consolidation:
    """Finish an owner's pending work and consolidate now, without waiting for the scheduler."""
    return consolidation.consolidate(runtime, caller, body)
