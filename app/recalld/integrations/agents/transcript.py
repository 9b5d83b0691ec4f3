"""Reads the last turn out of Claude Code's transcript, whose form is not promised and which may lag behind."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from recalld.formats.chats.claude_code_notices import NOTICE

Entry = dict[str, Any]

_TAIL_BYTES = 4 * 2**20


class TranscriptTurn(NamedTuple):
    id: str = ""
    prompt: str = ""
    """Empty unless a person wrote it."""
    calls: tuple[Entry, ...] = ()
    """Its `tool_use` blocks."""
    reply: str = ""


def last_turn(path: str) -> TranscriptTurn:
    """Return as much of the last turn as can be read."""
    calls: list[Entry] = []
    reply = ""
    for entry in _newest_first(path):
        blocks = _blocks(entry)
        text = "\n".join(str(block.get("text", "")) for block in blocks if block.get("type") == "text")
        if entry.get("type") == "assistant":
            reply = reply or text
            calls += [block for block in reversed(blocks) if block.get("type") == "tool_use"]
        elif entry.get("type") == "user" and not any(block.get("type") == "tool_result" for block in blocks):
            prompt = text if is_typed(text) and not entry.get("isCompactSummary") else ""
            return TranscriptTurn(entry.get("promptId") or entry.get("uuid") or "", prompt, tuple(calls[::-1]), reply)
    return TranscriptTurn(calls=tuple(calls[::-1]), reply=reply)


def is_typed(prompt: str) -> bool:
    """Whether a prompt looks like a person's, and not like a notice or a command's output."""
    return not NOTICE.match(prompt.lstrip())


def _newest_first(path: str) -> Iterator[Entry]:
    lines: list[bytes] = []
    with suppress(OSError, ValueError), Path(path).expanduser().open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        lines = file.read().splitlines()
    for line in reversed(lines):
        try:
            entry = json.loads(line)
        except ValueError:
            continue  # The first line is cut, and the last may be half written.
        if isinstance(entry, dict) and not (entry.get("isSidechain") or entry.get("isMeta")):
            yield entry


def _blocks(entry: Entry) -> list[Entry]:
    message = entry.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
