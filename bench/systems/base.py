"""What a benchmark may ask of a memory service."""

import copy
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import psutil

from bench.datasets.common import Question, Turn
from bench.service import Service

IDLE_SAMPLE_SECONDS = 0.2
IDLE_CPU_SECONDS = 0.021


class System(ABC):
    def __init__(self, service: Service) -> None:
        self.service, self.client = service, service.client

    @abstractmethod
    def store(self, owner: str, turns: Sequence[Turn]) -> None:
        """Store turns of one session, in one request if the service can."""

    @abstractmethod
    def search(self, owner: str, question: Question, limit: int = 10) -> list[Any]:
        """The results as the service gives them, best first."""

    @abstractmethod
    def credit(self, results: list[Any]) -> list[str]:
        """The id of the one turn behind each result."""

    def remember(self, owner: str, facts: Sequence[Turn]) -> None:
        """Store facts. Without an LLM, the peers treat them as they treat turns."""
        self.store(owner, facts)

    def settle(self, owner: str) -> None:
        """Wait for the work that writes left behind."""
        self.wait_until_idle()

    def clock(self) -> float:
        return time.perf_counter()

    def timed(self, call: Callable[..., Any], *arguments: Any) -> float:
        started = self.clock()
        call(*arguments)
        return self.clock() - started

    def connected(self) -> Self:
        """The same service through another connection."""
        other = copy.copy(self)
        other.client = self.service.connect()
        return other

    def processes(self) -> list[psutil.Process]:
        return family(self.service.process.pid)

    def megabytes(self) -> float:
        """Resident memory of all its processes, with each page that they share counted once."""
        first, *others = self.processes()
        return (first.memory_info().rss + sum(process.memory_full_info().uss for process in others)) / 1e6

    def cpu_seconds(self) -> float:
        total = 0.0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
        return total

    def wait_until_idle(self) -> None:
        while True:
            before = self.cpu_seconds()
            time.sleep(IDLE_SAMPLE_SECONDS)
            if self.cpu_seconds() - before < IDLE_CPU_SECONDS:
                return


def family(pid: int) -> list[psutil.Process]:
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def with_speaker(turn: Turn) -> str:
    """The peers search text alone, so they get the speaker in it."""
    return f"{turn.name}: {turn.text}" if turn.name else turn.text


def peer_environment(**variables: str) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return inherited | {"HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"} | variables
