"""Hindsight over HTTP, on PostgreSQL and int8 ONNX embeddings, with or without its cross-encoder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from bench.client import Client
from bench.datasets.common import Question, Turn
from bench.postgres import scratch_postgres
from bench.service import Service, free_port, run_server
from bench.systems.base import System, family, peer_environment, with_speaker
from bench.systems.environments import TORCH, python_with

REQUIREMENTS = ["hindsight-api==1.1.0"]
SETTINGS = {
    "HOST": "127.0.0.1",
    "LOG_LEVEL": "warning",
    "LLM_PROVIDER": "none",
    "OTEL_TRACES_ENABLED": "false",
    "EMBEDDINGS_PROVIDER": "onnx",
    "EMBEDDINGS_ONNX_MODEL_ID": "Xenova/all-MiniLM-L6-v2",
    "EMBEDDINGS_ONNX_FILE": "onnx/model_quantized.onnx",
    "EMBEDDINGS_ONNX_QUERY_PREFIX": "",
    "EMBEDDINGS_ONNX_PASSAGE_PREFIX": "",
    "RERANKER_LOCAL_MODEL": "cross-encoder/ms-marco-MiniLM-L6-v2",
}


class Hindsight(System):
    def __init__(self, service: Service, database_pid: int) -> None:
        super().__init__(service)
        self._database_pid = database_pid

    def store(self, owner: str, turns: Sequence[Turn]) -> None:
        items = [
            {"content": with_speaker(turn), "timestamp": turn.message().get("occurred_at"), "document_id": turn.id}
            for turn in turns
        ]
        self.client.post(f"/v1/default/banks/{owner}/memories", {"items": items})

    def search(self, owner: str, question: Question, limit: int = 10) -> list[Any]:
        body = {"query": question.text, "query_timestamp": question.now and question.now.isoformat()}
        return self.client.post(f"/v1/default/banks/{owner}/memories/recall", body)["results"][:limit]

    def credit(self, results: list[Any]) -> list[str]:
        return [result["document_id"] for result in results]

    def processes(self) -> list[psutil.Process]:
        return super().processes() + family(self._database_pid)


@contextmanager
def start(peers: Path, *, rerank: bool) -> Iterator[System]:
    program = Path(python_with(peers / "hindsight", TORCH, REQUIREMENTS)).with_name("hindsight-api")
    with scratch_postgres() as database:
        port, reranker = free_port(), "local" if rerank else "rrf"
        settings = SETTINGS | {"PORT": str(port), "DATABASE_URL": database.url, "RERANKER_PROVIDER": reranker}
        variables = {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
        env = peer_environment(**variables, LITELLM_LOCAL_MODEL_COST_MAP="True")
        with run_server([str(program)], env, Client(port), "/health") as service:
            yield Hindsight(service, database.pid)
