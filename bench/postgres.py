"""Run a command beside a scratch PostgreSQL server, whose address it finds in RECALLD_TEST_DATABASE_URL.

    python -m bench.postgres pytest

`initdb` and `pg_ctl` must be on the PATH, with pgvector installed.
"""

import argparse
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bench.service import free_port

# PostgreSQL does not run as root.
USER = "nobody" if os.geteuid() == 0 else None
SCRATCH = "scratch"


@dataclass(frozen=True)
class Postgres:
    folder: Path
    port: int

    @property
    def password(self) -> str:
        return (self.folder / "password").read_text()

    @property
    def url(self) -> str:
        return f"postgresql://postgres:{self.password}@127.0.0.1:{self.port}/postgres"

    @property
    def pid(self) -> int:
        return int((self.folder / "data" / "postmaster.pid").read_text().split()[0])

    def create(self) -> None:
        (self.folder / "password").write_text(secrets.token_hex(8))
        if USER:
            shutil.chown(self.folder, USER)
        self._run("initdb", "-U", "postgres", "--pwfile=password", "--auth=scram-sha-256", "-E", "UTF8", "--no-sync")

    def control(self, action: str, mode: str = "fast") -> None:
        """`start`, `stop` or `restart`. The mode `immediate` is a crash."""
        options = f"-p {self.port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", action, "--wait", "--mode", mode, "--log", "log", "-o", options)

    def _run(self, program: str, *arguments: str) -> None:
        if not (path := shutil.which(program)):
            raise SystemExit(f"{program} is not on the PATH. Install PostgreSQL and pgvector.")
        command = [path, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=USER, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def postgres_in(folder: Path, stop: str = "fast") -> Iterator[Postgres]:
    """A server with PostgreSQL's default settings on the data in this folder, which is made if it is not there."""
    server = Postgres(folder, free_port())
    if not (folder / "data").exists():
        folder.mkdir(parents=True, exist_ok=True)
        server.create()
    server.control("start")
    try:
        yield server
    finally:
        server.control("stop", stop)


@contextmanager
def scratch_postgres() -> Iterator[Postgres]:
    with (
        tempfile.TemporaryDirectory(prefix="recalld-postgres-") as folder,
        postgres_in(Path(folder), "immediate") as server,
    ):
        yield server


def add_postgres_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--postgres", nargs="?", const=SCRATCH, metavar="URL", help="use this empty database, or a scratch server"
    )


@contextmanager
def database_settings(option: str | None) -> Iterator[dict[str, str]]:
    """recalld's settings for the value of `--postgres`."""
    if option == SCRATCH:
        with scratch_postgres() as server:
            yield {"database_url": server.url}
    else:
        yield {"database_url": option} if option else {}


def main() -> int:
    with scratch_postgres() as server:
        return subprocess.call(sys.argv[1:], env=os.environ | {"RECALLD_TEST_DATABASE_URL": server.url})


if __name__ == "__main__":
    sys.exit(main())
