"""One light HTTP client for recalld and its peers, so that the client's own cost hides no difference."""

import http.client
import json
import time
from typing import Any
from urllib.parse import urlencode

# Servers drop an idle connection after five seconds, and a write must not be sent twice.
MAX_IDLE_SECONDS = 2


class RefusedError(Exception):
    def __init__(self, request: str, status: int, body: bytes) -> None:
        super().__init__(f"{request} gave {status}: {body[:500].decode(errors='replace')}")
        self.status = status


class Client:
    """Keeps one connection open to a port on loopback. Each thread needs its own."""

    def __init__(self, port: int, key: str | None = None) -> None:
        self.port, self.key = port, key
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=1800)
        self._headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        self._last_used = 0.0

    def get(self, path: str, **parameters: Any) -> Any:
        return self.call("GET", path, None, **parameters)

    def post(self, path: str, body: Any, **parameters: Any) -> Any:
        return self.call("POST", path, body, **parameters)

    def delete(self, path: str, **parameters: Any) -> Any:
        return self.call("DELETE", path, None, **parameters)

    def call(self, method: str, path: str, body: Any, **parameters: Any) -> Any:
        reply = self.send(method, path, None if body is None else json.dumps(body).encode(), **parameters)
        return json.loads(reply) if reply else None

    def send(self, method: str, path: str, body: bytes | None = None, **parameters: Any) -> bytes:
        if time.monotonic() - self._last_used > MAX_IDLE_SECONDS:
            self.close()
        self._last_used = 0.0  # A request that fails half way leaves the connection unusable.
        target = f"{path}?{urlencode(parameters, doseq=True)}" if parameters else path
        self._connection.request(method, target, body, self._headers)
        response = self._connection.getresponse()
        reply = response.read()
        self._last_used = time.monotonic()
        if response.status >= 400:
            raise RefusedError(f"{method} {path}", response.status, reply)
        return reply

    def close(self) -> None:
        self._connection.close()
