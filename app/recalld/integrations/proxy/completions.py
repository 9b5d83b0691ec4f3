"""Reads the model's reply out of an upstream's bytes, which are passed on as they are."""

import json
import re
from typing import Any

from recalld.integrations.proxy.reading import text_of

_LINE_END = re.compile(rb"(?<=\n)")


def reply_in(body: bytes) -> str:
    """Return the reply's text from a completion that was not streamed."""
    return _text(_first_choice(_parse(body)), "message")


class Stream:
    """Collects the reply from server-sent events. The end mark is held back until the reply has been recorded."""

    def __init__(self) -> None:
        self._lines: list[bytes] = []
        self._partial = bytearray()
        self.ended = False
        self.held = b""

    def feed(self, chunk: bytes) -> bytes:
        """Take a chunk, and return the whole lines that may be passed on now."""
        if b"\n" not in chunk:
            self._partial += chunk
            return b""
        *lines, rest = _LINE_END.split(bytes(self._partial) + chunk)
        self._partial = bytearray(rest)
        end = next((index for index, line in enumerate(lines) if _data(line) == b"[DONE]"), len(lines))
        self._lines += lines[:end]
        self.ended, self.held = end < len(lines), b"".join(lines[end:])
        return b"".join(lines[:end])

    @property
    def rest(self) -> bytes:
        """The bytes that have not been passed on yet."""
        return self.held + self._partial

    def reply(self) -> str:
        """Return the reply's text, or "" if it broke off."""
        events = [_parse(data) for line in (*self._lines, bytes(self._partial)) if (data := _data(line))]
        choices = [_first_choice(event) for event in events]
        failed = any(event.get("error") for event in events)
        finished = self.ended or any(choice.get("finish_reason") for choice in choices)
        return "".join(_text(choice, "delta") for choice in choices) if finished and not failed else ""


def _data(line: bytes) -> bytes:
    return line[5:].strip() if line.startswith(b"data:") else b""


def _parse(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _first_choice(completion: dict[str, Any]) -> dict[str, Any]:
    choices = completion.get("choices")
    found = (each for each in choices if isinstance(each, dict)) if isinstance(choices, list) else iter(())
    return next((choice for choice in found if not choice.get("index")), {})


def _text(choice: dict[str, Any], field: str) -> str:
    message = choice.get(field)
    return text_of(message) if isinstance(message, dict) else ""
