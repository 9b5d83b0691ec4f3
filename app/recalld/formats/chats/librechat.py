"""LibreChat's JSON export of a conversation: its messages as a list, or nested under `children`."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from recalld.formats.chats.common import ExportedChat, ExportedMessage, kept_branch, text_of
from recalld.formats.foreign import shaped


class _LibreMessage(BaseModel):
    messageId: str
    parentMessageId: str | None = None
    isCreatedByUser: bool = False
    text: str | None = None
    content: list[Any] | None = None
    createdAt: datetime | None = None
    error: bool | None = None
    # Not of this class: each turn nests one deeper, and pydantic would stop at a few hundred.
    children: list[Any] | None = None


class _LibreConversation(BaseModel):
    conversationId: str
    title: str | None = None
    messages: list[Any] = Field(validation_alias=AliasChoices("messagesTree", "messages"))


def read_chat(value: Any, where: str) -> ExportedChat:
    conversation = shaped(_LibreConversation, value, where)
    return ExportedChat(conversation.conversationId, conversation.title, kept_branch(list(_nodes(conversation, where))))


def _nodes(conversation: _LibreConversation, where: str) -> Iterator[tuple[ExportedMessage, str | None]]:
    waiting: list[tuple[Any, str | None]] = [(each, None) for each in reversed(conversation.messages)]
    while waiting:
        value, parent = waiting.pop()
        message = shaped(_LibreMessage, value, f"{where}, a message")
        text = "" if message.error else text_of(message.content or ()) or message.text or ""
        role = "user" if message.isCreatedByUser else "assistant"
        yield ExportedMessage(message.messageId, role, text, message.createdAt), parent or message.parentMessageId
        waiting += [(child, message.messageId) for child in reversed(message.children or ())]
