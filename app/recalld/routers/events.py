from typing import Annotated

from fastapi import Query

from recalld.routers.guard import TheCaller, TheRuntime, api_router
from recalld.schemas.common import Page
from recalld.schemas.erasure import Erased, Erasing
from recalld.schemas.events import ChatErasing, Event, EventListing, Events, NewEvents, Session, SessionListing
from recalld.services.erasure import service as erasure
from recalld.services.events import service as events
from recalld.services.events import sessions

router = api_router("events")


@router.post("/v1/events", status_code=201)
def store_events(body: NewEvents, runtime: TheRuntime, caller: TheCaller) -> Events:
    """Store messages as they were said. The next query finds them; facts are captured in the background."""
    return events.store(runtime, caller, body)


@router.get("/v1/events")
def list_events(listing: Annotated[EventListing, Query()], runtime: TheRuntime, caller: TheCaller) -> Page[Event]:
    """An owner's events, or one chat's, in the order of their time."""
    return events.page(runtime, caller, listing)


@router.get("/v1/sessions")
def list_sessions(listing: Annotated[SessionListing, Query()], runtime: TheRuntime, caller: TheCaller) -> Page[Session]:
    """An owner's chats with their times and sizes, the latest first."""
    return sessions.page(runtime, caller, listing)


@router.delete("/v1/events")
def erase_chat(request: Annotated[ChatErasing, Query()], runtime: TheRuntime, caller: TheCaller) -> Erased:
    """Erase a whole chat, and the memories that came from it alone."""
    return erasure.erase_chat(runtime, caller, request)


@router.get("/v1/events/{id}")
def get_event(id: str, runtime: TheRuntime, caller: TheCaller) -> Event:
    """One event, such as a memory's source."""
    return events.get(runtime, caller, id)


@router.delete("/v1/events/{id}")
def erase_event(id: str, request: Annotated[Erasing, Query()], runtime: TheRuntime, caller: TheCaller) -> Erased:
    """Erase one event, and the memories that came from it alone."""
    return erasure.erase_event(runtime, caller, id, request)
