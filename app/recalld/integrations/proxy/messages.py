"""Messages as both of OpenAI's APIs have them. Only what memory needs is checked; the rest is the upstream's."""

import json
from collections.abc import Mapping
from typing import Any

Body = dict[str, Any]

SYSTEM_ROLES = ("system", "developer")


def json_object(data: bytes | str) -> Body:
    """Parse a JSON object. Anything else gives an empty one."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def objects_in(value: Any) -> list[Body]:
    """Return the objects of a list. Anything else has none."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def object_at(body: Mapping[str, Any], field: str) -> Body:
    """Return a field if it is an object, and otherwise an empty one."""
    value = body.get(field)
    return value if isinstance(value, dict) else {}


def text_at(body: Mapping[str, Any], field: str) -> str:
    """Return a field if it is a string, and otherwise an empty one."""
    value = body.get(field)
    return value if isinstance(value, str) else ""


def text_of(message: Mapping[str, Any]) -> str:
    """Return a message's text, whether its content is a string or a list of parts."""
    parts = (text_at(part, "text") or text_at(part, "refusal") for part in objects_in(message.get("content")))
    return "\n".join(filter(None, parts)) or text_at(message, "content") or text_at(message, "refusal")
