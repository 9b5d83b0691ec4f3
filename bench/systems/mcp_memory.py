"""mcp-memory-service over HTTP, on its ONNX back end, with its optional work turned off."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bench.client import Client
from bench.datasets.common import Question, Turn
from bench.service import free_port, run_server
from bench.systems.base import System, peer_environment, with_speaker
from bench.systems.environments import python_with

REQUIREMENTS = ["mcp-memory-service==12.4.0", "onnxruntime", "tokenizers<1", "huggingface_hub", "pysqlite3"]
SETTINGS = {
    "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
    "MCP_MEMORY_USE_ONNX": "true",
    "MCP_EMBEDDING_MODEL": "minilm-onnx",
    "MCP_ONNX_MODEL_REPO": "Xenova/all-MiniLM-L6-v2",
    "MCP_ALLOW_ANONYMOUS_ACCESS": "true",
    "MCP_MDNS_ENABLED": "false",
    "MCP_BACKUP_ENABLED": "false",
    "MCP_QUALITY_SYSTEM_ENABLED": "false",
    "MCP_SEMANTIC_DEDUP_ENABLED": "false",
}
# It imports sqlite3 by that name, and needs one that loads extensions.
LAUNCHER = """
import sys, pysqlite3, uvicorn
sys.modules["sqlite3"] = pysqlite3
uvicorn.run("mcp_memory_service.web.app:app", host="127.0.0.1", port=int(sys.argv[1]), access_log=False)
"""


class McpMemory(System):
    def store(self, owner: str, turns: Sequence[Turn]) -> None:
        # Its route for sessions joins the turns into one record, so each needs a request of its own.
        for turn in turns:
            body = {"content": with_speaker(turn), "store": owner, "metadata": {"turn": turn.id}}
            reply = self.client.post("/api/memories", body)
            if not reply["success"] and "duplicate" not in reply["message"].lower():
                raise RuntimeError(reply["message"])

    def search(self, owner: str, question: Question, limit: int = 10) -> list[Any]:
        return self.client.post("/api/search", {"query": question.text, "n_results": limit, "store": owner})["results"]

    def credit(self, results: list[Any]) -> list[str]:
        return [result["memory"]["metadata"]["turn"] for result in results]


@contextmanager
def start(peers: Path) -> Iterator[System]:
    python, port = python_with(peers / "mcp-memory-service", REQUIREMENTS), free_port()
    with tempfile.TemporaryDirectory() as scratch:
        env = peer_environment(**SETTINGS, MCP_MEMORY_BASE_DIR=scratch)
        with run_server([python, "-c", LAUNCHER, str(port)], env, Client(port), "/api/health") as service:
            yield McpMemory(service)
