"""The requests of mem0's hosted API, as its SDKs send them."""

from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from recalld import limits
from recalld.domain.records import to_datetime
from recalld.schemas.common import STORED_TIMES, Metadata, Name, Names, Request, Share, Text, Time
from recalld.schemas.events import ContentPart

MOST_ITEMS = 1000
# They say how mem0 should deliver or rank, and change nothing of what is stored or may be returned.
_WITHOUT_EFFECT = frozenset(
    {
        "org_id",
        "project_id",
        "output_format",
        "version",
        "api_version",
        "async_mode",
        "source",
        "rerank",
        "keyword_search",
    }
)
_OWN_EXTRACTION = "facts are found by recalld's own reader. Extract them yourself and add them with infer=false"
_UNSUPPORTED = {
    **dict.fromkeys(("custom_instructions", "agent_custom_instructions", "includes", "excludes"), _OWN_EXTRACTION),
    "structured_data_schema": _OWN_EXTRACTION,
    "custom_categories": "memories are not classified. Put a category in metadata",
    "immutable": "any memory can be changed",
    "enable_graph": "the graph is at /v1/entities, outside /mem0",
    "filter_memories": "use threshold",
}


def _from_unix(value: Any) -> Any:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if not STORED_TIMES[0] <= value <= STORED_TIMES[1]:
        raise ValueError("must be in seconds since 1970")
    return to_datetime(value)


Moment = Annotated[Time, BeforeValidator(_from_unix)]
DayOrTime = Annotated[date | datetime, Field(union_mode="left_to_right")]


class Mem0Request(Request):
    @model_validator(mode="before")
    @classmethod
    def _only_what_is_supported(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        for name, reason in _UNSUPPORTED.items():
            if fields.get(name):
                raise ValueError(f"{name} is not supported: {reason}")
        return {
            name: value for name, value in fields.items() if name not in _WITHOUT_EFFECT and name not in _UNSUPPORTED
        }


class Mem0Ids(Mem0Request):
    user_id: Name | None = None
    agent_id: Name | None = None
    app_id: Name | None = None
    run_id: Name | None = None


class Mem0Message(Request):
    model_config = ConfigDict(extra="ignore")

    role: Name
    content: str | ContentPart | list[ContentPart] | None = None
    name: Name | None = None

    @property
    def parts(self) -> list[str | None]:
        """The text of each part, or None for an image or a file."""
        if isinstance(self.content, str | None):
            return [self.content or ""]
        return [part.text for part in (self.content if isinstance(self.content, list) else [self.content])]


class Mem0Add(Mem0Ids):
    messages: list[Mem0Message] = Field(min_length=1, max_length=limits.BATCH)
    filters: Mem0Ids = Mem0Ids()
    metadata: Metadata | None = None
    infer: bool = True
    timestamp: Moment | None = None
    expiration_date: DayOrTime | None = None


class Mem0Selection(Mem0Ids):
    """Older SDKs give the ids beside `filters`."""

    filters: Metadata | None = None
    metadata: Metadata | None = None


class Mem0Reading(Mem0Selection):
    categories: Names | None = None
    fields: Names | None = None
    show_expired: bool = False
    latest_only: bool = True


class Mem0Search(Mem0Reading):
    query: Text
    top_k: int = Field(default=10, ge=1, le=MOST_ITEMS)
    threshold: Share = 0
    reference_date: Moment | None = None


class Mem0Paging(Mem0Request):
    page: int = Field(default=1, ge=1, lt=2**31)
    page_size: int | None = Field(default=None, ge=1, le=MOST_ITEMS)


class Mem0Listing(Mem0Reading, Mem0Paging):
    start_date: Time | None = None
    end_date: DayOrTime | None = None


class Mem0Deletion(Mem0Ids):
    """In a query string, where the two objects are text."""

    filters: str | None = Field(default=None, max_length=limits.METADATA_BYTES)
    metadata: str | None = Field(default=None, max_length=limits.METADATA_BYTES)


class Mem0Update(Mem0Request):
    text: Text | None = None
    metadata: Metadata | None = None
    timestamp: Moment | None = None
    expiration_date: DayOrTime | None = None
    """Null clears it."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.text or self.timestamp or self.metadata is not None or "expiration_date" in self.model_fields_set):
            raise ValueError("give text, metadata, timestamp or expiration_date")
        return self


class Mem0Named(Mem0Request):
    memory_id: Name


class Mem0NamedUpdate(Mem0Update, Mem0Named):
    pass


class Mem0BatchUpdate(Mem0Request):
    memories: list[Mem0NamedUpdate] = Field(min_length=1, max_length=MOST_ITEMS)


class Mem0BatchDeletion(Mem0Request):
    memories: list[Mem0Named] = Field(min_length=1, max_length=MOST_ITEMS)


class Mem0Feedback(Mem0Named):
    feedback: Literal["POSITIVE", "NEGATIVE", "VERY_NEGATIVE"] | None = None
    feedback_reason: str | None = Field(default=None, max_length=limits.TEXT_CHARACTERS)
