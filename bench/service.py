"""Start a server on loopback for the length of a benchmark."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from bench.client import Client, RefusedError

KEY = "benchmark-key-for-a-scratch-store"
START_SECONDS = 600


@dataclass
class Service:
    process: subprocess.Popen[bytes]
    client: Client
    log: IO[bytes]
    seconds_to_ready: float = 0.0
    data_dir: Path = field(default_factory=Path)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.client.port}"

    def connect(self) -> Client:
        """Another connection, for another thread."""
        return Client(self.client.port, self.client.key)

    def output(self) -> str:
        return Path(self.log.name).read_text(errors="replace")

    def logged_errors(self) -> list[str]:
        """A background task that fails shows in no reply."""
        return [line for line in self.output().splitlines() if '"level": "error"' in line or "Traceback" in line]

    def kill(self) -> None:
        """`kill -9` the server and its workers."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def serve(
    data_dir: Path | None = None, *, workers: int = 1, python: str = sys.executable, **settings: str
) -> Iterator[Service]:
    """Run recalld with default settings but for those given (`llm_model="..."`), by default on a scratch folder."""
    with tempfile.TemporaryDirectory(prefix="recalld-bench-") as scratch:
        port, folder = free_port(), data_dir or Path(scratch)
        command = [python, "-m", "recalld", "serve", "--port", str(port), "--workers", str(workers)]
        with run_server(command, environment(folder, **settings), Client(port, KEY), "/healthz") as service:
            service.data_dir = folder
            yield service


def environment(data_dir: Path, **settings: str) -> dict[str, str]:
    """The caller's environment, with its own recalld settings replaced by these."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RECALLD_")}
    settings = {"data_dir": str(data_dir), "api_key": KEY} | settings
    return inherited | {f"RECALLD_{name.upper()}": value for name, value in settings.items()}


@contextmanager
def run_server(command: Sequence[str], env: Mapping[str, str], client: Client, health_path: str) -> Iterator[Service]:
    with tempfile.NamedTemporaryFile(suffix=".log") as log, closing(client):
        started = time.perf_counter()
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
        service = Service(process, client, log)
        try:
            _wait_until_ready(service, health_path)
            service.seconds_to_ready = time.perf_counter() - started
            yield service
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            service.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_until_ready(service: Service, health_path: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while service.process.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError, RefusedError):
            service.client.send("GET", health_path)
            return
        time.sleep(0.02)
    raise RuntimeError(f"The server did not become ready:\n{service.output()[-4000:]}")
