"""Field types and base shapes."""

import json
import math
import re
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from recalld import limits
from recalld.domain.records import OwnerName

STORED_TIMES = (-62_104_147_200, 253_370_851_200)
"""The years 2 to 9998 in any offset, which in UTC reach a day further on either side."""
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def check_storable(value: Any, depth: int = 0) -> Any:
    """Refuse what JSON parsers let through but a database or a reply cannot hold."""
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise ValueError("holds a NUL character or a lone surrogate; remove it")
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("holds a number that is not finite")
    elif isinstance(value, dict | list):
        if depth >= limits.DEPTH:
            raise ValueError(f"is nested more than {limits.DEPTH} levels deep")
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            check_storable(item, depth + 1)
    return value


def _parse_time(value: Any, spare: bool = False) -> datetime:
    try:
        time = value if isinstance(value, datetime) else datetime.fromisoformat(value.strip().upper())
    except (AttributeError, ValueError):
        raise ValueError("must be an RFC 3339 time, such as 2025-03-09T23:30:00-08:00 or 2025-03-09") from None
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    if not (1 < time.year < 9999 or (spare and STORED_TIMES[0] <= time.timestamp() <= STORED_TIMES[1])):
        raise ValueError("must lie between the years 2 and 9998")
    return time


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


def _small_enough(metadata: dict[str, Any]) -> dict[str, Any]:
    if len(json.dumps(metadata, ensure_ascii=False, default=str).encode()) > limits.METADATA_BYTES:
        raise ValueError(f"must be at most {limits.METADATA_BYTES} bytes as JSON")
    return metadata


Time = Annotated[datetime, BeforeValidator(_parse_time)]
StoredTime = Annotated[datetime, BeforeValidator(lambda value: _parse_time(value, spare=True))]
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARACTERS)]
Names = Annotated[list[Name], Field(max_length=limits.LIST_ITEMS)]
Text = Annotated[str, Field(min_length=1, max_length=limits.TEXT_CHARACTERS), AfterValidator(_not_blank)]
Words = Annotated[str, Field(min_length=1, max_length=limits.SEARCH_CHARACTERS), AfterValidator(_not_blank)]
Share = Annotated[float, Field(ge=0, le=1)]
Metadata = Annotated[dict[str, Any], AfterValidator(_small_enough)]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)
    spare_depth: ClassVar[int] = 0
    """How many levels its fields may nest beyond the limit."""

    @field_validator("*", mode="before")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        # Lists of objects are lists of requests, which check themselves and so name the very field.
        holds_objects = isinstance(value, list) and all(isinstance(item, dict) for item in value)
        return value if holds_objects else check_storable(value, -cls.spare_depth)


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class Owned(Request):
    """Names exactly one owner."""

    user_id: Name | None = None
    space_id: Name | None = None

    @model_validator(mode="after")
    def _one_owner(self) -> Self:
        if (self.user_id is None) == (self.space_id is None):
            raise ValueError("name exactly one of user_id and space_id")
        return self

    @property
    def owner(self) -> OwnerName:
        return OwnerName("space", self.space_id) if self.space_id else OwnerName("user", self.user_id or "")


class Paged(Request):
    limit: int = Field(default=50, ge=1, le=limits.PAGE)
    cursor: str | None = Field(default=None, max_length=8192)
    """The `next_cursor` of the page before."""


Item = TypeVar("Item")


class Page(Reply, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = None


class FieldFault(Reply):
    field: str
    message: str


class Problem(Reply):
    """An error, as RFC 9457 shapes it."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    """The cause and the fix."""
    errors: list[FieldFault] = []


def examples(*bodies: dict[str, Any]) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": list(bodies)})
