"""A stand-in for a model server, on loopback, to put behind the chat proxy. Run as a module, it prints its URL."""

import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from uuid import uuid4

DONE = b"data: [DONE]\n\n"


@dataclass
class Reply:
    body: bytes | Iterable[bytes]
    """Whole, or the chunks of a stream. A ConnectionError among them breaks the connection."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Received:
    path: str
    headers: dict[str, str]
    raw: bytes

    @property
    def body(self) -> Any:
        return json.loads(self.raw)


def completion(message: dict[str, Any], finish_reason: str = "stop", **more: Any) -> Reply:
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    body = {"id": "c1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], **more}
    return Reply(json.dumps(body).encode())


def event(delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    chunk = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()


def saying(text: str, stream: bool) -> Reply:
    if not stream:
        return completion({"content": text})
    half = len(text) // 2
    return Reply([event({"role": "assistant", "content": text[:half]}), event({"content": text[half:]}, "stop"), DONE])


def responding(reply: str | dict[str, Any], stream: bool, **more: Any) -> Reply:
    """Answer in the Responses API, with a text or with one output item."""
    id, text = uuid4().hex, reply if isinstance(reply, str) else ""
    part = {"type": "output_text", "text": text, "annotations": []}
    message = {"type": "message", "id": f"msg_{id}", "role": "assistant", "status": "completed", "content": [part]}
    item = message if isinstance(reply, str) else reply
    started = {"id": f"resp_{id}", "object": "response", "created_at": 1, "model": "m", "output": [], **more}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    whole = {**started, "status": "completed", "output": [item], "usage": usage}
    if not stream:
        return Reply(json.dumps(whole).encode())
    place = {"item_id": message["id"], "output_index": 0, "content_index": 0}
    events = {
        "created": {"response": {**started, "status": "in_progress"}},
        "output_item.added": {"output_index": 0, "item": {**item, "content": []}},
        "content_part.added": {**place, "part": {**part, "text": ""}},
        "output_text.delta": {**place, "delta": text},
        "output_item.done": {"output_index": 0, "item": item},
        "completed": {"response": whole},
    }
    typed = [{"type": f"response.{name}", **fields} for name, fields in events.items()]
    return Reply([f"event: {each['type']}\ndata: {json.dumps(each)}\n\n".encode() for each in typed])


class Upstream(ThreadingHTTPServer):
    """Gives what is put in `script`, in turn: a text or a `Reply`. After that it says "Noted."."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script: list[str | Reply] = []
        self.received: list[Received] = []

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: Received) -> Reply:
        self.received.append(request)
        if request.path.startswith("/v1/models"):
            return Reply(json.dumps({"object": "list", "data": [{"id": "m", "object": "model"}]}).encode())
        reply = self.script.pop(0) if self.script else "Noted."
        speak = responding if request.path == "/v1/responses" else saying
        return speak(reply, bool(request.body.get("stream"))) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Upstream

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(Received(self.path, {k.lower(): v for k, v in self.headers.items()}, raw))
        whole = isinstance(reply.body, bytes)
        self.send_response(reply.status)
        usual = {"Content-Type": "application/json" if whole else "text/event-stream", "Transfer-Encoding": "chunked"}
        for name, value in (usual | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [reply.body] if whole else reply.body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_DELETE = do_POST

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    upstream = Upstream()
    print(upstream.url, flush=True)
    upstream.serve_forever()
