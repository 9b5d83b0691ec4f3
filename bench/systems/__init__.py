"""recalld and its peers behind one interface, so that each gets the same work."""

import argparse
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from bench.systems import hindsight, mcp_memory, mem0
from bench.systems.base import System

PEERS: dict[str, Callable[[Path], AbstractContextManager[System]]] = {
    "mcp-memory-service": mcp_memory.start,
    "mem0": mem0.start,
    "hindsight": partial(hindsight.start, rerank=True),
    "hindsight-unranked": partial(hindsight.start, rerank=False),
}
"""Each takes the folder that holds the peers' environments."""


def add_environments_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--environments", type=Path, default=Path(".venv-peers"), help="where the peers are installed")
