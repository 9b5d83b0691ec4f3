"""Claude's data export: a list of conversations, whose messages name their parents in newer exports."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from recalld.formats.chats.common import ExportedChat, ExportedMessage, kept_branch, text_of
from recalld.formats.foreign import shaped


class _ClaudeMessage(BaseModel):
    uuid: str
    sender: str
    text: str | None = None
    content: list[Any] | None = None
    created_at: datetime | None = None
    parent_message_uuid: str | None = None


class _ClaudeConversation(BaseModel):
    uuid: str
    name: str | None = None
    created_at: datetime | None = None
    chat_messages: list[_ClaudeMessage]
    current_leaf_message_uuid: str | None = None


def read_chat(value: Any, where: str) -> ExportedChat:
    conversation = shaped(_ClaudeConversation, value, where)
    nodes = [(_message(each, conversation), each.parent_message_uuid) for each in conversation.chat_messages]
    return ExportedChat(
        conversation.uuid, conversation.name, kept_branch(nodes, conversation.current_leaf_message_uuid)
    )


def _message(message: _ClaudeMessage, conversation: _ClaudeConversation) -> ExportedMessage:
    # Where there are blocks, `text` is empty or also holds the reasoning.
    text = text_of(message.content) if message.content else message.text or ""
    role = "user" if message.sender == "human" else "assistant"
    return ExportedMessage(message.uuid, role, text, message.created_at or conversation.created_at)
