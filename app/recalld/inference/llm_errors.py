"""How the LLM can fail. Apart from the client, so that a service without an LLM never loads httpx."""

from typing import Literal

Failure = Literal["unreachable", "timeout", "busy", "rejected", "refused", "cut_off", "malformed", "ungrounded"]


class LLMError(Exception):
    """A failed call to the LLM. The message never quotes the server, whose errors may repeat the prompt or the key."""

    def __init__(self, kind: Failure, detail: str, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.kind = kind
        self.retry_after = retry_after
