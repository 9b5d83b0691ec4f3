from typing import Literal

from fastapi import APIRouter

from recalld.routers.guard import TheRuntime
from recalld.schemas.common import Reply
from recalld.services.core.health import check

router = APIRouter(tags=["operations"])


class Health(Reply):
    status: Literal["ok"] = "ok"


@router.get("/healthz", operation_id="check_health", openapi_extra={"security": []})
async def check_health(runtime: TheRuntime) -> Health:
    """200 once queries can be answered. It needs no key."""
    await runtime.pools.run("key", "/healthz", lambda: check(runtime))
    return Health()
