"""ChatGPT's data export. Each conversation is a tree of edits and retries, of which the user saw one branch."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from recalld.formats.chats.common import ExportedChat, ExportedMessage, kept_branch
from recalld.formats.foreign import shaped
from recalld.formats.reading import UNSTORABLE

_MARKUP = re.compile("\ue200([^\ue200\ue201]*)\ue201|[\ue203-\ue206]|【\\d+(?::\\d+)?†[^【】]*】")


class _Author(BaseModel):
    role: str = Field(pattern="^[a-z_]+$")


class _Content(BaseModel):
    content_type: str = "text"
    parts: list[Any] | None = None


class _ChatGPTMessage(BaseModel):
    author: _Author
    content: _Content | None = None
    create_time: datetime | None = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        """What was said, typed or spoken. Images, reasoning and the traffic with tools give none."""
        is_hidden = self.recipient not in (None, "all") or (self.metadata or {}).get(
            "is_visually_hidden_from_conversation"
        )
        if is_hidden or self.author.role not in {"user", "assistant"} or not self.content:
            return ""
        parts = (part.get("text") if isinstance(part, dict) else part for part in self.content.parts or ())
        return _MARKUP.sub(_shown_words, "\n".join(part for part in parts if isinstance(part, str) and part))


class _Node(BaseModel):
    parent: str | None = None
    message: _ChatGPTMessage | None = None


class _Conversation(BaseModel):
    id: str = Field(validation_alias=AliasChoices("conversation_id", "id"))
    title: str | None = None
    create_time: datetime | None = None
    mapping: dict[str, _Node]
    current_node: str | None = None
    is_do_not_remember: bool | None = None


def read_chat(value: Any, where: str) -> ExportedChat:
    conversation = shaped(_Conversation, value, where)
    nodes = [(_message(node_id, node.message), node.parent) for node_id, node in conversation.mapping.items()]
    messages, time = [], conversation.create_time
    for message in kept_branch(nodes, conversation.current_node):
        messages.append(replace(message, time=(time := message.time or time)))
    return ExportedChat(conversation.id, conversation.title, messages, capture=not conversation.is_do_not_remember)


def _message(node_id: str, message: _ChatGPTMessage | None) -> ExportedMessage:
    if message is None:
        return ExportedMessage(node_id, "system", "", None)
    return ExportedMessage(node_id, message.author.role, message.text, message.create_time)


def _shown_words(markup: re.Match[str]) -> str:
    """Return the words that markup shows: a name or a link's text, but nothing for citations and widgets."""
    kind, _, rest = (markup[1] or "").partition("\ue202")
    words = rest.partition("\ue202")[0]
    if not kind.endswith("entity"):
        return words if kind in {"url", "link_title"} else ""
    with suppress(ValueError, RecursionError):
        match json.loads(words):
            case [_, str(name), *_]:
                return UNSTORABLE.sub("", name)
    return words
