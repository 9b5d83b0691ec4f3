"""The lines of an export. Each names its owner, and refers to that owner's records by id.

Fields are named as the columns that they fill. Sizes are bounded by the line's, as repeats and redaction can make a
stored field longer than a request's may be.
"""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Field, ValidationError, model_validator

from recalld import limits
from recalld.domain.records import INITIAL_WEIGHT, Format, Kind
from recalld.domain.timeline import Judge
from recalld.schemas.common import STORED_TIMES, Name, Owned, Request, Share, StoredTime, Text
from recalld.schemas.events import Role

VERSION = 2
ANY_KIND: tuple[Kind, ...] = get_args(Kind)
Count = Annotated[int, Field(ge=0, lt=2**31)]
StoredText = Annotated[str, Field(max_length=5 * limits.TEXT_CHARACTERS)]


class Start(Request):
    version: int
    tenant: Name | None = None
    """Since version 2."""
    exported_at: StoredTime | None = None
    records: Count | None = None
    """About how many follow, for a progress bar."""


class End(Request):
    """Shows that the export was not cut short."""


class OwnerLine(Owned):
    narrative: bool = False
    retention_days: float | None = Field(default=None, gt=0)


class VersionLine(Request):
    format: Format
    sha256: Name | None = None
    passages: Count
    created_at: StoredTime
    author: Name | None = None
    warnings: list[str] = []
    metadata: dict[str, Any] = {}


class DocumentLine(Owned):
    id: Name
    name: StoredText = Field(min_length=1)
    scope: Name | None = None
    created_at: StoredTime
    versions: list[VersionLine] = Field(min_length=1)


class RecordLine(Owned):
    id: Name
    text: StoredText
    metadata: dict[str, Any] = {}
    weight: Share = INITIAL_WEIGHT
    occurred_at: StoredTime | None = None
    created_at: StoredTime | None = None
    last_accessed_at: StoredTime | None = None
    superseded_at: StoredTime | None = None
    superseded_by: Name | None = None


class SpokenLine(RecordLine):
    scope: Name | None = None
    session_id: Name | None = None
    author: Name | None = None
    name: Name | None = None
    captured: bool = False


class EventLine(SpokenLine):
    role: Role
    namespace: Name | None = None
    lapses_at: StoredTime | None = None
    external_id: Name | None = None
    capture: bool = False
    """Its facts are still to be captured."""


class MemoryLine(SpokenLine):
    text: StoredText = Field(pattern=r"\S")
    namespace: Name = "profile"
    type: Name | None = None
    key: Name | None = None
    keywords: list[str] = []
    confidence: Share = 1.0
    pinned: bool = False
    candidate: bool = False
    dormant: bool = False
    lapses_at: StoredTime | None = None
    expires_at: StoredTime | None = None
    gaps: list[tuple[StoredTime, StoredTime]] = []


class PassageLine(RecordLine):
    document: Name
    heading: StoredText | None = None
    page: Count | None = None
    offset: Count | None = None
    location: Name | None = None


class Words(Request):
    """What one statement of a memory gave."""

    text: StoredText = Field(pattern=r"\S")
    keywords: list[str] = []
    metadata: dict[str, Any] = {}
    key: Name | None = None
    type: Name | None = None


class Values(Request):
    """What an edit set."""

    text: StoredText = Field(default="", pattern=r"\S")
    keywords: list[str] = []
    metadata: dict[str, Any] = {}
    key: Name | None = None
    type: Name | None = None
    scope: Name | None = None
    namespace: Name = "profile"
    session_id: Name | None = None
    confidence: Share = 1.0
    pinned: bool = False
    expires_at: StoredTime | None = None


class RowLine(Owned):
    """Something that was said, decided or learned about records."""

    spare_depth: ClassVar = 1  # For metadata within `previous`, `values` or `words`.
    references: ClassVar[dict[str, tuple[Kind, ...]]]
    """The fields that hold ids, and the kinds of record that each may name. The first is the row's subject."""
    detached: bool = False
    """It concerns a record that is not in the export. An import passes over it unless the owner has that record."""


class AssertionLine(RowLine):
    references: ClassVar = {"memory": ("memory",), "event": ("event",)}

    memory: Name
    at: StoredTime
    recorded_at: StoredTime
    event: Name | None = None
    session_id: Name | None = None
    author: Name | None = None
    words: Words | None = None
    retracted_at: StoredTime | None = None


class QuoteLine(RowLine):
    references: ClassVar = {"memory": ("memory",), "event": ("event",), "quoted": ("event", "memory")}
    memory: Name
    event: Name
    quoted: Name


class RulingLine(RowLine):
    references: ClassVar = {"record": ANY_KIND, "other": ANY_KIND, "event": ("event",)}

    record: Name
    other: Name
    relation: Literal["replace", "dispute", "follow", "add", "overrule", "forget"]
    reason: str
    judge: Judge
    at: StoredTime
    event: Name | None = None


class SpanLine(RowLine):
    references: ClassVar = {"memory": ("memory",), "event": ("event",)}

    memory: Name
    event: Name
    start: Count
    end: Count


class LinkLine(RowLine):
    references: ClassVar = {"record": ("memory",), "other": ("memory",)}

    record: Name
    other: Name


class ChangeLine(RowLine):
    references: ClassVar = {"record": ANY_KIND, "other": ANY_KIND}

    record: Name
    at: StoredTime
    action: Name
    reason: str
    other: Name | None = None
    author: Name | None = None
    previous: dict[str, Any] = {}
    values: Values = Values()
    """For an edit with an author, so that it can be made again after that author's erasure."""

    @model_validator(mode="after")
    def _history_can_show_it(self) -> Self:
        earliest, latest = STORED_TIMES
        times = [value for name, value in self.previous.items() if name.endswith("_at") and value is not None]
        if not all(isinstance(time, int | float) and earliest <= time <= latest for time in times):
            raise ValueError("times in previous must be seconds since 1970")
        # An erasure can make these the memory's values again.
        try:
            Values.model_validate(
                {
                    name: self.previous[name]
                    for name in self.previous.keys() & Values.model_fields.keys() - {"expires_at"}
                }
            )
        except ValidationError as error:
            raise ValueError(f"previous.{error.errors()[0]['loc'][0]} is no value for that field") from None
        return self


class SplitLine(RowLine):
    references: ClassVar = {"record": ANY_KIND}

    record: Name
    key: Text
    part: Name


class VoterLine(RowLine):
    references: ClassVar = {"record": ANY_KIND}

    record: Name
    voter: str = Field(default="", max_length=2 * limits.NAME_CHARACTERS)
    shared: bool = True
    signal: Share
    at: StoredTime


class VoteLine(VoterLine):
    moved: float = Field(ge=-1, le=1)


class LessonLine(VoterLine):
    question: Text
    author: Name | None = None
    asker: Name | None = None
    as_of: StoredTime | None = None


RECORD_LINES: dict[Kind, type[RecordLine]] = {"event": EventLine, "memory": MemoryLine, "passage": PassageLine}
ROW_LINES: dict[str, type[RowLine]] = {
    "assertion": AssertionLine,
    "ruling": RulingLine,
    "span": SpanLine,
    "quote": QuoteLine,
    "link": LinkLine,
    "change": ChangeLine,
    "split": SplitLine,
    "vote": VoteLine,
    "lesson": LessonLine,
}
LINES: dict[str, type[Request]] = {
    "export": Start,
    "owner": OwnerLine,
    "document": DocumentLine,
    **{str(kind): shape for kind, shape in RECORD_LINES.items()},
    **ROW_LINES,
    "end": End,
}


def own_fields(shape: type[Request]) -> list[str]:
    """The fields of a line that stand for columns."""
    return [name for name in shape.model_fields if name not in {"user_id", "space_id", "detached", "capture", "values"}]


def is_time(field: str) -> bool:
    return field in ("at", "as_of") or field.endswith("_at")
