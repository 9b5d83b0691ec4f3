"""The lines of an export. Each names its owner, and refers to that owner's records by id.

Fields are named as the columns that they fill. Sizes are bounded by the line's, as repeats and redaction can make a
stored field longer than a request's may be.
"""

from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Field, model_validator

from recalld import limits
from recalld.records import INITIAL_WEIGHT, Format, Kind
from recalld.schemas.common import Name, Owned, Request, Share, Text, Time
from recalld.schemas.documents import DocumentName
from recalld.schemas.events import Role
from recalld.truth.timeline import Judge

VERSION = 1
ANY_KIND: tuple[Kind, ...] = get_args(Kind)
Count = Annotated[int, Field(ge=0, lt=2**31)]
StoredText = Annotated[str, Field(max_length=5 * limits.TEXT_CHARACTERS)]
_YEARS_2_TO_9998 = (-62_104_060_800, 253_370_764_800)


class Start(Request):
    version: int
    exported_at: Time | None = None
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
    created_at: Time
    author: Name | None = None
    warnings: list[str] = []
    metadata: dict[str, Any] = {}


class DocumentLine(Owned):
    id: Name
    name: DocumentName
    created_at: Time
    versions: list[VersionLine] = Field(min_length=1)


class RecordLine(Owned):
    id: Name
    text: StoredText
    metadata: dict[str, Any] = {}
    weight: Share = INITIAL_WEIGHT
    occurred_at: Time | None = None
    created_at: Time | None = None
    last_accessed_at: Time | None = None
    superseded_at: Time | None = None
    superseded_by: Name | None = None


class SpokenLine(RecordLine):
    session_id: Name | None = None
    author: Name | None = None
    name: Name | None = None
    captured: bool = False


class EventLine(SpokenLine):
    role: Role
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
    lapses_at: Time | None = None
    expires_at: Time | None = None
    gaps: list[tuple[Time, Time]] = []


class PassageLine(RecordLine):
    document: Name
    heading: StoredText | None = None
    page: Count | None = None
    offset: Count | None = None


class RowLine(Owned):
    """Something that was said, decided or learned about records."""

    references: ClassVar[dict[str, tuple[Kind, ...]]]
    """The fields that hold ids, and the kinds of record that each may name. The first is the row's subject."""
    detached: bool = False
    """It concerns a record that is not in the export, so an import passes over it."""


class AssertionLine(RowLine):
    references: ClassVar = {"memory": ("memory",), "event": ("event",)}

    memory: Name
    at: Time
    recorded_at: Time
    event: Name | None = None
    session_id: Name | None = None
    author: Name | None = None


class RulingLine(RowLine):
    references: ClassVar = {"record": ANY_KIND, "other": ANY_KIND, "event": ("event",)}

    record: Name
    other: Name
    relation: Literal["replace", "dispute", "add", "overrule", "forget"]
    reason: str
    judge: Judge
    at: Time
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
    at: Time
    action: Name
    reason: str
    other: Name | None = None
    author: Name | None = None
    previous: dict[str, Any] = {}

    @model_validator(mode="after")
    def _history_can_show_it(self) -> Self:
        earliest, latest = _YEARS_2_TO_9998
        times = [value for name, value in self.previous.items() if name.endswith("_at") and value is not None]
        if not all(isinstance(time, int | float) and earliest <= time <= latest for time in times):
            raise ValueError("times in previous must be seconds since 1970")
        if not isinstance(self.previous.get("text", ""), str):
            raise ValueError("previous.text must be text")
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
    at: Time


class VoteLine(VoterLine):
    moved: float = Field(ge=-1, le=1)


class LessonLine(VoterLine):
    question: Text
    author: Name | None = None
    asker: Name | None = None


RECORD_LINES: dict[Kind, type[RecordLine]] = {"event": EventLine, "memory": MemoryLine, "passage": PassageLine}
ROW_LINES: dict[str, type[RowLine]] = {
    "assertion": AssertionLine,
    "ruling": RulingLine,
    "span": SpanLine,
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
    return [name for name in shape.model_fields if name not in {"user_id", "space_id", "detached", "capture"}]


def is_time(field: str) -> bool:
    return field == "at" or field.endswith("_at")
