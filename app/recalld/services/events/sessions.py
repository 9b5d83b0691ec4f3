"""Listing an owner's chats."""

from recalld.domain.records import to_datetime
from recalld.schemas.common import Page
from recalld.schemas.events import Session, SessionListing
from recalld.services.core.access import Caller, find_owner
from recalld.services.core.cursors import cut_page, read_cursor
from recalld.services.core.runtime import Runtime
from recalld.store import sessions
from recalld.store.sessions import Chat


def page(runtime: Runtime, caller: Caller, listing: SessionListing) -> Page[Session]:
    """List one page of an owner's chats, the latest first."""
    after = read_cursor(listing.cursor, float, str, str)
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, listing.owner)):
            return Page[Session](items=[])
        found = sessions.page(conn, owner.number, limit=listing.limit + 1, after=after, scopes=listing.only_scopes)
    chats, cursor = cut_page(
        found, listing.limit, lambda chat: (float(chat.ended_at), chat.session_id, chat.scope or "")
    )
    return Page[Session](items=list(map(_show, chats)), next_cursor=cursor)


def _show(chat: Chat) -> Session:
    times = {"started_at": to_datetime(chat.started_at), "ended_at": to_datetime(chat.ended_at)}
    return Session.model_validate(chat._asdict() | times)
