"""Queries and their results."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from recalld import limits
from recalld.domain.records import Kind, OwnerName, Span, Status
from recalld.schemas.common import Name, Names, Reply, Request, Share, Text, Time, examples
from recalld.schemas.filters import MetadataFilter

Verdict = Literal["clear", "ambiguous", "none"]
Method = Literal["ranker", "exact", "hybrid", "keyword", "vector"]


class Search(Request):
    """What a query and a context request share."""

    user_id: Name | None = None
    space_ids: Names = []
    scopes: Names = []
    """The scopes to see, besides the records that have none."""
    kinds: Annotated[list[Kind], Field(min_length=1, max_length=3)] | None = None
    namespaces: Annotated[Names, Field(min_length=1)] | None = None
    session_id: Name | None = None
    metadata: MetadataFilter | None = None
    """Only records whose metadata has these values, or meets operators such as `{"year": {"$gte": 2024}}`."""
    since: Time | None = None
    until: Time | None = None
    exclude_ids: list[Name] = Field(default=[], max_length=limits.BATCH)
    exclude_session_id: Name | None = None
    as_of: Time | None = None
    """Ask what held at this time."""
    now: Time | None = None
    """The time that "last week" is counted from."""
    include_ended: bool = False
    """Also find superseded and expired records. They come back `outdated`."""
    min_relevance: Share = 0
    method: Method = "ranker"
    """`exact` is the ranker without its shortlist. The others are plain searches to compare it with."""
    rerank: bool = False
    """Let a cross-encoder judge the best results. It needs the `sentence-transformers` extra."""
    graph: bool = True
    """Take a second hop when a memory names whom the text describes, as for "where does my sister work?"."""
    touch: bool = True
    """Count a first place under a `clear` verdict as an access."""
    explain: bool = False
    """Show what each signal gave."""

    @model_validator(mode="after")
    def _names_an_owner(self) -> Self:
        if self.user_id is None and not self.space_ids:
            raise ValueError("name user_id, space_ids or both")
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is later than until; swap them")
        return self

    @property
    def owners(self) -> list[OwnerName]:
        spaces = [OwnerName("space", name) for name in dict.fromkeys(self.space_ids)]
        return [OwnerName("user", self.user_id), *spaces] if self.user_id else spaces


class Query(Search):
    model_config = examples({"user_id": "u1", "text": "Where do I live?"})

    text: Text
    limit: int = Field(default=10, ge=1, le=limits.RESULTS)


class Citation(Reply):
    """Where a passage stands."""

    id: str
    name: str
    heading: str | None
    page: int | None
    offset: int | None
    location: str | None = None
    """In a spreadsheet or a presentation: "row 12", "rows 2-9" or "slide 3". `heading` starts with the sheet's name."""


class Source(Reply):
    """An event that a memory was captured from."""

    id: str
    session_id: str | None
    external_id: str | None


class Result(Reply):
    id: str
    kind: Kind
    text: str
    relevance: float
    """How well the record answers the text, from 0 to 1."""
    score: float
    """Relevance plus what was learned. It orders the results."""
    outdated: bool = False
    """It states a fact that has been replaced, corrected or forgotten."""
    span: Span
    """The part of the text that matched, in characters."""
    occurred_at: datetime
    metadata: dict[str, Any]
    user_id: str | None
    space_id: str | None
    scope: str | None = None
    namespace: str | None
    status: Status | None
    """Of a memory."""
    role: str | None
    name: str | None
    session_id: str | None
    external_id: str | None
    document: Citation | None = None
    source_ids: list[str] = []
    """The events that a memory was captured from, oldest first. They take no place of their own."""
    sources: list[Source] = []
    disputed_with: list[str] = []
    explain: dict[str, float] | None = None
    """What each signal gave."""


class Ambiguity(Reply):
    ids: list[str]
    """The memories that compete to be the one answer. In a language that the model cannot read, maybe just one."""
    span_days: int
    shared: list[str]
    """The words that all of them have."""
    message: str


class Answer(Reply):
    id: str
    """Send it as `query_id` with feedback, within 30 days."""
    verdict: Verdict
    results: list[Result]
    ambiguity: Ambiguity | None = None
    """Null unless the verdict is `ambiguous`."""
