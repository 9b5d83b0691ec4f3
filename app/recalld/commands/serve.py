import gc
import os
import signal
import socket
import sys
from tempfile import TemporaryDirectory
from typing import Any

import click

from recalld import heap, logs
from recalld.admin_key import find_admin_key
from recalld.errors import StartupError
from recalld.settings import Settings, load_settings, unknown_variables


@click.command("serve")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8420, type=click.IntRange(1, 65535))
@click.option("--workers", default=1, type=click.IntRange(1), help="Processes that share the database.")
def command(host: str, port: int, workers: int) -> None:
    """Migrate the database and serve."""
    for warning in unknown_variables():
        click.echo(warning, err=True)
    settings = load_settings()
    _check_address(host, port)
    # Uvicorn drains and then raises the signal again. Exiting by an exception closes the database.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # The matrices here are tiny, so BLAS threads would only take memory and compete with the model's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    heap.share_arenas()
    _serve(settings, host, port, workers)


def _serve(settings: Settings, host: str, port: int, workers: int) -> None:
    import uvicorn

    from recalld import shutdown
    from recalld.commands._http import server_options
    from recalld.services.core.runtime import open_runtime

    options: dict[str, Any] = {
        "host": host,
        "port": port,
        "log_config": logs.configuration(settings.log_level),
        "access_log": False,
        "server_header": False,
        "proxy_headers": False,
        "ws": "none",
        "timeout_graceful_shutdown": shutdown.CANCEL_SECONDS,
        **server_options(),
    }
    with open_runtime(settings) as runtime:
        _announce(settings, f"http://{host}:{port}")
        if workers == 1:
            from recalld.main import create_app

            app = create_app(runtime)
            # What start-up made lives for good, and walking it in each full collection would stall requests.
            gc.freeze()
            return uvicorn.run(app, **options)
    # Opening it has migrated, fetched the model and reported any fault, once. Each worker opens its own.
    del runtime
    heap.release_free_pages()
    with TemporaryDirectory(prefix="recalld-metrics-") as shared:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = shared
        return uvicorn.run("recalld.main:create_app", factory=True, workers=workers, **options)


def _check_address(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise StartupError(f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port.") from error


def _announce(settings: Settings, url: str) -> None:
    click.echo(f"recalld serves at {url}, with its data in {settings.data_dir}", err=True)
    if not settings.api_key:
        key = find_admin_key(settings) if sys.stderr.isatty() else "`recalld keys show` gives it"
        click.echo(f"Admin key: {key}", err=True)
