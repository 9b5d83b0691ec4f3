"""Reads records into the graph. Writes do not wait for it: it follows behind them, by record number."""

from collections.abc import Iterator
from itertools import accumulate

from recalld.domain.records import Record
from recalld.services.core import mentions
from recalld.services.core.access import lock_for_job
from recalld.services.core.mentions import GraphRows
from recalld.services.core.runtime import Runtime
from recalld.services.graph.linking_llm import read_with_llm
from recalld.store import graph, records

RULES, LLM = "rules", "llm"
_BATCH = 100
_BATCH_CHARACTERS = 50_000


def steps(runtime: Runtime, owner: int) -> Iterator[None]:
    """Link all unread records, then add the LLM's relations. Yield after each step of this background work."""
    yield from catch_up(runtime, owner)
    if runtime.llm is not None:
        yield from _improve(runtime, owner)


def catch_up(runtime: Runtime, owner: int) -> Iterator[None]:
    """Link the owner's unread records by rule, yielding after each batch."""
    while batch := _unread(runtime, owner, RULES):
        _commit(runtime, owner, RULES, batch[-1].number, list(map(mentions.read, batch)))
        yield


def _improve(runtime: Runtime, owner: int) -> Iterator[None]:
    while batch := _unread(runtime, owner, LLM):
        for memory in (each for each in batch if each.kind == "memory"):
            _commit(runtime, owner, LLM, memory.number, [read_with_llm(runtime, memory)])
            yield
        _commit(runtime, owner, LLM, batch[-1].number, [])


def _unread(runtime: Runtime, owner: int, reader: str) -> list[Record]:
    with runtime.database.read() as conn:
        batch = graph.unread(conn, owner, reader, _BATCH)
    before = accumulate((len(record.text) for record in batch), initial=0)
    return [record for record, size in zip(batch, before, strict=False) if size < _BATCH_CHARACTERS]


def _commit(runtime: Runtime, owner: int, reader: str, last: int, readings: list[GraphRows]) -> None:
    with runtime.database.write() as conn:
        if lock_for_job(conn, owner):
            stored = records.numbered(conn, owner, [each.record.number for each in readings])
            texts = {number: record.text for number, record in stored.items()}
            mentions.store(
                conn, owner, [each for each in readings if texts.get(each.record.number) == each.record.text]
            )
            graph.mark_read(conn, owner, reader, last)
