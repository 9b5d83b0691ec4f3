"""The owner of a connection whose protocol has no field for one: from its key, or from its headers."""

from collections.abc import Mapping

from pydantic import TypeAdapter, ValidationError

from recalld import limits
from recalld.errors import Invalid
from recalld.schemas.common import Name, check_storable
from recalld.services.core.access import Caller

_NAME: TypeAdapter[str] = TypeAdapter(Name)
_PLACEHOLDER_MARKS = ("{{", "${", "{env:")


def read_header(headers: Mapping[str, str], *names: str) -> str | None:
    """Return the first of these headers that is set.

    A placeholder that a front end or editor left unfilled is ignored, as it would be the same for everybody.
    """
    for name in names:
        value = headers.get(name, "").strip()
        if value and not any(mark in value for mark in _PLACEHOLDER_MARKS):
            try:
                return value.encode("latin-1").decode()
            except UnicodeDecodeError:
                return value  # Node.js, and so LibreChat, sends "José" in Latin-1.
    return None


def read_spaces(headers: Mapping[str, str], caller: Caller) -> list[str]:
    """Return the spaces that the header names, or else those that the key does."""
    names = [name.strip() for name in (read_header(headers, "X-Recalld-Spaces") or "").split(",")]
    spaces = [checked_name("X-Recalld-Spaces", name) for name in names if name]
    if len(spaces := spaces or [*caller.space_ids, *caller.read_space_ids]) > limits.LIST_ITEMS:
        raise Invalid(f"X-Recalld-Spaces: name at most {limits.LIST_ITEMS} spaces.")
    return spaces


def read_scope(headers: Mapping[str, str]) -> str | None:
    """Return the scope that the header names."""
    scope = read_header(headers, "X-Recalld-Scope")
    return scope and checked_name("X-Recalld-Scope", scope)


def checked_name(field: str, value: object) -> str:
    """Return the value if it is a valid name; otherwise raise `Invalid` for the field."""
    try:
        return _NAME.validate_python(check_storable(value))
    except (ValidationError, ValueError):
        raise Invalid(f"{field}: must be text of 1 to {limits.NAME_CHARACTERS} characters.") from None
