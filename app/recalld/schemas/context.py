"""A block of memory for a system prompt."""

from typing import Literal

from pydantic import Field

from recalld import limits
from recalld.schemas.common import Reply, examples
from recalld.schemas.queries import Ambiguity, Result, Search, Verdict

Reason = Literal["pinned", "relevant", "later", "neighbour", "profile", "last_chat", "upcoming"]


class ContextRequest(Search):
    model_config = examples({"user_id": "u1", "text": "Plan my dinner.", "max_tokens": 300})

    text: str = Field(default="", max_length=limits.TEXT_CHARACTERS)
    """The user's message. Empty, as at a chat's start, gives the pinned memories and the strongest of the profile."""
    max_tokens: int = Field(default=500, ge=1, le=1_000_000)
    limit: int | None = Field(default=None, ge=1, le=limits.RESULTS)
    """The most records to choose, apart from pins and the lines that must go with one. Unset, `max_tokens` decides."""
    split: bool = False
    """Give the pinned memories apart, as `stable_text`. The two blocks share `max_tokens`."""


class Item(Result):
    """One line of the block. `text` is what the line quotes, which may be a part of the record."""

    pinned: bool
    reason: Reason
    """Why it has a line. `later`: it may have changed another line. `neighbour`: it asks or answers another line."""


class Context(Reply):
    query_id: str
    """Send it with feedback, within 30 days."""
    text: str
    """Empty when nothing is relevant and nothing is pinned."""
    stable_text: str = ""
    """With `split`: the block of pinned memories, which is the same whatever the message."""
    tokens: int
    """An estimate that errs high."""
    items: list[Item]
    """In the order of the lines."""
    omitted_pins: int = 0
    """How many pinned memories are missing, or cut short, for lack of room. Raise `max_tokens` to get them."""
    verdict: Verdict
    ambiguity: Ambiguity | None = None
