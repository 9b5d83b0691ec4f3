"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    hang: bool = False


def says(content, finish_reason="stop", refusal=None):
    """A completion whose content is this text, or this object as JSON."""
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Answer({"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})


def fails(status, message="failed", headers=None):
    return Answer({"error": {"message": message}}, status, headers or {})


class ScriptedLLM(ThreadingHTTPServer):
    """Gives the answers of `script` in turn and then repeats the last. An answer may be a function of the request."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = list(script)
        self.requests = []
        self.authorizations = []
        self.closing = threading.Event()
        self.base_url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def answer(self, request):
        self.requests.append(request)
        answer = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return answer(request) if callable(answer) else answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.authorizations.append(self.headers["Authorization"])
        answer = self.server.answer(request) if self.path == "/v1/chat/completions" else fails(404)
        if answer.hang:
            self.server.closing.wait()
        else:
            self._send(answer)

    def _send(self, answer):
        body = json.dumps(answer.body).encode()
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
