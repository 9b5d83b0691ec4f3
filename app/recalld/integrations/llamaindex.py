"""LlamaIndex: a retriever, and chat memory for its agents and chat engines. It needs the `llamaindex` extra."""

import asyncio
from collections import deque
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Self

from llama_index.core.llms import ChatMessage, MessageRole, TextBlock
from llama_index.core.memory import BaseMemory
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, QueryBundle, TextNode
from pydantic import ConfigDict, Field, PrivateAttr

from recalld import limits
from recalld.client import Client
from recalld.domain.records import new_id
from recalld.integrations.retrieving import retrieve
from recalld.integrations.texts import storable
from recalld.schemas.context import Context
from recalld.text.tokens import count_tokens

_SHOWN_TO_THE_MODEL = {"source", "page", "occurred_at", "role"}


class RecalldRetriever(BaseRetriever):
    """A LlamaIndex retriever over a user's and spaces' records.

    `search` takes other fields of a query, such as `scopes`, `kinds` or `min_relevance`.
    """

    def __init__(
        self,
        client: Client | None = None,
        *,
        user_id: str | None = None,
        space_ids: Sequence[str] = (),
        similarity_top_k: int = 4,
        **search: Any,
    ) -> None:
        super().__init__()
        self._client = client or Client()
        self._arguments = user_id, space_ids, similarity_top_k, search

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        found = retrieve(self._client, query_bundle.query_str, *self._arguments)
        return [NodeWithScore(node=_node(each.id, each.text, metadata), score=each.score) for each, metadata in found]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


class RecalldMemory(BaseMemory):
    """Records each turn, and gives the user's context with the latest turns, in at most `token_limit`."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    client: Client = Field(default_factory=Client, exclude=True)
    user_id: str
    session_id: str = Field(default_factory=new_id)
    space_ids: list[str] = []
    scope: str | None = None
    max_tokens: int = 500
    """The budget of the context."""
    token_limit: int = 3000
    """The budget of the chat. Older turns come back through the context when they matter."""
    messages: list[ChatMessage] = []
    _event_ids: dict[tuple[str, str], list[str]] = PrivateAttr(default_factory=dict)

    @classmethod
    def class_name(cls) -> str:
        return "RecalldMemory"

    @classmethod
    def from_defaults(cls, **kwargs: Any) -> Self:
        return cls(**kwargs)

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        """Return the latest turns with the user's pins at their start, and the other context before the question.

        It adds no system message, as engines and agents put their own in front and many chat templates take only one.
        """
        chat = self._latest_turns()
        context = self._context(chat, input)
        # Some engines add the question only after this. Roles must alternate, so the block gets a turn of its own.
        is_asked_later = input and (not chat or chat[-1].role == MessageRole.ASSISTANT)
        system = [block for message in self.messages if message.role == MessageRole.SYSTEM for block in message.blocks]
        if system and context.stable_text:
            system.append(TextBlock(text=context.stable_text))
        stable = "" if system else context.stable_text
        if (is_asked_later and context.text) or (not _questions(chat) and (stable or context.text)):
            chat += [ChatMessage(role=MessageRole.USER), ChatMessage(role=MessageRole.ASSISTANT, content="OK.")]
        for position, block in ((-1, context.text), (0, stable)):
            if block:
                index = _questions(chat)[position]
                blocks = [TextBlock(text=f"{block}\n"), *chat[index].blocks]
                chat[index] = chat[index].model_copy(update={"blocks": blocks})
        return [ChatMessage(role=MessageRole.SYSTEM, blocks=system), *chat] if system else chat

    def get_all(self) -> list[ChatMessage]:
        return list(self.messages)

    def put(self, message: ChatMessage) -> None:
        """Append a message, and record it if it is the user's or the assistant's."""
        role, text = said = _said(message)
        if text and message.role in (MessageRole.USER, MessageRole.ASSISTANT):
            messages = [{"role": role, "content": storable(text)}]
            stored = self.client.store_events(
                user_id=self.user_id, scope=self.scope, session_id=self.session_id, messages=messages
            )
            self._event_ids.setdefault(said, []).append(stored.events[0].id)
        self.messages.append(message)

    def set(self, messages: list[ChatMessage]) -> None:
        """Replace the history without recording it: its turns may have been recorded already, or erased since."""
        self.messages = list(messages)

    def reset(self) -> None:
        """Starts a new chat. Long-term memory stays."""
        self.session_id, self.messages, self._event_ids = new_id(), [], {}

    def _latest_turns(self) -> list[ChatMessage]:
        """Return the latest turns that fit in `token_limit`.

        Cut only before a user's message, so that no tool's result loses its call. Cut down to half, so that the start
        of the prompt then stays in the model server's cache for several turns.
        """
        chat = [message for message in self.messages if message.role != MessageRole.SYSTEM]
        totals = list(accumulate((count_tokens(message.content or "") for message in chat), initial=0))
        start, cuts = 0, deque(_questions(chat))
        for end, total in enumerate(totals):
            is_full = total - totals[start] > self.token_limit
            while is_full and cuts and cuts[0] < end and total - totals[start] > self.token_limit // 2:
                start = cuts.popleft()
        return chat[start:]

    def _context(self, chat: list[ChatMessage], input: str | None) -> Context:
        asked = next((message.content for message in reversed(chat) if message.role == MessageRole.USER), None)
        in_prompt = [id for said in dict.fromkeys(map(_said, chat)) for id in self._event_ids.get(said, ())]
        return self.client.context(
            user_id=self.user_id,
            space_ids=self.space_ids,
            scopes=[self.scope] if self.scope else [],
            text=storable(input or asked or ""),
            exclude_ids=in_prompt[-limits.BATCH :],
            max_tokens=self.max_tokens,
            split=True,
        )


def _questions(chat: list[ChatMessage]) -> list[int]:
    return [index for index, message in enumerate(chat) if message.role == MessageRole.USER]


def _said(message: ChatMessage) -> tuple[str, str]:
    return message.role.value, message.content or ""


def _node(id: str, text: str, metadata: dict[str, Any]) -> TextNode:
    hidden = sorted(metadata.keys() - _SHOWN_TO_THE_MODEL)
    return TextNode(
        id_=id, text=text, metadata=metadata, excluded_llm_metadata_keys=hidden, excluded_embed_metadata_keys=hidden
    )
