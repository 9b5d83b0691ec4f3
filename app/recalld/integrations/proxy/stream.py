"""Reads the model's reply out of server-sent events, whose bytes are passed on as they are."""

import re

from recalld.integrations.proxy.apis import Api
from recalld.integrations.proxy.messages import json_object
from recalld.services.events.proxied import ModelReply

_LINE_END = re.compile(rb"(?<=\n)")


class Stream:
    """Collects a reply. Its last event is held back until the reply has been recorded."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._lines: list[bytes] = []
        self._partial = bytearray()
        self._held = b""
        self.ended = False

    def feed(self, chunk: bytes) -> bytes:
        """Take a chunk, and return the whole lines that may be passed on now."""
        if b"\n" not in chunk:
            self._partial += chunk
            return b""
        *lines, rest = _LINE_END.split(bytes(self._partial) + chunk)
        self._partial = bytearray(rest)
        end = next((index for index, line in enumerate(lines) if self._api.is_last(_data(line))), len(lines))
        self._lines += lines[: end + 1]
        self.ended, self._held = end < len(lines), b"".join(lines[end:])
        return b"".join(lines[:end])

    @property
    def rest(self) -> bytes:
        """The bytes that have not been passed on yet."""
        return self._held + self._partial

    def reply(self) -> ModelReply:
        events = [json_object(data) for line in (*self._lines, bytes(self._partial)) if (data := _data(line))]
        return self._api.streamed_reply(events, self.ended)


def _data(line: bytes) -> bytes:
    return line[5:].strip() if line.startswith(b"data:") else b""
