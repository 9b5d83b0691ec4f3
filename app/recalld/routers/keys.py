from typing import Annotated

from fastapi import Query

from recalld.routers.guard import TheCaller, TheRuntime, api_router
from recalld.schemas.common import Page, Paged
from recalld.schemas.keys import Grant, IssuedKey, Key, NewKey
from recalld.services.core import keys

router = api_router("keys")


@router.post("/v1/keys", status_code=201)
def issue_key(body: NewKey, runtime: TheRuntime, caller: TheCaller) -> IssuedKey:
    """Make a key for a tenant, or one that is bound to a user and spaces. Admin only."""
    return keys.issue(runtime, caller, body)


@router.get("/v1/keys")
def list_keys(listing: Annotated[Paged, Query()], runtime: TheRuntime, caller: TheCaller) -> Page[Key]:
    """Admin only."""
    return keys.page(runtime, caller, listing)


@router.get("/v1/keys/current")
async def get_current_key(caller: TheCaller) -> Grant:
    """What the key of this request may do."""
    return Grant.model_validate(caller, from_attributes=True)


@router.delete("/v1/keys/{id}", status_code=204)
def revoke_key(id: str, runtime: TheRuntime, caller: TheCaller) -> None:
    """Takes effect at once, on every worker. Admin only."""
    keys.revoke(runtime, caller, id)
