from dataclasses import dataclass
from datetime import datetime

from recalld.domain.records import Span


@dataclass(frozen=True, slots=True)
class DatePeriod:
    """Whole days in the speaker's offset, from `start` up to but not including `end`."""

    span: Span
    start: datetime
    end: datetime
    relative: bool
    """Counted from the time of speaking ("last week"), not named by the calendar ("5 March")."""
