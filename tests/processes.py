"""`recalld serve` as a process of its own."""

import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx

from tests.service import eventually, free_port

KEY = {"Authorization": "Bearer test-key"}


def is_up(client):
    with suppress(httpx.TransportError):
        return client.get("/healthz").status_code == 200


@contextmanager
def serving(environment, log, *options, prelude=""):
    port = free_port()
    program = f"{prelude}\nfrom recalld.cli import main\nmain()"
    command = [sys.executable, "-c", program, "serve", "--port", str(port), *options]
    with (
        log.open("a") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=KEY, timeout=60) as client,
    ):
        try:
            eventually(lambda: is_up(client) or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield process, client
        finally:
            process.terminate()
