"""A memory as one line of a summary or the profile."""

from recalld.domain.records import Record, to_datetime
from recalld.store.current import Brief
from recalld.text.terms import terms

# A sender's clock, or a time without its zone, can be this far ahead of ours.
_CLOCK_ERROR = 14 * 3600


def as_line(memory: Record | Brief, now: float) -> str:
    """Format a memory as one line.

    It includes the key, without which "42" says nothing, and the day from which it holds, if that is still to come.
    """
    key = (memory.key or "").replace("_", " ")
    is_said = bool(key and (words := set(terms(key))) and words <= set(terms(memory.text)))
    start = f"From {to_datetime(memory.occurred_at):%Y-%m-%d}" if lies_ahead(memory, now) else ""
    parts = [start, "" if is_said else key, memory.text]
    return " ".join(": ".join(filter(None, parts)).split())


def lies_ahead(memory: Record | Brief, now: float) -> bool:
    """Whether the memory starts in the future, by more than a clock's error."""
    return memory.occurred_at > now + _CLOCK_ERROR
