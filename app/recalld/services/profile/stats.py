"""Counts and rates for one owner, or for all that a key reaches."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import get_args

from recalld.domain.records import Kind, Status
from recalld.schemas.stats import Amount, Jobs, LLMUse, Rates, Stats, StatsRequest
from recalld.services.core import llm, unreadable
from recalld.services.core.access import Caller, find_owners
from recalld.services.core.accesses import write_accesses
from recalld.services.core.runtime import Runtime
from recalld.services.events import service as events
from recalld.store import stats
from recalld.store.database import Connection
from recalld.store.stats import Group, Reach

_CHARACTERS_PER_TOKEN = 4


def get(runtime: Runtime, caller: Caller, request: StatsRequest) -> Stats:
    """Return the stats of the named owner, or of all that the caller reaches."""
    write_accesses(runtime)
    with runtime.database.read() as conn:
        reach = _reach(conn, caller, request)
        groups, counts, backlog = (
            stats.groups(conn, reach, time.time()),
            stats.counts(conn, reach),
            stats.backlog(conn, reach),
        )
        waiting = stats.waiting_records(conn, reach, events.JOB)
    memories = [group for group in groups if group.kind == "memory"]
    return Stats(
        kinds=_amounts(groups, lambda group: group.kind, get_args(Kind)),
        namespaces=_amounts(groups, lambda group: group.namespace),
        statuses=_amounts(memories, lambda group: group.status, get_args(Status)),
        queries=counts.get("queries", 0),
        feedback=counts.get("feedback", 0),
        rates=_rates(memories, counts),
        jobs=Jobs(**backlog._asdict(), messages=waiting),
        llm=_llm_use(runtime, counts),
        unreadable=unreadable.report(counts),
    )


def _reach(conn: Connection, caller: Caller, request: StatsRequest) -> Reach:
    names = [request.owner] if request.owner else caller.bound_to
    return Reach(caller.tenant, None if names is None else [owner.number for owner in find_owners(conn, caller, names)])


def _amounts(
    groups: Iterable[Group], key: Callable[[Group], str | None], always: Sequence[str] = ()
) -> dict[str, Amount]:
    amounts = {name: Amount() for name in always}
    for group in groups:
        if name := key(group):
            amount = amounts.setdefault(name, Amount())
            amount.count += group.records
            amount.tokens += -(-group.characters // _CHARACTERS_PER_TOKEN)
    return amounts


def _rates(memories: Sequence[Group], counts: Mapping[str, int]) -> Rates:
    expired = sum(group.records for group in memories if group.status == "expired")
    captured = sum(group.captured for group in memories)
    return Rates(
        expiry=_share(expired, sum(group.records for group in memories)),
        promotion=_share(captured - sum(group.candidates for group in memories), captured),
        feedback=_share(counts.get("feedback", 0), counts.get("queries", 0)),
        positive_feedback=_share(counts.get("positive_feedback", 0), counts.get("feedback", 0)),
    )


def _llm_use(runtime: Runtime, counts: Mapping[str, int]) -> LLMUse:
    prefix = llm.FAILURES
    failures = {name.removeprefix(prefix): count for name, count in counts.items() if name.startswith(prefix)}
    return LLMUse(
        configured=runtime.llm is not None,
        requests=counts.get(llm.REQUESTS, 0),
        failures=sum(failures.values()),
        failures_by_kind=failures,
    )


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None
