from recalld.schemas.common import Owned, Reply, examples


class NewConsolidation(Owned):
    model_config = examples({"user_id": "ana"})


class Consolidation(Reply):
    """What changed during this call. The background job may have done some of the work before it."""

    captured: int = 0
    """New memories from pending events."""
    promoted: int = 0
    """Candidates that became active."""
    merged: int = 0
    """Repeats that were merged into another memory."""
    settled: int = 0
    """Disputes that the LLM settled."""
    grouped: int = 0
    """Memories that were given a topic."""
    dormant: int = 0
    """Memories that went dormant."""
    topics: int = 0
    """How many topics the owner has now."""
