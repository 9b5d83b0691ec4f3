"""Connections that wait for their client are closed, and those that make progress are not."""

import json
import os
import socket
import time
from contextlib import ExitStack, suppress

import pytest

from bench.upstream import Upstream
from tests.processes import is_up, serving

SHORT_LIMITS = "from recalld.commands import _http\n_http.HEADER_SECONDS = _http.BODY_SECONDS = 2\n"
POST = b"POST /v1/memories HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: 50\r\n"
HEALTH = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"
STALLED = [b"", POST[:30], POST + b"Authorization: Bearer test-key\r\n\r\n{", POST + b"\r\n{", HEALTH + POST[:30]]


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def one(client, sent=b""):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", client.base_url.port), 60))
            connection.sendall(sent)
            return connection

        yield one


def read_until_closed(connection):
    with suppress(ConnectionResetError):
        while connection.recv(4096):
            pass


def test_stalled_connections_are_closed(environment, tmp_path, connect):
    with serving(environment, tmp_path / "log", prelude=SHORT_LIMITS + "_http.KEEP_ALIVE_SECONDS = 2") as (_, client):
        connections = [connect(client, sent) for sent in STALLED]
        # A blank line starts no request, but stops uvicorn's own timer.
        connections.append(answered := connect(client, HEALTH))
        answered.recv(4096)
        answered.sendall(b"\r\n")
        for connection in connections:
            read_until_closed(connection)
    assert '"error"' not in (tmp_path / "log").read_text()


def test_headers_that_trickle_are_cut_off_by_workers_too(environment, tmp_path, connect):
    def trickle(connection):
        for _ in range(120):
            connection.sendall(b"x")
            time.sleep(0.5)

    # A worker is a new interpreter, which runs no prelude.
    (tmp_path / "sitecustomize.py").write_text(SHORT_LIMITS)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(tmp_path), environment.get("PYTHONPATH")]))
    with serving(environment, tmp_path / "log", "--workers", "2") as (_, client), pytest.raises(ConnectionError):
        trickle(connect(client, POST + b"X-Long: "))


def test_a_slow_upload_and_a_slow_reply_outlast_the_limits(environment, tmp_path):
    body = json.dumps({"model": "m", "stream": True, "messages": [{"role": "user", "content": "Hello"}]}).encode()
    slow_replies = (
        "import asyncio, httpx\n"
        "chunks = httpx.Response.aiter_bytes\n"
        "async def slowly(self):\n"
        "    async for chunk in chunks(self):\n"
        "        yield chunk\n"
        "    await asyncio.sleep(4)\n"
        "    yield b': the end'\n"
        "httpx.Response.aiter_bytes = slowly"
    )

    def upload():
        for start in range(0, len(body), 8):
            yield body[start : start + 8]
            time.sleep(0.4)

    with Upstream() as upstream:
        environment |= {"RECALLD_PROXY_BASE_URL": upstream.url}
        with serving(environment, tmp_path / "log", prelude=SHORT_LIMITS + slow_replies) as (_, client):
            reply = client.post("/v1/chat/completions", content=upload(), headers={"X-Recalld-User": "u"})
    assert (reply.status_code, reply.text.endswith(": the end")) == (200, True)


def test_more_idle_connections_than_descriptors_stop_nothing_and_log_one_line(environment, tmp_path, connect):
    prelude = (
        "import resource\nresource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))\n"
        "from recalld.commands import _http\n_http.HEADER_SECONDS = 600"
    )
    with serving(environment, tmp_path / "log", prelude=prelude) as (_, client):
        # Each burst fills the backlog of 16. One more connection would wait a second for the kernel to try again.
        for _ in range(20):
            for _ in range(15):
                connect(client)
            assert b"200 OK" in connect(client, HEALTH).recv(4096)
        assert is_up(client)
        assert client.post("/v1/memories", json={"user_id": "u", "text": "I keep bees."}).status_code == 201
    log = (tmp_path / "log").read_text()
    assert (log.count('"warning"'), log.count('"error"')) == (1, 0)
