"""The jobs that bring imported memories, and those of an older format, in line with any other."""

import time
from collections.abc import Sequence
from functools import partial

from recalld.domain.records import Owner
from recalld.services.core.jobs import JobKind
from recalld.services.core.ledger import Ledger, transact
from recalld.services.core.runtime import Runtime
from recalld.services.memories import judging, validity
from recalld.services.memories.changeset import Changeset
from recalld.store import jobs, records
from recalld.store.database import Connection
from recalld.store.jobs import Job

_JOB = "import"
_MEMORIES_PER_JOB = 20


def queue(conn: Connection, owner: int, unjudged: Sequence[int], ruled: Sequence[int]) -> None:
    """`unjudged` have not met the owner's other memories. `ruled` came with rulings, which decide their validity."""
    for judge, numbers in ((False, ruled), (True, unjudged)):
        for start in range(0, len(numbers), _MEMORIES_PER_JOB):
            jobs.add(
                conn, owner, _JOB, {"numbers": numbers[start : start + _MEMORIES_PER_JOB], "judge": judge}, time.time()
            )


def _settle(runtime: Runtime, owner: Owner, claimed: Sequence[Job]) -> None:
    for job in claimed:
        transact(runtime, partial(_settle_memories, job))


def _settle_memories(job: Job, ledger: Ledger) -> None:
    changeset = Changeset.within(ledger, job.owner)
    (judging.reconsider if job.payload["judge"] else validity.update)(changeset, job.payload["numbers"])
    judging.commit(ledger, changeset)


SETTLING = JobKind(_JOB, _settle, together=1)


def _read(runtime: Runtime, owner: Owner, claimed: Sequence[Job]) -> None:
    """Read memories that were stored without claims. It judges nothing again, so their status and rulings stay."""
    for job in claimed:
        transact(runtime, partial(_read_memories, job))


def _read_memories(job: Job, ledger: Ledger) -> None:
    ledger.lock(job.owner)
    memories = records.numbered(ledger.conn, job.owner, job.payload["numbers"]).values()
    # Saving the keywords renews the index entry and the claims, and spares the graph's splits and what an LLM added.
    ledger.save((memory, ["keywords"]) for memory in memories if memory.claims is None)


READING = JobKind("read", _read, together=1)
