"""Takes secrets out of a write before anything is stored."""

from datetime import datetime
from typing import Any

from recalld.language.secrets import redact_json

FREE_TEXT = ("text", "keywords", "metadata")


def stored_fields(given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """A request's fields as a `Record` holds them, and the kinds of secret that were taken out."""
    fields = {name: value.timestamp() if isinstance(value, datetime) else value for name, value in given.items()}
    if (occurred_at := given.get("occurred_at")) and (offset := occurred_at.utcoffset()) is not None:
        fields["utc_offset"] = int(offset.total_seconds())
    return without_secrets(fields)


def without_secrets(fields: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The same fields with their free text redacted, and the kinds of secret that it held."""
    redacted = {name: redact_json(fields[name]) for name in FREE_TEXT if fields.get(name)}
    kinds = sorted({kind for _, found in redacted.values() for kind in found})
    return fields | {name: value for name, (value, _) in redacted.items()}, kinds
