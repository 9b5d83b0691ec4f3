"""Open WebUI's export. `history` holds every branch of a chat, and old versions have only the list `messages`."""

import re
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from recalld.formats.chats.common import ExportedChat, ExportedMessage, kept_branch, text_of
from recalld.formats.foreign import shaped, stable_id

_WORKINGS = re.compile(r'<details type="\w+".*?(?:</details>|\Z)|\A\s*<think>.*?</think>', re.DOTALL)


class _WebUIMessage(BaseModel):
    id: str | None = None
    parentId: str | None = None
    role: str | None = None
    content: str | list[Any] | None = None
    output: list[dict[str, Any]] | None = None
    timestamp: datetime | None = None

    @property
    def text(self) -> str:
        if self.role not in {"user", "assistant"}:
            return ""
        text = text_of(self.content) if isinstance(self.content, list) else self.content or ""
        replies = (item.get("content") for item in self.output or () if item.get("type") == "message")
        text = text or text_of(block for blocks in replies if isinstance(blocks, list) for block in blocks)
        return _WORKINGS.sub("", text).strip() if self.role == "assistant" else text


class _Branches(BaseModel):
    currentId: str | None = None
    messages: dict[str, _WebUIMessage] = {}


class _WebUIChat(BaseModel):
    title: str | None = None
    history: _Branches = _Branches()
    messages: list[_WebUIMessage] = []


class _Export(BaseModel):
    id: str | None = None
    title: str | None = None
    created_at: datetime | None = None
    chat: _WebUIChat


def read_chat(value: Any, where: str) -> ExportedChat:
    export = shaped(_Export, value, where)
    history = export.chat.history
    by_id = history.messages or {each.id or str(at): each for at, each in enumerate(export.chat.messages)}
    nodes = [
        (ExportedMessage(key, each.role or "", each.text, each.timestamp or export.created_at), each.parentId)
        for key, each in by_id.items()
    ]
    messages = kept_branch(nodes, history.currentId if history.messages else None)
    chat_id = export.id or stable_id(*(f"{each.id} {each.text}" for each in messages[:1]))
    return ExportedChat(chat_id, export.title or export.chat.title, messages)
