"""Claude Code's transcripts: a line for each message, tool call and piece of bookkeeping in a session."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from recalld.errors import Invalid
from recalld.formats.chats.claude_code_notices import NOTICE
from recalld.formats.chats.common import ExportedChat, ExportedMessage, text_of
from recalld.formats.foreign import parse_json, shaped

_OPENING_LINES = 50


class _Said(BaseModel):
    content: str | list[Any] = ""
    model: str | None = None


class _TranscriptLine(BaseModel):
    type: str = ""
    uuid: str
    parentUuid: str | None = None
    promptId: str | None = None
    sessionId: str | None = None
    timestamp: datetime | None = None
    message: _Said | None = None
    isSidechain: bool = False
    isMeta: bool = False
    isCompactSummary: bool = False

    @property
    def text(self) -> str:
        """What the user typed or was told. Subagents, tools, summaries and the program's own notices give none."""
        is_aside = self.isSidechain or self.isMeta or self.isCompactSummary
        if (
            is_aside
            or self.type not in {"user", "assistant"}
            or not self.message
            or self.message.model == "<synthetic>"
        ):
            return ""
        text = content if isinstance(content := self.message.content, str) else text_of(content)
        return (NOTICE.sub("", text) if self.type == "user" else text).strip()


def is_transcript(lines: Iterable[bytes]) -> bool:
    for _, line in zip(range(_OPENING_LINES), lines, strict=False):
        with suppress(Invalid):
            if isinstance(value := parse_json(line, ""), dict) and {"type", "sessionId", "uuid"} <= value.keys():
                return True
    return False


def read_chat(content: bytes, name: str) -> ExportedChat:
    entries = list(_entries(content, name))
    said = [each for each in _not_rewound(entries) if each.text]
    # The hook names a prompt by this id too, so that one which it has recorded is not imported again.
    first_of = {each.promptId: each.uuid for each in reversed(said) if each.type == "user"}
    ids = {uuid: prompt_id for prompt_id, uuid in first_of.items() if prompt_id}
    messages = [ExportedMessage(ids.get(each.uuid, each.uuid), each.type, each.text, each.timestamp) for each in said]
    session = next((each.sessionId for each in reversed(entries) if each.sessionId), name)
    return ExportedChat(session, None, messages)


def _entries(content: bytes, name: str) -> Iterator[_TranscriptLine]:
    lines = content.splitlines()
    for number, line in enumerate(lines, 1):
        where = f"{name}, line {number}"
        try:
            value = parse_json(line, where) if line.strip() else None
        except Invalid:
            if number < len(lines) or content.endswith(b"\n"):
                raise
            return  # A session that is still running may be half way through its last line.
        if isinstance(value, dict) and "uuid" in value:
            yield shaped(_TranscriptLine, value, where)


def _not_rewound(entries: list[_TranscriptLine]) -> Iterator[_TranscriptLine]:
    """Leave out each prompt that a later one took the place of, with all that followed from it.

    Following parents up from the last entry would not do: parallel tool calls and compaction break that chain.
    """
    prompts = [each for each in entries if each.type == "user" and each.text and each.parentUuid]
    last = {each.parentUuid: each.uuid for each in prompts}
    dropped = {each.uuid for each in prompts if last[each.parentUuid] != each.uuid}
    for entry in entries:
        if entry.uuid in dropped or entry.parentUuid in dropped:
            dropped.add(entry.uuid)
        else:
            yield entry
