"""JSON Lines, in any of the encodings that JSON allows."""

import io
import json
from collections.abc import Generator
from itertools import count
from typing import IO, Any

from recalld import limits
from recalld.errors import Invalid, TooLarge


def numbered_objects(file: IO[bytes]) -> Generator[tuple[int, dict[str, Any]], None, None]:
    """Yield each object with the number of its line. Blank lines are passed over."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    with io.TextIOWrapper(file, encoding, errors="surrogateescape") as text:
        for number in count(1):
            try:
                if not (line := text.readline(limits.BODY_BYTES + 1)):
                    return
                line.encode()
            except UnicodeError:
                raise Invalid(f"line {number}: not valid {encoding.upper()}. Save the file as UTF-8.") from None
            if line.strip():
                yield number, _object(number, line)


def _object(number: int, line: str) -> dict[str, Any]:
    if len(line) > limits.BODY_BYTES:
        raise TooLarge(f"line {number}: longer than {limits.BODY_BYTES:,} characters.")
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise Invalid(f"line {number}: not a whole JSON object. An export has one on each line.")
    return value
