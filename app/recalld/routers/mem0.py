"""mem0's hosted API. It is left out of the OpenAPI document, as mem0 publishes its own."""

from functools import cached_property
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from starlette.types import Receive, Scope, Send

from recalld.errors import NotFound
from recalld.integrations.mem0 import reading, writing
from recalld.integrations.mem0.views import Fields
from recalld.routers.guard import GuardedRoute, TheCaller, TheRuntime, options
from recalld.schemas import mem0
from recalld.schemas.common import Problem

_SERVED = "add, search, get_all, get, update, delete, delete_all, history, users, delete_users, batches and feedback"


class _Mem0Route(GuardedRoute):
    """A route that gives its errors in mem0's form."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["problem_form"] = _as_their_error
        await super().handle(scope, receive, send)

    @cached_property
    def _parameters(self) -> list[str]:
        # The SDKs of version 1 send back the two ids that the ping gave them.
        return [*super()._parameters, "org_id", "project_id"]


router = APIRouter(prefix="/mem0", route_class=_Mem0Route, include_in_schema=False)


@router.get("/v1/ping/")
async def ping(caller: TheCaller) -> Fields:
    return {"status": "ok", "org_id": "recalld", "project_id": caller.tenant}


@router.post("/v3/memories/add/")
@router.post("/v1/memories/")
def add(body: mem0.Mem0Add, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.add(runtime, caller, body)


@router.post("/v3/memories/search/")
@router.post("/v2/memories/search/")
@options(pool="read")
def search(body: mem0.Mem0Search, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return reading.search(runtime, caller, body)


@router.post("/v3/memories/")
@router.post("/v2/memories/")
@options(pool="read")
def get_all(
    body: mem0.Mem0Listing,
    paging: Annotated[mem0.Mem0Paging, Query()],
    request: Request,
    runtime: TheRuntime,
    caller: TheCaller,
) -> Fields:
    in_query = {name: getattr(paging, name) for name in ("page", "page_size") if name in request.query_params}
    return reading.get_all(runtime, caller, body.model_copy(update=in_query), _link(request))


@router.delete("/v1/memories/")
@options(pool="bulk")
def delete_all(deletion: Annotated[mem0.Mem0Deletion, Query()], runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.delete_all(runtime, caller, deletion)


@router.get("/v1/memories/{id}/")
def get(id: str, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return reading.get(runtime, caller, id)


@router.put("/v1/memories/{id}/")
def update(id: str, body: mem0.Mem0Update, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.update(runtime, caller, id, body)


@router.delete("/v1/memories/{id}/")
def delete(id: str, runtime: TheRuntime, caller: TheCaller, delete_linked: bool = False) -> Fields:
    return writing.delete(runtime, caller, id, with_replaced=delete_linked)


@router.get("/v1/memories/{id}/history/")
def history(id: str, runtime: TheRuntime, caller: TheCaller) -> list[Fields]:
    return reading.get_history(runtime, caller, id)


@router.get("/v1/event/{id}/")
def get_event(id: str, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.get_event(runtime, caller, id)


@router.put("/v1/batch/")
@options(pool="bulk")
def batch_update(body: mem0.Mem0BatchUpdate, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.update_all(runtime, caller, body)


@router.delete("/v1/batch/")
@options(pool="bulk")
def batch_delete(body: mem0.Mem0BatchDeletion, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.delete_batch(runtime, caller, body)


@router.get("/v1/entities/")
@options(pool="bulk")
def users(
    paging: Annotated[mem0.Mem0Paging, Query()], request: Request, runtime: TheRuntime, caller: TheCaller
) -> Fields:
    return reading.entities(runtime, caller, paging, _link(request))


@router.delete("/v2/entities/{type}/{name:path}/")
@router.delete("/v1/entities/{type}/{name:path}/")
@options(pool="bulk")
def delete_entity(type: str, name: str, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.delete_entity(runtime, caller, type, name)


@router.post("/v1/feedback/")
def feedback(body: mem0.Mem0Feedback, runtime: TheRuntime, caller: TheCaller) -> Fields:
    return writing.give_feedback(runtime, caller, body)


async def _unsupported(request: Request) -> Response:
    request.scope["problem_form"] = _as_their_error
    raise NotFound(f"recalld does not support this call of mem0's API. It has {_SERVED}. Their paths end in a slash.")


router.add_route("/mem0/{rest:path}", _unsupported, ["GET", "POST", "PUT", "PATCH", "DELETE"], include_in_schema=False)


def _link(request: Request) -> reading.PageLink:
    return lambda page: str(request.url.include_query_params(page=page))


def _as_their_error(problem: Problem) -> tuple[Any, str]:
    return {"detail": problem.detail}, "application/json"
