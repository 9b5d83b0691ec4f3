"""Take a running service back to a backup, with the commands that an operator uses."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.service import environment
from bench.workload import Worker


@contextmanager
def restoring(data_dir: Path, workers: Sequence[Worker]) -> Iterator[None]:
    """Back up a SQLite store, and restore it after the block. What the block wrote is lost, but its erasures stand."""
    with TemporaryDirectory(prefix="recalld-bench-") as scratch:
        backup = str(Path(scratch) / "backup.db")
        _recalld(data_dir, "backup", backup)
        backed_up = [set(worker.kept) for worker in workers]
        yield
        _recalld(data_dir, "restore", backup, "--yes")
    for worker, records in zip(workers, backed_up, strict=True):
        worker.kept = [record for record in worker.kept if record in records]


def _recalld(data_dir: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "recalld", *arguments]
    result = subprocess.run(command, env=environment(data_dir), capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"recalld {arguments[0]} failed: {result.stdout}{result.stderr}")
