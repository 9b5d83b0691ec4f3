"""recalld over HTTP, with default settings."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from bench.datasets.common import Question, Turn
from bench.postgres import database_settings
from bench.service import serve
from bench.systems.base import System


class Recalld(System):
    def store(self, owner: str, turns: Sequence[Turn]) -> None:
        chat = {"user_id": owner, "session_id": turns[0].session_id}
        for is_memory, run in groupby(turns, key=lambda turn: turn.role == "memory"):
            if is_memory:
                self.capture(owner)
                posted = [
                    chat | {"text": each.text, "occurred_at": str(each.occurred_at), "metadata": {f"turn {each.id}": 1}}
                    for each in run
                ]
                self.client.post("/v1/memories/batch", {"memories": posted})
            else:
                messages = [turn.message() | {"external_id": turn.id} for turn in run]
                self.client.post("/v1/events", chat | {"messages": messages})

    def capture(self, owner: str) -> None:
        """Wait until the owner's messages have been read."""
        self.client.post("/v1/consolidations", {"user_id": owner})

    def remember(self, owner: str, facts: Sequence[Turn]) -> None:
        memories = [{"user_id": owner, "text": fact.text} for fact in facts]
        if len(memories) == 1:
            self.client.post("/v1/memories", memories[0])
        else:
            self.client.post("/v1/memories/batch", {"memories": memories})

    def settle(self, owner: str) -> None:
        self.capture(owner)
        self.wait_until_idle()

    def search(self, owner: str, question: Question, limit: int = 10, **options: Any) -> list[dict[str, Any]]:
        body = {"user_id": owner, "text": question.text, "limit": limit} | options
        if question.now:
            body["now"] = question.now.isoformat()
        return self.client.post("/v1/queries", body)["results"]

    def credit(self, results: list[dict[str, Any]]) -> list[str]:
        """A passage credits its document, and a captured memory the first turn that it came from."""
        return [origins(result)[0] for result in results]


def origins(result: dict[str, Any]) -> list[str]:
    """Return the ids of the turns or the document that a result came from, oldest first."""
    if result["kind"] == "passage":
        return [result["document"]["name"]]
    if result["kind"] == "event":
        return [result["external_id"]]
    # Memories with other values under one metadata key would never conflict, so the key itself names the turn.
    posted = [key.removeprefix("turn ") for key in result["metadata"]]
    return [*posted, *(source["external_id"] for source in result["sources"])] or [""]


@contextmanager
def start(data_dir: Path | None = None, postgres: str | None = None, **settings: Any) -> Iterator[Recalld]:
    with database_settings(postgres) as database, serve(data_dir, **database, **settings) as service:
        yield Recalld(service)
