"""Events: messages as they were said."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from recalld import limits
from recalld.domain.records import Span, Status
from recalld.schemas.common import Metadata, Name, Owned, Paged, Reply, Request, Time, Words, examples
from recalld.schemas.erasure import Erasing
from recalld.schemas.filters import RecordFilter, ScopeFilter

Role = Literal["user", "assistant", "system", "developer", "tool", "function"]


class ContentPart(Request):
    """Text, tool calls and tool results are kept. Images, audio and files are accepted and left out."""

    model_config = ConfigDict(extra="allow")

    type: str
    text: str | None = None
    refusal: str | None = None


class Message(Request):
    """A message in OpenAI's or Anthropic's form."""

    role: Role
    content: str | list[ContentPart] | None = None
    name: Name | None = None
    occurred_at: Time | None = None
    """Defaults to now. Give the speaker's offset, so that "tomorrow" is their tomorrow."""
    metadata: Metadata = {}
    external_id: Name | None = None
    """Your own id, unique in the session. Sending it again changes nothing or, with new content, edits the event."""
    refusal: str | None = None
    tool_calls: Any = None
    tool_call_id: Any = None
    function_call: Any = None
    audio: Any = None
    annotations: Any = None
    parsed: Any = None
    reasoning: Any = None
    reasoning_content: Any = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(text for part in self.content if (text := part.text or part.refusal))
        return self.content or self.refusal or ""

    @model_validator(mode="after")
    def _short_enough(self) -> Self:
        if len(self.text) > limits.TEXT_CHARACTERS:
            raise ValueError(f"content is over {limits.TEXT_CHARACTERS} characters; post it as a document")
        return self


class NewEvents(Owned):
    model_config = examples(
        {"user_id": "u1", "session_id": "s1", "messages": [{"role": "user", "content": "I just moved to Lyon."}]}
    )

    session_id: Name | None = None
    scope: Name | None = None
    """A name of yours, such as a repository or an agent. Only requests that name it in `scopes` see these events."""
    namespace: Name | None = None
    """For these events and the facts captured from them. By default, events have none and facts are in `profile`."""
    messages: list[Message] = Field(min_length=1, max_length=limits.BATCH)
    lapses_at: Time | None = None
    """When these events and the facts captured from them leave the results. They are kept."""
    capture: bool = True
    """Extract facts in the background."""
    author: Name | None = None
    """The user behind a write in a space."""


class EventListing(Paged, RecordFilter, Owned):
    session_id: Name | None = None
    order: Literal["oldest", "newest"] = "oldest"
    include_replaced: bool = False
    """Also the messages and replies that an edit in a proxied chat has replaced."""
    without_session: bool = False
    """Only the events that belong to no chat."""
    search: Words | None = None
    """Only those in which each of these words starts a word, whatever its case and accents."""
    include_facts: bool = False
    """Give each event its `facts`."""


class SessionListing(Paged, ScopeFilter, Owned):
    pass


class Session(Reply):
    """A chat: the events with one `session_id` in one scope, apart from those that an edit has replaced."""

    session_id: str
    started_at: datetime
    ended_at: datetime
    """The time of its latest event."""
    events: int
    characters: int
    opening: str
    """The first 200 characters of its first message from a user, or else of its first message."""
    scope: str | None = None


class CapturedFact(Reply):
    """A memory that was captured from an event."""

    id: str
    text: str
    status: Status
    span: Span | None
    """Where the event states it, in characters, if that is known."""


class ChatErasing(ScopeFilter, Owned, Erasing):
    session_id: Name


class Event(Reply):
    id: str
    kind: Literal["event"] = "event"
    user_id: str | None
    space_id: str | None
    scope: str | None = None
    namespace: str | None = None
    session_id: str | None
    role: str
    name: str | None
    author: str | None
    text: str
    metadata: dict[str, Any]
    external_id: str | None
    weight: float
    occurred_at: datetime
    created_at: datetime
    replaced_at: datetime | None = None
    """When its sender edited it in a proxied chat. It is kept, but queries no longer find it."""
    erased: bool = False
    """In the reply to a write: this message was erased before, and has not been stored again."""
    redacted: list[str] = []
    """In the reply to a write: the kinds of secret that were taken out."""
    facts: list[CapturedFact] | None = None
    """In a listing with `include_facts`: the memories that were captured from it."""


class Events(Reply):
    events: list[Event]
