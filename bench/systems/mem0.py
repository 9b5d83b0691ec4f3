"""mem0 as a library, with `infer=False`. Its times are taken inside its own process, so they hold no HTTP."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.client import Client
from bench.datasets.common import Question, Turn
from bench.service import Service, free_port, run_server
from bench.systems.base import System, peer_environment, with_speaker
from bench.systems.environments import TORCH, python_with

REQUIREMENTS = ["mem0ai==2.2.1", "sentence-transformers"]


class Mem0(System):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self._turn_ids: dict[str, str] = {}
        self._seconds_in_process = 0.0

    def store(self, owner: str, turns: Sequence[Turn]) -> None:
        messages = [{"role": turn.role, "content": with_speaker(turn)} for turn in turns]
        ids = self._call("/add", messages=messages, user_id=owner, infer=False)
        self._turn_ids.update(zip(ids, (turn.id for turn in turns), strict=True))

    def search(self, owner: str, question: Question, limit: int = 10) -> list[Any]:
        return self._call("/search", query=question.text, top_k=limit, filters={"user_id": owner}, threshold=0)

    def credit(self, results: list[Any]) -> list[str]:
        return [self._turn_ids[memory_id] for memory_id in results]

    def clock(self) -> float:
        return self._seconds_in_process

    def _call(self, path: str, **arguments: Any) -> list[str]:
        reply = self.client.post(path, arguments)
        self._seconds_in_process += reply["seconds"]
        return reply["ids"]


@contextmanager
def start(peers: Path) -> Iterator[System]:
    python, port = python_with(peers / "mem0", TORCH, REQUIREMENTS), free_port()
    with tempfile.TemporaryDirectory() as scratch:
        # -P keeps this folder, and so this module's name, off the host's import path.
        command = [python, "-P", str(Path(__file__).with_name("mem0_host.py")), str(port), scratch]
        env = peer_environment(MEM0_TELEMETRY="false", MEM0_DIR=scratch)
        with run_server(command, env, Client(port), "/") as service:
            yield Mem0(service)
