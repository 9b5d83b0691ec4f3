"""Asking for an erasure, and what it took."""

from recalld.schemas.common import Owned, Reply, Request


class Erasing(Request):
    scrub: bool = False
    """Reply only once the bytes have left the files."""


class MemoryErasing(Erasing):
    keep_sources: bool = False
    """Leave the spans that stated the memory in events."""


class OwnerErasing(Owned, Erasing):
    pass


class Erased(Reply):
    events: int = 0
    memories: int = 0
    passages: int = 0
    blanked_ids: list[str] = []
    """Events in which the spans that stated an erased memory were blanked."""
    restored_ids: list[str] = []
    """Memories that hold again, because what had replaced them went."""
    scrubbed: bool = False
    """The bytes have left the files. Never true on PostgreSQL, which cannot promise it."""
