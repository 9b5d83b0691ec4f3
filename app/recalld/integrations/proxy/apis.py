"""What the proxy needs to know of one of OpenAI's APIs. `completions` and `responses` each provide it."""

from typing import Protocol

from recalld.integrations.proxy.messages import Body
from recalld.services.events.proxied import ModelReply


class Api(Protocol):
    PATH: str

    def messages(self, body: Body) -> list[Body]:
        """Return the request's messages in the form of chat completions, or raise `Invalid`."""

    def with_context(self, body: Body, stable: str, recalled: str) -> Body:
        """Return the request with the two blocks of a split context."""

    def reply_in(self, body: Body) -> ModelReply:
        """Read a reply that was not streamed."""

    def is_last(self, data: bytes) -> bool:
        """Whether a server-sent event tells the client that the reply is over."""

    def streamed_reply(self, events: list[Body], ended: bool) -> ModelReply:
        """Read a streamed reply. It has no text if it broke off."""
