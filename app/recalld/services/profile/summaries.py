"""Summaries, made on request from the memories that hold now, so that none can show a superseded or erased fact."""

import time
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter

from recalld.domain.records import Record, seen_from
from recalld.domain.strength import strength
from recalld.ranking.coverage import SummaryLine, choose
from recalld.schemas.summaries import Summary, SummaryRequest
from recalld.services.core.access import Caller, find_owner
from recalld.services.core.runtime import Runtime
from recalld.services.memories.strongest import strongest
from recalld.services.profile.lines import as_line
from recalld.services.profile.summaries_llm import written_summary
from recalld.store import current, topics
from recalld.store.current import Brief, Selection
from recalld.store.database import Connection
from recalld.text.terms import terms
from recalld.text.tokens import count_tokens
from recalld.understanding import is_essential, is_lasting

_SHORTEST_LINE_TOKENS = 3
_LEAST_CANDIDATES = 100
_MATERIAL_PER_BUDGET = 3
_LASTING_BOOST, _ESSENTIAL_BOOST = 2.0, 1.5
_CANDIDATE_DISCOUNT = 0.8
_HAPPENING_DISCOUNT = 0.6


def get(runtime: Runtime, caller: Caller, request: SummaryRequest) -> Summary:
    """Return a summary at the requested level, written by the LLM if there is one and the level has a budget."""
    settings = runtime.settings
    budget = settings.summary_l0_tokens if request.level == "l0" else settings.summary_l1_tokens
    with runtime.database.read() as conn:
        if not (owner := find_owner(conn, caller, request.owner)):
            return Summary(level=request.level)
        selection = Selection(
            owner, time.time(), request.namespace, request.session_id, scopes=seen_from(*request.scopes)
        )
        if request.level == "l2":
            return _everything(current.by_topic(conn, selection), selection.now)
        memories, lines = _candidates(conn, selection, settings.half_life_days, budget)
    summary = partial(_summary, request)
    if runtime.llm and (material := [memories[at] for at in choose(lines, _MATERIAL_PER_BUDGET * budget)]):
        text, sources = written_summary(runtime, material, budget, selection.now)
        if text:
            return summary(text, sources).model_copy(update={"written_by": "llm"})
    chosen = sorted(_by_topic(choose(lines, budget), lines), key=lambda at: not memories[at].scope)
    return summary("\n".join(as_line(memories[at], selection.now) for at in chosen), [memories[at] for at in chosen])


def _candidates(
    conn: Connection, selection: Selection, half_life_days: float, budget: int
) -> tuple[list[Record], list[SummaryLine]]:
    memories = strongest(conn, selection, half_life_days, max(_LEAST_CANDIDATES, budget // _SHORTEST_LINE_TOKENS))
    topic_of = topics.of(conn, selection.owner.number, [memory.number for memory in memories])
    return memories, [
        _line(each, selection, half_life_days, topic_of.get(each.number, each.number)) for each in memories
    ]


def _line(memory: Record, selection: Selection, half_life_days: float, topic: int) -> SummaryLine:
    lasts, text = is_lasting(memory), as_line(memory, selection.now)
    score = (
        memory.weight * _LASTING_BOOST if lasts else strength(memory, selection.owner, selection.now, half_life_days)
    )
    score *= _ESSENTIAL_BOOST if is_essential(memory) else 1
    score *= _CANDIDATE_DISCOUNT if memory.candidate else 1
    score *= _HAPPENING_DISCOUNT if memory.type == "happening" else 1
    return SummaryLine(
        frozenset(terms(text)), count_tokens(f"{text}\n"), score * memory.confidence, topic, first=memory.pinned
    )


def _by_topic(chosen: list[int], lines: Sequence[SummaryLine]) -> list[int]:
    """Group the chosen lines by topic, each topic at the position of its best line."""
    first_position = {lines[at].topic: position for position, at in reversed(list(enumerate(chosen)))}
    return sorted(chosen, key=lambda at: (not lines[at].first, first_position[lines[at].topic]))


def _everything(memories: list[Brief], now: float) -> Summary:
    """Return the `l2` summary: every memory, with a blank line between topics."""
    grouped = groupby(memories, attrgetter("topic"))
    text = "\n\n".join("\n".join(as_line(memory, now) for memory in topic) for _, topic in grouped)
    return Summary(text=text, tokens=count_tokens(text), source_ids=[memory.id for memory in memories], level="l2")


def _summary(request: SummaryRequest, text: str, sources: Sequence[Record]) -> Summary:
    return Summary(text=text, tokens=count_tokens(text), source_ids=[each.id for each in sources], level=request.level)
