"""The chat proxy's errors, in OpenAI's form."""

from typing import Self

from recalld.schemas.common import Reply

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


class ProxyFault(Reply):
    message: str
    type: str
    param: str | None = None
    code: str | None = None


class ProxyError(Reply):
    error: ProxyFault

    @classmethod
    def of(cls, status: int, message: str) -> Self:
        usual = "invalid_request_error" if status < 500 else "server_error"
        return cls(error=ProxyFault(message=message, type=_TYPES.get(status, usual)))
