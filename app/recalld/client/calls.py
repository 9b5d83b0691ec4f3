"""One request with its retries, apart from how it is sent."""

import random
from collections.abc import Mapping
from datetime import date
from typing import IO, Any, TypedDict, Unpack
from uuid import uuid4

import httpx
from pydantic_core import PydanticSerializationError, to_json

from recalld.client.replies import refusal, unreachable
from recalld.errors import Invalid

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_TURNED_AWAY = (429, 503)
_LOST_ON_THE_WAY = (502, 504)
_LONGEST_WAIT = 30


class Parts(TypedDict, total=False):
    """The optional parts of a request."""

    params: Mapping[str, Any]
    """The query string. A value of None is left out."""
    json: Any
    """May hold times and the shapes of `recalld.schemas`."""
    content: Any
    """Bytes, or an iterator of bytes. An iterator is sent only once."""
    data: Mapping[str, str]
    files: Mapping[str, tuple[str, bytes | IO[bytes]]]
    headers: Mapping[str, str]
    timeout: float | None
    repeatable: bool
    """Whether it may be sent again when its reply is lost. By default only a GET may."""


class Call:
    """One request, and the state of its retries."""

    def __init__(
        self, http: httpx.Client | httpx.AsyncClient, retries: int, method: str, path: str, **parts: Unpack[Parts]
    ) -> None:
        self.request = _build(http, method, path, dict(parts))
        self._repeatable = parts.get("repeatable", self.request.method == "GET")
        self._retries = retries if isinstance(parts.get("content", b""), bytes | str) else 0
        self._failures = 0

    def wait_after_error(self, error: httpx.TransportError) -> float:
        """Return the seconds until the next try after a transport error, or raise if there is to be none."""
        if self._failures >= self._retries or not (self._repeatable or isinstance(error, _NEVER_SENT)):
            raise unreachable(self.request.url, error) from error
        return self._back_off()

    def wait_after_refusal(self, response: httpx.Response) -> float:
        """Return the seconds until the next try after an error status, or raise if there is to be none."""
        passing = response.status_code in _TURNED_AWAY + (_LOST_ON_THE_WAY if self._repeatable else ())
        asked = response.headers.get("retry-after", "")
        seconds = int(asked) if asked.isdecimal() else 0
        if self._failures >= self._retries or not passing or seconds > _LONGEST_WAIT:
            raise refusal(response)
        return seconds + self._back_off()

    def _back_off(self) -> float:
        self._failures += 1
        return min(0.1 * 2.0**self._failures, _LONGEST_WAIT) * random.uniform(0.5, 1)


def _build(http: httpx.Client | httpx.AsyncClient, method: str, path: str, parts: dict[str, Any]) -> httpx.Request:
    if not path.startswith("/") or path.startswith("//"):
        raise Invalid("A path starts with one slash, such as /v1/stats.")
    parts.pop("repeatable", None)
    headers = httpx.Headers(parts.pop("headers", None), encoding="utf-8")
    if method.upper() == "POST":
        headers.setdefault("Idempotency-Key", uuid4().hex)
    if "json" in parts:
        parts["content"], headers["Content-Type"] = _as_json(parts.pop("json")), "application/json"
    if given := parts.pop("params", None):
        parts["params"] = {name: _as_parameter(value) for name, value in given.items() if value is not None}
    try:
        return http.build_request(method, path, headers=headers, **parts)
    except UnicodeEncodeError:
        raise Invalid("A name holds bytes that are no text. Give it in UTF-8.") from None


def _as_json(body: Any) -> bytes:
    try:
        return to_json(body)
    except PydanticSerializationError as error:
        raise Invalid(f"The request cannot be written as JSON: {error}") from error


def _as_parameter(value: Any) -> Any:
    if isinstance(value, Mapping):
        return _as_json(value).decode()
    return value.isoformat() if isinstance(value, date) else value
