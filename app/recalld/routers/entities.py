from typing import Annotated

from fastapi import Query

from recalld.routers.guard import TheCaller, TheRuntime, api_router, options
from recalld.schemas.common import Page
from recalld.schemas.entities import (
    EntityDetail,
    EntityListing,
    EntityPage,
    EntityReading,
    MentionListing,
    Split,
    TimelineEntry,
)
from recalld.services.graph import service as graph

router = api_router("entities")


@router.get("/v1/entities")
@options(pool="bulk")
def list_entities(listing: Annotated[EntityListing, Query()], runtime: TheRuntime, caller: TheCaller) -> EntityPage:
    """An owner's people, places, organisations, projects and things, in the order of their names."""
    return graph.page(runtime, caller, listing)


@router.get("/v1/entities/{id}")
@options(pool="bulk")
def get_entity(
    id: str, reading: Annotated[EntityReading, Query()], runtime: TheRuntime, caller: TheCaller
) -> EntityDetail:
    """An entity with its relations, its neighbours and the records that mention it."""
    return graph.get(runtime, caller, id, reading)


@router.get("/v1/entities/{id}/mentions")
@options(pool="bulk")
def list_mentions(
    id: str, listing: Annotated[MentionListing, Query()], runtime: TheRuntime, caller: TheCaller
) -> Page[TimelineEntry]:
    """Every record that mentions an entity, the latest first."""
    return graph.mentions(runtime, caller, id, listing)


@router.post("/v1/entities/{id}/splits", status_code=201)
@options(pool="bulk")
def split_entity(id: str, request: Split, runtime: TheRuntime, caller: TheCaller) -> EntityDetail:
    """Undo a wrong merge: the name in these records becomes an entity of its own, which is returned."""
    return graph.split(runtime, caller, id, request)
