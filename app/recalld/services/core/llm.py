"""Asking the LLM on an owner's behalf. A failure is counted and logged, and the caller goes on without."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from recalld.inference.llm_errors import LLMError
from recalld.services.core import metrics
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.store import counters

if TYPE_CHECKING:
    from recalld.inference.llm import LLM

T = TypeVar("T")

REQUESTS = "llm_requests"
FAILURES = "llm_failures."

_log = logging.getLogger(__name__)


def consult(runtime: Runtime, owner: int, ask: Callable[["LLM"], T]) -> T | None:
    """None if no LLM is set or it fails. Never call it inside a transaction."""
    if runtime.llm is None:
        return None
    try:
        with metrics.LLM_SECONDS.time():
            answer = ask(runtime.llm)
    except LLMError as error:
        _count(runtime, owner, REQUESTS)
        report(runtime, owner, error)
        return None
    _count(runtime, owner, REQUESTS)
    return answer


def report(runtime: Runtime, owner: int, error: LLMError) -> None:
    """Log and count a failure of the LLM."""
    _log.warning("The built-in way stands in for the LLM. %s", error, extra={"fields": {"failure": error.kind}})
    metrics.LLM_FAILURES.labels(error.kind).inc()
    _count(runtime, owner, FAILURES + error.kind)


def _count(runtime: Runtime, owner: int, name: str) -> None:
    def work(ledger: Ledger) -> None:
        counters.add(ledger.conn, ledger.lock(owner).number, {name: 1})

    transact(runtime, work)
