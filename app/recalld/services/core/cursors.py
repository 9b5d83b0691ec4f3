"""A cursor is the position of a page's last item, so that paging neither skips nor repeats while others write."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from recalld.domain.records import Record
from recalld.errors import Invalid
from recalld.schemas.common import check_storable

T = TypeVar("T")


def read_cursor(cursor: str | None, *types: type) -> list[Any] | None:
    """Decode a listing's cursor into values of these types, or refuse it."""
    if not cursor:
        return None
    try:
        position = check_storable(json.loads(urlsafe_b64decode(cursor + "==")))
    except (ValueError, RecursionError):
        position = None
    if not isinstance(position, list) or tuple(map(type, position)) != types or any(map(_too_large, position)):
        raise Invalid("cursor: not the next_cursor of this listing. Pass that unchanged, or leave it out.")
    return position


def cut_page(found: list[T], limit: int, position: Callable[[T], Sequence[Any]]) -> tuple[list[T], str | None]:
    """`found` holds up to one item more than `limit`, which shows that another page follows."""
    if len(found) <= limit:
        return found, None
    last = json.dumps(position(found[limit - 1]), ensure_ascii=False)
    return found[:limit], urlsafe_b64encode(last.encode()).decode().rstrip("=")


def in_time(record: Record) -> tuple[float, int]:
    """Return the record's position in a listing that is ordered by time."""
    return float(record.occurred_at), record.number


def _too_large(value: object) -> bool:
    return isinstance(value, int) and abs(value) >= 2**63
