"""The API's routes as methods. Each takes its route's fields as keywords."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, cast

from pydantic import BaseModel

from recalld.client.connections import AsyncConnection, Connection
from recalld.client.routes import Route, by_id, listing
from recalld.schemas import documents, erasure, events, keys, memories, owners, queries
from recalld.schemas.common import Page, Paged, Reply
from recalld.schemas.consolidations import Consolidation, NewConsolidation
from recalld.schemas.context import Context, ContextRequest
from recalld.schemas.erasure import Erased
from recalld.schemas.feedback import Feedback, Rated
from recalld.schemas.memories import Memory
from recalld.schemas.profile import Profile, ProfileRequest
from recalld.schemas.stats import Stats, StatsRequest
from recalld.schemas.summaries import Summary, SummaryRequest


def _nothing() -> None: ...


def _chat(
    *,
    messages: Sequence[Mapping[str, Any] | BaseModel],
    user_id: str | None = None,
    space_id: str | None = None,
    session_id: str | None = None,
    scope: str | None = None,
    namespace: str | None = None,
    lapses_at: datetime | str | None = None,
    capture: bool = True,
    author: str | None = None,
) -> None:
    """The fields of `NewEvents`, with messages as chat libraries hold them."""


class _Operations:
    store = Route("POST", "/v1/memories", memories.NewMemory, Memory, repeatable=True)
    query = Route("POST", "/v1/queries", queries.Query, queries.Answer, repeatable=True)
    context = Route("POST", "/v1/context", ContextRequest, Context, repeatable=True)
    feedback = Route("POST", "/v1/feedback", Feedback, cast("type[Rated]", Rated), repeatable=True)

    store_memories = Route("POST", "/v1/memories/batch", memories.NewMemories, memories.Memories, repeatable=True)
    list_memories = listing("/v1/memories", memories.MemoryListing, Page[Memory])
    get_memory = Route("GET", "/v1/memories/{}", by_id(_nothing), Memory)
    edit_memory = Route("PATCH", "/v1/memories/{}", by_id(memories.MemoryEdit), Memory, repeatable=True)
    erase_memory = Route("DELETE", "/v1/memories/{}", by_id(erasure.MemoryErasing), Erased)
    erase_memories = Route("DELETE", "/v1/memories", memories.FilteredErasing, Erased)
    get_history = Route("GET", "/v1/memories/{}/history", by_id(_nothing), memories.History)
    settle_dispute = Route("POST", "/v1/memories/{}/settle", by_id(memories.Settlement), Memory, repeatable=True)
    forget_memory = Route("POST", "/v1/memories/{}/forget", by_id(_nothing), Memory, repeatable=True)
    undo_supersession = Route("POST", "/v1/memories/{}/undo", by_id(_nothing), Memory, repeatable=True)

    store_events = Route("POST", "/v1/events", _chat, events.Events, repeatable=True)
    list_events = listing("/v1/events", events.EventListing, Page[events.Event])
    list_sessions = listing("/v1/sessions", events.SessionListing, Page[events.Session])
    get_event = Route("GET", "/v1/events/{}", by_id(_nothing), events.Event)
    erase_event = Route("DELETE", "/v1/events/{}", by_id(erasure.Erasing), Erased)
    erase_chat = Route("DELETE", "/v1/events", events.ChatErasing, Erased)

    store_document = Route("POST", "/v1/documents", documents.NewDocument, documents.Document, repeatable=True)
    list_documents = listing("/v1/documents", documents.DocumentListing, Page[documents.Document])
    get_document = Route("GET", "/v1/documents/{}", by_id(_nothing), documents.Document)
    erase_document = Route("DELETE", "/v1/documents/{}", by_id(erasure.Erasing), Erased)

    consolidate = Route("POST", "/v1/consolidations", NewConsolidation, Consolidation)
    get_summary = Route("GET", "/v1/summaries", SummaryRequest, Summary)
    get_profile = Route("GET", "/v1/profile", ProfileRequest, Profile)
    get_stats = Route("GET", "/v1/stats", StatsRequest, Stats)

    list_owners = listing("/v1/owners", owners.OwnerListing, Page[owners.ListedOwner])
    list_tenants = listing("/v1/tenants", Paged, Page[owners.Tenant])
    list_scopes = listing("/v1/scopes", owners.ScopeListing, Page[owners.ScopeSize])
    configure_owner = Route("PATCH", "/v1/owners", owners.OwnerEdit, owners.OwnerSettings, repeatable=True)
    erase_owner = Route("DELETE", "/v1/owners", erasure.OwnerErasing, Erased)

    issue_key = Route("POST", "/v1/keys", keys.NewKey, keys.IssuedKey, repeatable=True)
    list_keys = listing("/v1/keys", Paged, Page[keys.Key])
    get_current_key = Route("GET", "/v1/keys/current", _nothing, keys.Grant)
    revoke_key = Route("DELETE", "/v1/keys/{}", by_id(_nothing), Reply)


class Client(_Operations, Connection):
    """Talks to a recalld service. Threads may share one."""


class AsyncClient(_Operations, AsyncConnection):
    """The same methods as `Client`, to be awaited."""
