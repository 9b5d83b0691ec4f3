"""The values that every layer shares: owners, records and filters.

Times are seconds since the epoch, in UTC.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from secrets import token_hex
from typing import Any, Literal, Protocol

from recalld.domain.claims import Claim
from recalld.domain.conditions import Condition

Kind = Literal["event", "memory", "passage"]
OwnerKind = Literal["user", "space"]
Status = Literal["candidate", "active", "dormant", "superseded", "expired"]
Format = Literal["text", "markdown", "html", "pdf", "docx", "csv", "tsv", "xlsx", "ods", "pptx", "epub"]
Span = tuple[int, int]
"""Start and end offsets in a text, in characters."""
Scopes = tuple[str | None, ...]
"""Names of scopes. None stands for the records that have none."""

INITIAL_WEIGHT = 0.5
NO_TENANT = ""
"""Holds the owners that an import is still building. No key can name it."""
BLANK = "█"
"""Stands in an event for each character that stated an erased memory."""
SESSION_NAMESPACE = "session"
"""Its memories are notes that concern their own chat alone."""
GENERAL: Scopes = (None,)
"""Only the records without a scope."""
DAY = 86400.0
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def new_id() -> str:
    return token_hex(12)


def is_searchable(text: str) -> bool:
    """Whether a text can be indexed: not if it is empty, or if blanking left no word."""
    return any(map(str.isalnum, text)) if BLANK in text else bool(text.strip())


def to_datetime(time: float) -> datetime:
    # `fromtimestamp` refuses times before 1970 on Windows.
    return _EPOCH + timedelta(seconds=time)


def in_seconds(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields with their times as a record holds them."""
    return {name: value.timestamp() if isinstance(value, datetime) else value for name, value in fields.items()}


def optional_datetime(time: float | None) -> datetime | None:
    return None if time is None else to_datetime(time)


@dataclass(frozen=True, slots=True)
class OwnerName:
    kind: OwnerKind
    name: str


@dataclass(frozen=True, slots=True)
class Owner:
    """A user or a space within a tenant, to which records belong."""

    number: int
    tenant: str
    kind: OwnerKind
    name: str
    narrative: bool = False
    retention_days: float | None = None
    version: int = 0
    """Rises with every change to the owner's memories, so a write can tell whether its plan still holds."""

    @property
    def user_id(self) -> str | None:
        return self.name if self.kind == "user" else None

    @property
    def space_id(self) -> str | None:
        return self.name if self.kind == "space" else None


@dataclass(slots=True)
class Record:
    """An event, a memory or a passage. `owner` and `number` are 0 until it is stored."""

    kind: Kind
    text: str
    occurred_at: float
    created_at: float
    last_accessed_at: float
    owner: int = 0
    number: int = 0
    id: str = field(default_factory=new_id)
    scope: str | None = None
    """Records of different scopes never repeat, replace or dispute each other."""
    namespace: str | None = None
    session_id: str | None = None
    author: str | None = None
    name: str | None = None
    """Who said it, where the chat names its speakers."""
    metadata: dict[str, Any] = field(default_factory=dict)
    utc_offset: int = 0
    """The speaker's offset in seconds, from which "yesterday" is counted."""
    weight: float = INITIAL_WEIGHT
    superseded_at: float | None = None
    superseded_by: int | None = None

    # Events
    role: str | None = None
    external_id: str | None = None

    # Memories
    type: str | None = None
    key: str | None = None
    keywords: list[str] = field(default_factory=list)
    confidence: float = 1.0
    pinned: bool = False
    captured: bool = False
    """A memory was read from chat, not posted directly. An event has given its facts, and must not give them again."""
    candidate: bool = False
    dormant: bool = False
    lapses_at: float | None = None
    """When a passing fact, such as next week's trip, stops holding."""
    expires_at: float | None = None
    gaps: list[list[float]] = field(default_factory=list)
    """Past periods in which another memory held instead."""
    claims: tuple[Claim, ...] | None = None
    """What the reader found in its text. None until it has been read."""

    # Passages
    document: int | None = None
    heading: str | None = None
    page: int | None = None
    offset: int | None = None
    location: str | None = None

    @property
    def local_time(self) -> datetime:
        return to_datetime(self.occurred_at).astimezone(timezone(timedelta(seconds=self.utc_offset)))

    @property
    def own_chat(self) -> str | None:
        """The session that a chat's note concerns alone. None for any other memory."""
        return self.session_id if self.namespace == SESSION_NAMESPACE else None

    @property
    def valid_until(self) -> float | None:
        return earliest(self.superseded_at, self.lapses_at)

    @property
    def ends_at(self) -> float | None:
        """When the record leaves the results, for whichever reason."""
        return earliest(self.superseded_at, self.lapses_at, self.expires_at)

    def update(self, **values: Any) -> dict[str, Any]:
        """Set fields, and return what the changed ones were before."""
        previous = {name: getattr(self, name) for name, value in values.items() if getattr(self, name) != value}
        for name in previous:
            setattr(self, name, values[name])
        return previous

    def status(self, now: float) -> Status:
        """Return the record's status at `now`."""
        if has_ended(self.superseded_at, now):
            return "superseded"
        if has_ended(self.ends_at, now):
            return "expired"
        if self.dormant:
            return "dormant"
        return "candidate" if self.candidate else "active"

    def can_be_forgotten(self, now: float) -> bool:
        """Whether there is still something to forget. A replaced record still answers questions about its own time."""
        return self.superseded_by is not None or not has_ended(self.ends_at, now)

    def held_at(self, time: float) -> bool:
        """Whether it had begun and held at that time."""
        return self.occurred_at <= time and holds(self, time)


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """What a search may return. None puts no limit; a filter leaves out records that lack its field."""

    kinds: tuple[Kind, ...] | None = None
    scopes: Scopes | None = None
    namespaces: tuple[str, ...] | None = None
    session_id: str | None = None
    exclude_session_id: str | None = None
    condition: Condition | None = None
    since: float | None = None
    until: float | None = None
    ends_after: float | None = None
    """Only records whose `ends_at` is unset or later than this."""
    excluded: frozenset[tuple[int, int]] = frozenset()
    """Owner and record numbers to leave out."""


def seen_from(*scopes: str | None) -> Scopes:
    """Return what a reader in these scopes sees: their records, and those without a scope."""
    return tuple(dict.fromkeys((*GENERAL, *scopes)))


def by_owner(keys: Iterable[tuple[int, int]]) -> defaultdict[int, list[int]]:
    """Group pairs of owner and record numbers into lists of record numbers by owner."""
    numbers = defaultdict(list)
    for owner, number in keys:
        numbers[owner].append(number)
    return numbers


def has_ended(ends_at: float | None, time: float) -> bool:
    return ends_at is not None and ends_at <= time


class Lifetime(Protocol):
    """The times of a record that say until when it holds."""

    @property
    def superseded_at(self) -> float | None: ...
    @property
    def lapses_at(self) -> float | None: ...
    @property
    def expires_at(self) -> float | None: ...
    @property
    def gaps(self) -> list[list[float]]: ...


def holds(record: Lifetime, time: float) -> bool:
    """Whether nothing has ended a record at that time. `store.records.holds` says the same in SQL."""
    return not (is_retired(record, time) or has_ended(record.lapses_at, time))


def is_retired(record: Lifetime, time: float) -> bool:
    """Whether a record is superseded or expired at that time.

    One that has merely lapsed, such as a trip, was not wrong.
    """
    has_gap = any(start <= time < end for start, end in record.gaps)
    return has_gap or has_ended(record.superseded_at, time) or has_ended(record.expires_at, time)


def periods(start: float, gaps: list[list[float]], end: float | None) -> Iterator[tuple[float, float | None]]:
    """Yield the stretches of time in which a record held."""
    for gap_start, gap_end in gaps:
        yield start, gap_start
        start = gap_end
    if end is None or start <= end:
        yield start, end


def earliest(*times: float | None) -> float | None:
    """Return the earliest of the times that are set, or None."""
    known = [time for time in times if time is not None]
    return min(known) if known else None


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return the text with these spans blanked. Its length is kept, so that other spans in it stay right."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = BLANK * len(characters[start:end])
    return "".join(characters)


def is_same_text(sent: str, stored: str) -> bool:
    """Whether a message that is sent again is the stored one, apart from what was blanked in that."""
    return len(sent) == len(stored) and all(kept in (new, BLANK) for new, kept in zip(sent, stored, strict=True))


@dataclass(frozen=True, slots=True)
class ParsedPassage:
    """A passage as read from a document, before it is stored."""

    text: str
    heading: str | None
    page: int | None
    offset: int
    """Where it starts in the text that was read from the file, in characters."""
    location: str | None = None
    """Where a file without pages has it: "row 12", "rows 2-9" or "slide 3"."""
