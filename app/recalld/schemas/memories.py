"""Memories and their history."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from recalld import limits
from recalld.domain.records import Status
from recalld.schemas.common import (
    Metadata,
    Name,
    Names,
    Owned,
    Paged,
    Reply,
    Request,
    Share,
    Text,
    Time,
    Words,
    examples,
)
from recalld.schemas.erasure import MemoryErasing
from recalld.schemas.filters import RecordFilter


class NewMemory(Owned):
    model_config = examples({"user_id": "u1", "text": "I live in Oslo."})

    text: Text
    scope: Name | None = None
    """A name of yours, such as a repository or an agent. Only requests that name it in `scopes` see the memory."""
    namespace: Name = "profile"
    """`profile`, `project`, `session`, `policy`, `kb` or a name of your own."""
    type: Name | None = None
    key: Name | None = None
    """A slot: a later memory with the same owner, namespace and key replaces this one."""
    keywords: Names = []
    """Indexed with the text."""
    links: Names = []
    """Ids of the same owner's memories that this one is connected to."""
    metadata: Metadata = {}
    confidence: Share = 1.0
    pinned: bool = False
    """A pinned memory does not decay and is part of every context."""
    session_id: Name | None = None
    author: Name | None = None
    """The user behind a write in a space. That user's export and erasure cover it."""
    occurred_at: Time | None = None
    """Since when it holds. Defaults to now."""
    expires_at: Time | None = None
    """When it leaves the results. It is erased after a grace period."""
    lapses_at: Time | None = None
    """When it stops holding, and leaves the results. It is kept."""


class NewMemories(Request):
    model_config = examples({"memories": [{"space_id": "team", "text": "The retro is on Fridays."}]})

    memories: list[NewMemory] = Field(min_length=1, max_length=limits.BATCH)


class MemoryEdit(Request):
    """Only the fields that it names change. Null clears `scope`, `type`, `key`, `session_id` and the two ends."""

    model_config = examples({"pinned": True})

    text: Text | None = None
    scope: Name | None = None
    namespace: Name | None = None
    type: Name | None = None
    key: Name | None = None
    keywords: Names | None = None
    links: Names | None = None
    metadata: Metadata | None = None
    confidence: Share | None = None
    pinned: bool | None = None
    session_id: Name | None = None
    occurred_at: Time | None = None
    expires_at: Time | None = None
    lapses_at: Time | None = None

    @model_validator(mode="after")
    def _keeps_what_a_memory_needs(self) -> Self:
        for name in sorted(self.model_fields_set - {"scope", "type", "key", "session_id", "expires_at", "lapses_at"}):
            if getattr(self, name) is None:
                raise ValueError(f"{name} cannot be null; leave it out to keep it")
        return self


class Settlement(Request):
    model_config = examples({"keep_both": False})

    keep_both: bool = False
    """False: this memory is right and supersedes those that it is disputed with. True: all of them hold."""
    rival_ids: list[Name] | None = Field(default=None, min_length=1, max_length=limits.BATCH)
    """Settle only its disputes with these, such as the ones that a person was shown. By default, all."""


class MemoryFilter(RecordFilter, Owned):
    namespace: Name | None = None
    type: Name | None = None
    status: Status | Literal["all"] | None = None
    """By default, all but superseded and expired."""
    session_id: Name | None = None
    key: Name | None = None
    pinned: bool | None = None
    disputed: bool = False
    """Only memories in an open dispute."""


class MemoryListing(Paged, MemoryFilter):
    search: Words | None = None
    """Only those in which each of these words starts a word, whatever its case and accents."""


class FilteredErasing(MemoryErasing, MemoryFilter):
    status: Status | Literal["all"] | None = None
    """By default, all: a memory that was replaced would otherwise hold again."""
    dry_run: bool = False
    """Say which memories match, and erase nothing."""

    @model_validator(mode="after")
    def _has_a_filter(self) -> Self:
        names = MemoryFilter.model_fields.keys() - Owned.model_fields.keys()
        if self.pinned is None and not any(getattr(self, name) for name in names):
            raise ValueError("give a filter, or status=all to erase every memory of this owner")
        if self.metadata == {}:
            raise ValueError("metadata is empty, and so would match every memory; leave it out")
        return self


class Memory(Reply):
    id: str
    kind: Literal["memory"] = "memory"
    user_id: str | None
    space_id: str | None
    text: str
    scope: str | None = None
    namespace: str
    type: str | None
    key: str | None
    keywords: list[str]
    links: list[str]
    """Every memory that it is connected to, whichever of the two named the other."""
    metadata: dict[str, Any]
    confidence: float
    pinned: bool
    session_id: str | None
    author: str | None
    name: str | None
    """The speaker that it was captured from, where the chat names its speakers."""
    status: Status
    weight: float
    strength: float
    occurred_at: datetime
    created_at: datetime
    last_accessed_at: datetime
    expires_at: datetime | None
    valid_until: datetime | None
    superseded_by: str | None
    disputed_with: list[str]
    source_ids: list[str]
    redacted: list[str] = []
    """In the reply to a write: the kinds of secret that were taken out."""
    retired_ids: list[str] = []
    """In the reply to a write: the other memories that it has superseded."""
    restored_ids: list[str] = []
    """In the reply to a write: the other memories that it has made hold again."""


class Memories(Reply):
    memories: list[Memory]


class HistoryEntry(Reply):
    memory_id: str
    at: datetime
    action: str
    """`created`, `repeated`, `edited`, `superseded`, `restored`, `disputed`, `settled`, `feedback` and the like."""
    reason: str
    text: str
    """The memory's text after this change."""
    wording: str | None = None
    """For a repeat in other words: those words."""
    other_id: str | None = None
    """The record that caused the change."""
    author: str | None = None
    previous: dict[str, Any] = {}
    """The values that the changed fields had before."""
    correction: bool = False
    """A person's correction made this change."""


class Period(Reply):
    memory_id: str
    text: str
    valid_from: datetime
    valid_until: datetime | None


class History(Reply):
    """Covers the memory and those that it replaced or was replaced by, oldest first."""

    items: list[HistoryEntry]
    periods: list[Period]
    half_life_days: float | None
    """How fast the memory's strength halves while it is not accessed. Null if it does not fade."""
