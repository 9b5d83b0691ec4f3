"""recalld over HTTP, with default settings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.datasets.common import Question, Turn
from bench.postgres import database_settings
from bench.service import serve
from bench.systems.base import System


class Recalld(System):
    def store(self, owner: str, turns: Sequence[Turn]) -> None:
        messages = [turn.message() | {"external_id": turn.id} for turn in turns]
        self.client.post("/v1/events", {"user_id": owner, "session_id": turns[0].session_id, "messages": messages})

    def remember(self, owner: str, facts: Sequence[Turn]) -> None:
        memories = [{"user_id": owner, "text": fact.text} for fact in facts]
        if len(memories) == 1:
            self.client.post("/v1/memories", memories[0])
        else:
            self.client.post("/v1/memories/batch", {"memories": memories})

    def settle(self, owner: str) -> None:
        self.client.post("/v1/consolidations", {"user_id": owner})
        self.wait_until_idle()

    def search(self, owner: str, question: Question, limit: int = 10, **options: Any) -> list[dict[str, Any]]:
        body = {"user_id": owner, "text": question.text, "limit": limit} | options
        if question.now:
            body["now"] = question.now.isoformat()
        return self.client.post("/v1/queries", body)["results"]

    def credit(self, results: list[dict[str, Any]]) -> list[str]:
        """A passage credits its document, and a captured memory the first turn that it came from."""
        return [_origin(result) for result in results]


def _origin(result: dict[str, Any]) -> str:
    if result["kind"] == "passage":
        return result["document"]["name"]
    return (result["sources"][0] if result["kind"] == "memory" else result)["external_id"]


@contextmanager
def start(data_dir: Path | None = None, postgres: str | None = None, **settings: Any) -> Iterator[Recalld]:
    with database_settings(postgres) as database, serve(data_dir, **database, **settings) as service:
        yield Recalld(service)
