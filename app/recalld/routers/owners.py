from typing import Annotated

from fastapi import Query

from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.common import Page, Paged
from recalld.schemas.erasure import Erased, OwnerErasing
from recalld.schemas.owners import ListedOwner, OwnerEdit, OwnerListing, OwnerSettings, ScopeListing, ScopeSize, Tenant
from recalld.services.core import owners
from recalld.services.erasure import filtered
from recalld.services.erasure import service as erasure

router = api_router("owners")


@router.get("/v1/owners")
def list_owners(listing: Annotated[OwnerListing, Query()], runtime: TheRuntime, caller: TheCaller) -> Page[ListedOwner]:
    """The users and spaces that this key reaches, with their counts and last activity."""
    return owners.page(runtime, caller, listing)


@router.get("/v1/scopes")
def list_scopes(listing: Annotated[ScopeListing, Query()], runtime: TheRuntime, caller: TheCaller) -> Page[ScopeSize]:
    """The scopes that an owner's records have, in the order of their names."""
    return owners.page_of_scopes(runtime, caller, listing)


@router.patch("/v1/owners")
def configure_owner(body: OwnerEdit, runtime: TheRuntime, caller: TheCaller) -> OwnerSettings:
    """Change an owner's settings."""
    return owners.configure(runtime, caller, body)


@router.delete("/v1/owners")
@options(pool="bulk")
def erase_owner(request: Annotated[OwnerErasing, Query()], runtime: TheRuntime, caller: TheCaller) -> Erased:
    """Erase one scope of an owner, or all of the owner. For a user, all includes what they wrote in spaces."""
    return (filtered.erase_scope if request.scope else erasure.erase_owner)(runtime, caller, request)


@router.get("/v1/tenants")
def list_tenants(listing: Annotated[Paged, Query()], runtime: TheRuntime, caller: TheCaller) -> Page[Tenant]:
    """Every tenant that has an owner or a key. Admin only."""
    return owners.page_of_tenants(runtime, caller, listing)
