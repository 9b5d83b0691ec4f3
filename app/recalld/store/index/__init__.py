"""The one index of events, memories and passages. A record that is not in it is found by no search."""

from recalld.store.index.reading import containing, holding_any, nearest, vectors

__all__ = ["containing", "holding_any", "nearest", "vectors"]
