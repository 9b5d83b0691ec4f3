"""Consolidation: promotes candidates, merges repeats, groups topics and, with an LLM, settles disputes."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial

from recalld.domain.records import Owner
from recalld.schemas.consolidations import Consolidation, NewConsolidation
from recalld.services.core.access import Caller, find_owner
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.graph import linking
from recalld.services.upkeep import decay, job_kinds
from recalld.services.upkeep.disputes_llm import settle_disputes
from recalld.services.upkeep.topics import group_new
from recalld.store import records, topics, unsettled
from recalld.store.unsettled import Standing

_PAGE = 200


def consolidate(runtime: Runtime, caller: Caller, request: NewConsolidation) -> Consolidation:
    """Finish an owner's pending jobs, consolidate and apply decay now, and return what changed."""
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, request.owner, write=True)):
            return Consolidation()
        before = unsettled.standings(conn, owner.number)
    job_kinds.finish_all(runtime, owner.number)
    done: Counter[str] = Counter()
    for step in runtime.pools.paced(steps(runtime, owner), share=0.5):
        done.update(step)
    for _ in runtime.pools.paced(decay.mark_dormant(runtime, owner), share=0.5):
        pass
    with runtime.database.read() as conn:
        changed = _changes(before, unsettled.standings(conn, owner.number))
        return Consolidation(**done, **changed, topics=topics.count(conn, owner.number, time.time()))


def steps(runtime: Runtime, owner: Owner) -> Iterator[Mapping[str, int]]:
    """Consolidate one owner, yielding each step's counts so that the caller can pause in between."""
    yield from settle_disputes(runtime, owner)
    yield from group_new(runtime, owner)
    with runtime.database.read() as conn:
        supported = unsettled.supported_candidates(conn, owner.number, time.time())
    for start in range(0, len(supported), _PAGE):
        transact(runtime, partial(_promote, owner=owner.number, numbers=supported[start : start + _PAGE]))
        yield {}
    yield from ({} for _ in linking.steps(runtime, owner.number))


def _promote(ledger: Ledger, owner: int, numbers: list[int]) -> None:
    for memory in records.numbered(ledger.conn, ledger.lock(owner).number, numbers).values():
        if ledger.change(memory, candidate=False):
            ledger.log(memory, "promoted", "A repeat or feedback supports it.")


def _changes(before: Mapping[int, Standing], after: Mapping[int, Standing]) -> dict[str, int]:
    """Count the memories that were captured, promoted or made dormant.

    It compares two snapshots, because pending jobs promote and capture too.
    """
    pairs = [(before.get(number), new) for number, new in after.items()]
    return {
        "captured": sum(old is None and new.captured for old, new in pairs),
        "promoted": sum(old is not None and old.candidate and not new.candidate for old, new in pairs),
        "dormant": sum(new.dormant and not (old and old.dormant) for old, new in pairs),
    }
