"""Asking for an erasure, and what it took."""

from recalld.domain.records import Kind
from recalld.schemas.common import Name, Owned, Reply, Request


class Erasing(Request):
    scrub: bool = False
    """Reply only once the bytes have left the files."""


class MemoryErasing(Erasing):
    keep_sources: bool = False
    """Leave the sentences that state or repeat the memory in events."""


class OwnerErasing(Owned, Erasing):
    scope: Name | None = None
    """Erase only the owner's events, memories and documents of this scope."""


class Match(Reply):
    """A record that still names what an erased memory said. It may be about something else."""

    id: str
    kind: Kind
    scope: str | None = None
    text: str
    """The part of it around the match."""
    document_id: str | None = None
    """For a passage, which goes only with its document."""


class Erased(Reply):
    events: int = 0
    memories: int = 0
    passages: int = 0
    blanked_ids: list[str] = []
    """Events in which the sentences that stated or repeated an erased memory were blanked."""
    restored_ids: list[str] = []
    """Memories that hold again, because what had replaced them went."""
    retired_ids: list[str] = []
    """Memories that no longer hold, because what had kept them from being superseded went."""
    still_matching: list[Match] = []
    """After erasing a memory, or an event with facts: the latest 100 records that still name such a fact's value."""
    memory_ids: list[str] = []
    """After erasing by a filter: the memories that it took or, in a dry run, would take."""
    dry_run: bool = False
    scrub_error: str | None = None
    """Why the scrub that was asked for could not be done now. The erasure stands, and the scrub is tried again."""
    scrubbed: bool = False
    """The bytes have left the files. Never true on PostgreSQL, which cannot promise it."""
