"""A scratch PgBouncer in front of a PostgreSQL server. `pgbouncer` must be on the PATH or in /usr/sbin."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import make_url

from bench.postgres import USER
from bench.service import free_port

PROGRAM = shutil.which("pgbouncer", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")
_CONFIGURATION = """[databases]
* = host={url.host} port={server_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = {mode}
"""


@contextmanager
def behind_pgbouncer(database_url: str, mode: str = "session") -> Iterator[str]:
    """Yield the URL of the same database through a PgBouncer that has its default settings."""
    url, port = make_url(database_url), free_port()
    with tempfile.TemporaryDirectory(prefix="recalld-pgbouncer-") as folder:
        Path(folder, "users").write_text(f'"{url.username}" "{url.password or ""}"\n')
        Path(folder, "ini").write_text(
            _CONFIGURATION.format(url=url, server_port=url.port or 5432, port=port, mode=mode)
        )
        if USER:
            shutil.chown(folder, USER)
        with subprocess.Popen([PROGRAM, "--quiet", "ini"], cwd=folder, user=USER) as process:
            try:
                while not _is_listening(port):
                    if process.poll() is not None:
                        raise SystemExit("PgBouncer did not start.")
                    time.sleep(0.02)
                yield url.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
            finally:
                process.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
