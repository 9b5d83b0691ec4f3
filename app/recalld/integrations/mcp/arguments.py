"""Reads a tool's arguments as the model meant them."""

import re
from collections.abc import Mapping
from typing import Any

from recalld.schemas.common import Request

# Models often fill an argument that they do not need with a word for nothing, bare or in quotes or brackets.
_NOTHING = re.compile(
    r"null|none|nil|undefined|nan|n/a|n\.a|empty|unknown|unspecified|false|not (?:applicable|available|needed|provided)"
    r"|no (?:key|corrections?|changes?)(?: needed| required)?|",
    re.IGNORECASE,
)
_WRAPPING = " \t\r\n\"'`<>()[]{}.-–—_"
_VERBATIM = ("text", "query", "correction")


def read_arguments(tool: type[Request], arguments: Mapping[str, Any]) -> Request:
    """Validate the arguments, without the optional ones that only stand for no value."""
    required = {name for name, field in tool.model_fields.items() if field.is_required()}
    given = {name: value for name, value in arguments.items() if name in required or not _is_nothing(value)}
    return tool.model_validate({name: _tidied(name, value) for name, value in given.items()})


def _is_nothing(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_NOTHING.fullmatch(value.strip(_WRAPPING)))
    return value is None or value is False or value in ([], {})


def _tidied(name: str, value: Any) -> Any:
    if not isinstance(value, str) or name in _VERBATIM:
        return value
    return value.strip().lower() if name == "scope" else value.strip()
