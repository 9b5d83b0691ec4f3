"""ChatGPT's data export. Each conversation is a tree of edits and retries, of which the user saw one branch."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from recalld.errors import Invalid
from recalld.formats.foreign import Line, shaped, stable_id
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


def is_chatgpt(content: Any) -> bool:
    return isinstance(content, list) and any(isinstance(each, dict) and "mapping" in each for each in content)


def event_lines(content: Any, owner: dict[str, str]) -> Iterator[Line]:
    """Yield an event line for each message shown.

    The oldest conversation comes first, so that facts are captured in the order in which they were said.
    """
    if not owner:
        raise Invalid("ChatGPT's export names no owner. Give --user or --space.")
    if not isinstance(content, list):
        raise Invalid("conversations.json must hold a list of conversations.")
    conversations = [shaped(_Conversation, each, f"conversation {n}") for n, each in enumerate(content, 1)]
    for conversation in sorted(conversations, key=lambda each: each.create_time.timestamp() if each.create_time else 0):
        yield from _events(conversation, owner)


def _events(conversation: _Conversation, owner: dict[str, str]) -> Iterator[Line]:
    time = conversation.create_time
    for node_id, message in _shown_branch(conversation):
        time = message.create_time or time
        if (text := message.text).strip():
            yield {
                "kind": "event",
                **owner,
                "id": stable_id("chatgpt", *owner, *owner.values(), conversation.id, node_id),
                "session_id": conversation.id,
                "external_id": node_id,
                "role": message.author.role,
                "text": text,
                "occurred_at": time and time.isoformat(),
                "metadata": {"source": "chatgpt", "title": conversation.title},
                "capture": not conversation.is_do_not_remember,
            }


def _shown_branch(conversation: _Conversation) -> list[tuple[str, _ChatGPTMessage]]:
    unvisited, branch = dict(conversation.mapping), []
    node_id = conversation.current_node if conversation.current_node in unvisited else _newest_leaf(conversation)
    while node_id and (node := unvisited.pop(node_id, None)):
        if node.message:
            branch.append((node_id, node.message))
        node_id = node.parent
    return branch[::-1]


def _newest_leaf(conversation: _Conversation) -> str | None:
    parents = {node.parent for node in conversation.mapping.values()}
    times = {
        node_id: node.message.create_time.timestamp() if node.message and node.message.create_time else 0
        for node_id, node in conversation.mapping.items()
        if node_id not in parents
    }
    return max(times, key=times.__getitem__, default=None)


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
