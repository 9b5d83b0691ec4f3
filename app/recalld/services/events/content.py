"""A message's role and text as they are stored, whichever of OpenAI's and Anthropic's forms it came in."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from recalld import limits
from recalld.schemas.events import ContentPart, Message
from recalld.text.secrets import redact, redact_json

_MOST_CALLS = 50
_MOST_ARGUMENTS = 20
_VALUE_CHARACTERS = 120
_LINE_CHARACTERS = 240
# A value is redacted before it is cut to size, as half a secret is not recognised. Any secret ends within this length.
_REDACTED_CHARACTERS = 8000
_MEDIA = ("image", "audio", "video", "file", "document")


class StoredContent(NamedTuple):
    role: str
    text: str
    redacted: list[str]
    """The kinds of secret that were taken out of its tool calls."""


def stored_content(message: Message) -> StoredContent:
    """Return the message's own text and a line for each tool call. Without either, the text names what it held."""
    parts = message.content if isinstance(message.content, list) else []
    results = [_result_text(part) for part in parts if part.type == "tool_result"]
    calls = [_call_line(name, arguments) for name, arguments in islice(_calls(message, parts), _MOST_CALLS)]
    # Anthropic's form has tool results in a message of the user's, whose word they are not.
    is_result = bool(results) and not message.text.strip()
    lines = [*(results if is_result else [message.text]), *(line for line, _ in calls)]
    text = "\n".join(line for line in lines if line.strip())[: limits.TEXT_CHARACTERS]
    media = [kind for kind in _MEDIA if any(kind in part.type for part in parts) or (kind == "audio" and message.audio)]
    redacted = [kind for _, kinds in calls for kind in kinds]
    return StoredContent("tool" if is_result else message.role, text or f"[{', '.join(media) or 'empty'}]", redacted)


def _result_text(part: ContentPart) -> str:
    content = getattr(part, "content", None)
    texts = [_field(each, "text") for each in content] if isinstance(content, list) else [content]
    return "\n".join(text for text in texts if isinstance(text, str))


def _calls(message: Message, parts: list[ContentPart]) -> Iterator[tuple[Any, Any]]:
    """Yield the name and the arguments of each call."""
    calls = message.tool_calls if isinstance(message.tool_calls, list) else []
    described = [_field(call, "function") or _field(call, "custom") or call for call in calls]
    described += [part.model_extra for part in parts if part.type.endswith("tool_use")]
    for call in (*described, message.function_call):
        if name := _field(call, "name"):
            yield name, _field(call, "arguments") or _field(call, "input") or _field(call, "args")


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None


def _call_line(name: Any, arguments: Any) -> tuple[str, list[str]]:
    """Return `Called name(a=1, b=two)`, and the kinds of secret that were taken out."""
    values, kinds = redact_json(_trimmed(_named(arguments)))
    shown: list[str] = []
    # A value of several lines is mostly a file's content, which says less than its path.
    for key, value in sorted(values.items(), key=lambda item: isinstance(item[1], str) and "\n" in item[1]):
        text = _clipped(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        if text and value is not None and sum(map(len, shown)) + len(key) + len(text) < _LINE_CHARACTERS:
            shown.append(f"{key}={text}")
    tool, found = redact(str(name)[:_REDACTED_CHARACTERS])
    # JSON inside a string may spell out characters that no database holds.
    line = f"Called {_clipped(tool)}({', '.join(shown)})".encode(errors="replace").decode().replace("\x00", "")
    return line, kinds + found


def _named(arguments: Any) -> dict[str, Any]:
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = arguments
    return parsed if isinstance(parsed, dict) else {"input": parsed}


def _trimmed(value: Any, depth: int = 3) -> Any:
    """Drop what a short line has no room for anyway."""
    if isinstance(value, dict | list) and not depth:
        return None
    if isinstance(value, dict):
        return {key: _trimmed(item, depth - 1) for key, item in islice(value.items(), _MOST_ARGUMENTS)}
    if isinstance(value, list):
        return [_trimmed(item, depth - 1) for item in value[:_MOST_ARGUMENTS]]
    return value[:_REDACTED_CHARACTERS] if isinstance(value, str) else value


def _clipped(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _VALUE_CHARACTERS else f"{text[:_VALUE_CHARACTERS]}…"
