"""What the readers of other services' exports share."""

import json
import uuid
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from recalld.errors import Invalid
from recalld.formats.reading import UNSTORABLE

WHAT_IS_READ = (
    "These are read: recalld's own export, which has one object on each line; the exports of ChatGPT, Claude, "
    "Open WebUI, LibreChat, WhatsApp, Telegram (as JSON) and Slack; Claude Code's transcripts; and the result of "
    "mem0's get_all."
)

Line = dict[str, Any]
Shape = TypeVar("Shape", bound=BaseModel)


def parse_json(content: bytes | str, name: str) -> Any:
    """Parse JSON without the characters that cannot be stored, or raise `Invalid`."""
    try:
        return json.loads(content, object_hook=_storable)
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{name} is not JSON: {error}.") from None


def shaped(shape: type[Shape], value: Any, where: str) -> Shape:
    """Validate a value against a model, or raise `Invalid` with its first fault."""
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        cause = fault["msg"].removeprefix("Value error, ")
        raise Invalid(f"{where}: {'.'.join(map(str, fault['loc'])) or 'entry'}: {cause}.") from None


def stable_id(*parts: str) -> str:
    """Return an id derived from the parts, so that importing an entry again changes nothing."""
    return uuid.uuid5(uuid.NAMESPACE_OID, json.dumps(parts)).hex


def _storable(fields: dict[str, Any]) -> dict[str, Any]:
    """Strip pasted NULs and halves of emoji from the fields, as nobody could mend those in an export by hand."""
    return {name: _cleaned(value) for name, value in fields.items()}


def _cleaned(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return UNSTORABLE.sub("", value) if isinstance(value, str) else value
