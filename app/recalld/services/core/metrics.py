"""The metrics that a process counts as it works."""

from collections.abc import Iterable
from typing import get_args

from prometheus_client import Counter, Histogram

from recalld.inference.llm_errors import Failure

JOB_FAILURES = Counter("recalld_job_failures", "Failed attempts at background jobs", ["kind"])
LLM_FAILURES = Counter("recalld_llm_failures", "Times that the built-in way stood in for the LLM", ["kind"])
LLM_SECONDS = Histogram("recalld_llm_request_seconds", "Time of a call to the LLM", buckets=(0.25, 1, 2.5, 5, 15, 60))


def start_at_zero(job_kinds: Iterable[str]) -> None:
    """Publish each total before its first failure, which Prometheus would otherwise not see as an increase."""
    for counter, kinds in ((JOB_FAILURES, job_kinds), (LLM_FAILURES, get_args(Failure))):
        for kind in kinds:
            counter.labels(kind)
