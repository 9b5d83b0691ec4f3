from typing import Self

from pydantic import model_validator

from recalld.domain.records import OwnerName
from recalld.schemas.common import Name, Reply, Request


class StatsRequest(Request):
    """Without an owner: all that the key reaches."""

    user_id: Name | None = None
    space_id: Name | None = None

    @model_validator(mode="after")
    def _at_most_one_owner(self) -> Self:
        if self.user_id and self.space_id:
            raise ValueError("name at most one of user_id and space_id")
        return self

    @property
    def owner(self) -> OwnerName | None:
        if self.space_id:
            return OwnerName("space", self.space_id)
        return OwnerName("user", self.user_id) if self.user_id else None


class Amount(Reply):
    count: int = 0
    tokens: int = 0
    """Estimated as a quarter of the characters."""


class Rates(Reply):
    """Each is null while it has nothing to be a share of."""

    expiry: float | None
    """The share of memories that have expired."""
    promotion: float | None
    """The share of captured, unpinned memories that are no longer candidates."""
    feedback: float | None
    """Feedback for each query."""
    positive_feedback: float | None
    """The share of feedback with a signal over 0.5."""


class Jobs(Reply):
    pending: int
    failed: int
    """Given up after repeated errors, which the log shows."""
    messages: int = 0
    """Messages that queries find already, but whose facts are still to be captured."""


class LLMUse(Reply):
    configured: bool
    requests: int
    failures: int
    """Times that the built-in way stood in."""
    failures_by_kind: dict[str, int]


class Unreadable(Reply):
    texts: int = 0
    """Messages, memories and passages that arrived in a language which the model cannot read."""
    advice: str | None = None
    """What to do about them. Null if there are none."""


class Stats(Reply):
    kinds: dict[str, Amount]
    namespaces: dict[str, Amount]
    """Of memories and passages."""
    statuses: dict[str, Amount]
    """Of memories."""
    queries: int
    feedback: int
    rates: Rates
    jobs: Jobs
    llm: LLMUse
    unreadable: Unreadable = Unreadable()
