"""The one index of events, memories and passages. A record that is not in it is found by no search."""

from recalld.store.index.reading import containing, holding_any, nearest, vectors
from recalld.store.index.writing import add, compact, drop_owner, refresh, remove

__all__ = ["add", "compact", "containing", "drop_owner", "holding_any", "nearest", "refresh", "remove", "vectors"]
