from typing import Annotated

from fastapi import Query

from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.profile import Profile, ProfileRequest
from recalld.schemas.summaries import Summary, SummaryRequest
from recalld.services.profile import service as profile
from recalld.services.profile import summaries

router = api_router("summaries")


@router.get("/v1/summaries")
@options(pool="bulk")
def get_summary(request: Annotated[SummaryRequest, Query()], runtime: TheRuntime, caller: TheCaller) -> Summary:
    """The current memories of an owner, a namespace or a session, at one of three lengths."""
    return summaries.get(runtime, caller, request)


@router.get("/v1/profile")
def get_profile(request: Annotated[ProfileRequest, Query()], runtime: TheRuntime, caller: TheCaller) -> Profile:
    """An owner's current facts as keys and values."""
    return profile.get(runtime, caller, request)
