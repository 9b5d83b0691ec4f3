"""Calendar arithmetic. Weeks start on Monday, and seasons are the northern meteorological ones."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

Shape = Literal["day", "around", "week", "weekend", "month", "months", "year", "range"]


@dataclass(frozen=True, slots=True)
class Days:
    """A run of whole days, from `first` up to but not including `after`."""

    first: date
    after: date
    shape: Shape

    @property
    def last(self) -> date:
        return self.after - timedelta(1)

    def distance(self, other: date) -> int:
        """Return the days from `other` to this stretch: negative if it is over, 0 if it includes `other`."""
        return max((self.first - other).days, 0) or min((self.last - other).days, 0)


def day(anchor: date, shift: int = 0) -> Days:
    return Days(anchor + timedelta(shift), anchor + timedelta(shift + 1), "day")


def between(first: date, last: date, shape: Shape = "range") -> Days:
    """Return the days from `first` to `last`, both included."""
    if last < first:
        raise ValueError("The period ends before it starts")
    return Days(first, last + timedelta(1), shape)


def around(anchor: date, margin: int) -> Days:
    return between(anchor - timedelta(margin), anchor + timedelta(margin), "around")


def week(anchor: date, shift: int = 0) -> Days:
    monday = anchor + timedelta(7 * shift - anchor.weekday())
    return Days(monday, monday + timedelta(7), "week")


def weekend(anchor: date, shift: int = 0) -> Days:
    after = week(anchor, shift).after
    return Days(after - timedelta(2), after, "weekend")


def month(anchor: date, shift: int = 0) -> Days:
    return Days(_month_start(anchor, shift), _month_start(anchor, shift + 1), "month")


def three_months(anchor: date, shift: int = 0) -> Days:
    return Days(_month_start(anchor, shift), _month_start(anchor, shift + 3), "months")


def quarter(anchor: date, shift: int = 0) -> Days:
    return three_months(anchor, 3 * shift - (anchor.month - 1) % 3)


def year(anchor: date, shift: int = 0) -> Days:
    return Days(date(anchor.year + shift, 1, 1), date(anchor.year + shift + 1, 1, 1), "year")


def _month_start(anchor: date, shift: int) -> date:
    years, month_index = divmod(anchor.month - 1 + shift, 12)
    return date(anchor.year + years, month_index + 1, 1)
