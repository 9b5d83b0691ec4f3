"""Records' metadata as rows that SQL can compare, in the same way on both databases."""

import json
import sys
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import islice
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert

from recalld.domain.records import Record
from recalld.store.tables.records import metadata_values

_ADD = insert(metadata_values)
_REMOVE = delete(metadata_values).where(*(metadata_values.c[name] == bindparam(name) for name in ("owner", "record")))
_ROWS_AT_ONCE = 5000


def add(conn: Connection, records: Sequence[Record]) -> None:
    """Store the rows of records that have none yet."""
    rows = (
        {"owner": record.owner, "record": record.number, **row}
        for record in records
        for row in comparable_values(record.metadata)
    )
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        conn.execute(_ADD, some)


def renew(conn: Connection, records: Sequence[Record]) -> None:
    """Replace the rows of records whose metadata may have changed."""
    conn.execute(_REMOVE, [{"owner": record.owner, "record": record.number} for record in records])
    add(conn, records)


def comparable_values(metadata: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a row for each value, and for each distinct item of a value that is a list."""
    for name, whole in metadata.items():
        key, values = digest(name), [whole, *whole] if isinstance(whole, list) else [whole]
        for hashed, value in {digest(value): value for value in values}.items():
            text = value if isinstance(value, str) else None
            yield {"key": key, "value": hashed, "as_number": as_number(value), "as_text": text}


def digest(value: Any) -> int:
    """Return a 64-bit hash that equal JSON values share, whatever the order of their keys."""
    canonical = json.dumps(json.loads(json.dumps(value), parse_float=_whole_if_possible), sort_keys=True)
    return int.from_bytes(blake2b(canonical.encode(), digest_size=8).digest(), signed=True)


def as_number(value: Any) -> float | None:
    """Return a JSON number as a double, and None for any other value."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(max(-sys.float_info.max, min(value, sys.float_info.max)))


def _whole_if_possible(text: str) -> float:
    """JSON has one kind of number: 2.0 is 2."""
    value = float(text)
    return int(value) if value.is_integer() else value
