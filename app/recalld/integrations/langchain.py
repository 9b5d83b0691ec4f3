"""LangChain: a retriever, and long-term chat memory for `create_agent`. It needs the `langchain` extra."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import islice
from typing import Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from langchain_core.retrievers import BaseRetriever
from langgraph.config import get_config
from langgraph.runtime import Runtime
from pydantic import ConfigDict, Field

from recalld import limits
from recalld.client import Client
from recalld.errors import Invalid
from recalld.integrations.placing import appended, prepended, surely_read
from recalld.integrations.retrieving import retrieve
from recalld.integrations.texts import storable


class RecalldRetriever(BaseRetriever):
    """A LangChain retriever over a user's and spaces' records."""

    model_config = ConfigDict(extra="forbid")

    client: Client = Field(default_factory=Client, exclude=True)
    user_id: str | None = None
    space_ids: list[str] = []
    scopes: list[str] = []
    k: int = 4
    search: dict[str, Any] = {}
    """Other fields of a query, such as `kinds` or `min_relevance`."""

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None, verbose: bool = False
    ) -> list[Document]:
        # `invoke` has acted on `verbose`, and passes it on all the same.
        found = retrieve(
            self.client, query, self.user_id, self.space_ids, k or self.k, {"scopes": self.scopes, **self.search}
        )
        return [Document(result.text, id=result.id, metadata=metadata) for result, metadata in found]

    async def _aget_relevant_documents(
        self,
        query: str,
        *,
        run_manager: AsyncCallbackManagerForRetrieverRun,
        k: int | None = None,
        verbose: bool = False,
    ) -> list[Document]:
        return await asyncio.to_thread(self._get_relevant_documents, query, run_manager=run_manager.get_sync(), k=k)


class RecalldMemory(AgentMiddleware[AgentState[Any], Any]):
    """Adds the user's context to each model call, and records each turn. The `thread_id` is the session.

    The user is `user_id`, else the `user_id` of the run's context, else that of its `configurable`. The
    scope is `scope`, else the run's `recalld_scope`.
    """

    def __init__(
        self,
        client: Client | None = None,
        *,
        user_id: str | None = None,
        space_ids: Sequence[str] = (),
        scope: str | None = None,
        max_tokens: int = 500,
    ) -> None:
        self._client, self._user_id, self._scope = client or Client(), user_id, scope
        self._space_ids, self._max_tokens = list(space_ids), max_tokens

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return handler(self._with_context(request))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        return await handler(await asyncio.to_thread(self._with_context, request))

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        """Record the user's last messages and the agent's reply."""
        session_id, asked, last = _thread(), _last_asked(state["messages"]), state["messages"][-1]
        turn = [("user", message.text, message.id) for message in asked]
        if asked and isinstance(last, AIMessage):
            turn.append(("assistant", last.text, _reply_id(asked[-1])))
        messages = [
            {"role": role, "content": storable(text), "external_id": session_id and id}
            for role, text, id in turn
            if text
        ]
        if messages:
            user_id, scope = self._user(runtime), self._scope_of(runtime)
            self._client.store_events(user_id=user_id, scope=scope, session_id=session_id, messages=messages)

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def _with_context(self, request: ModelRequest[Any]) -> ModelRequest[Any]:
        user_id, asked = self._user(request.runtime), _last_asked(request.messages)
        scope = self._scope_of(request.runtime)
        context = self._client.context(
            user_id=user_id,
            space_ids=self._space_ids,
            scopes=[scope] if scope else [],
            text=storable("\n".join(message.text for message in asked)),
            exclude_ids=self._in_prompt(user_id, self._surely_read(request)),
            max_tokens=self._max_tokens,
            split=bool(asked),
        )
        if not asked:
            return _with_system_text(request, context.text)
        question = asked[-1].model_copy(update={"content": prepended(asked[-1].content, context.text)})
        messages = [question if context.text and each is asked[-1] else each for each in request.messages]
        return _with_system_text(request.override(messages=messages), context.stable_text)

    def _surely_read(self, request: ModelRequest[Any]) -> Sequence[AnyMessage]:
        always_sent = [request.system_message.text if request.system_message else "", *map(str, request.tools)]
        count = surely_read([message.text for message in request.messages], always_sent, self._max_tokens)
        return request.messages[len(request.messages) - count :]

    def _in_prompt(self, user_id: str, messages: Sequence[AnyMessage]) -> list[str]:
        """Return the ids of the events that these messages hold.

        Not the whole session: what was trimmed from the prompt is to be recalled.
        """
        if not (session_id := _thread()) or len(messages) < 2:
            return []
        shown = {id for message in messages for id in (message.id, _reply_id(message))}
        most = min(len(messages), limits.PAGE)
        events = self._client.list_events(user_id=user_id, session_id=session_id, order="newest", limit=most)
        return [event.id for event in islice(events, most) if event.external_id in shown]

    def _user(self, runtime: Runtime[Any]) -> str:
        if not (user_id := self._user_id or _of_run(runtime, "user_id")):
            raise Invalid("Whose memory is this? Give user_id to RecalldMemory, or in the run's context or config.")
        return user_id

    def _scope_of(self, runtime: Runtime[Any]) -> str | None:
        return self._scope or _of_run(runtime, "recalld_scope")


def _of_run(runtime: Runtime[Any], name: str) -> str | None:
    """Return a value of the run's context, or else of its `configurable`."""
    context = runtime.context
    value = context.get(name) if isinstance(context, dict) else getattr(context, name, None)
    value = value or get_config().get("configurable", {}).get(name)
    return str(value) if value else None


def _thread() -> str | None:
    thread_id = get_config().get("configurable", {}).get("thread_id")
    return None if thread_id is None else str(thread_id)


def _last_asked(messages: Sequence[AnyMessage]) -> list[HumanMessage]:
    """Return the last run of the user's messages. Other middleware marks those that it writes in the user's name."""
    asked: list[HumanMessage] = []
    for message in reversed(messages):
        if isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs:
            asked.append(message)
        elif asked:
            break
    return asked[::-1]


def _reply_id(asked: AnyMessage) -> str:
    return f"{asked.id}:reply"


def _with_system_text(request: ModelRequest[Any], block: str) -> ModelRequest[Any]:
    """Add the block to the one system message, which may be the agent's own or come with its input."""
    if not block:
        return request
    system, messages = request.system_message, request.messages
    if not system and messages and isinstance(messages[0], SystemMessage):
        system, messages = messages[0], messages[1:]
    system = system or SystemMessage("")
    extended = system.model_copy(update={"content": appended(system.content, block)})
    return request.override(system_message=extended, messages=messages)
