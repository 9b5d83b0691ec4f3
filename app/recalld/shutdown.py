"""Ends the process in a bounded time after SIGTERM or Ctrl+C. The times count from the signal."""

import logging
import os
import signal
import threading
import time
from types import FrameType

from recalld.services.core.runtime import Runtime

FINISH_SECONDS = 15
"""Open requests may finish. Then nothing more is committed, so a write either has its success or fails with 503."""
CANCEL_SECONDS = 25
"""The server cancels the requests that have still not answered."""
EXIT_SECONDS = 28
"""The process exits without waiting for threads, such as one that waits for an LLM."""

_log = logging.getLogger(__name__)


def watch_signals(runtime: Runtime) -> None:
    """Start the countdown when the server is told to stop. Call it once the server has set its own handlers."""
    if threading.current_thread() is not threading.main_thread():
        return
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}

    def handle(number: int, frame: FrameType | None) -> None:
        threading.Thread(target=_count_down, args=(runtime,), daemon=True).start()
        if callable(servers := handlers[signal.Signals(number)]):
            servers(number, frame)

    for number, handler in handlers.items():
        if callable(handler):
            signal.signal(number, handle)


def _count_down(runtime: Runtime) -> None:
    time.sleep(FINISH_SECONDS)
    # On a thread of its own, as interrupting a database that does not answer can block.
    threading.Thread(target=runtime.halt, daemon=True).start()
    time.sleep(EXIT_SECONDS - FINISH_SECONDS)
    _log.warning("The service exits without waiting for its remaining work. Jobs go on at the next start.")
    os._exit(0)
