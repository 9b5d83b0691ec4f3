"""The records for a broad request: the profile, the last chat, the plans, or a history."""

import math
from collections.abc import Sequence
from datetime import date
from itertools import groupby

from recalld.domain.records import DAY, Owner, Record
from recalld.domain.results import Key, SearchResult
from recalld.services.memories.strongest import selection_of, strongest
from recalld.services.search.searcher import Searcher
from recalld.store.search import latest_turns, replaced_by
from recalld.text.dates import find_periods

_MOST_TURNS, _MOST_PLANS, _MOST_REPLACEMENTS = 300, 100, 6
_LONGEST_PLAN = 2000
_CHAT_GOES_ON = 30 * 60
# Set by hand: a plan that names no day is taken to lie ahead for this long.
_UNDATED_PLAN_LASTS = 90 * DAY


def profile(search: Searcher, limit: int) -> list[SearchResult]:
    """Return the memories that matter most, lasting ones first."""
    half_life = search.runtime.settings.half_life_days
    keys = [
        (owner.number, memory.number)
        for owner in _own(search)
        for memory in strongest(
            search.conn, selection_of(owner, search.moment, scopes=search.request.scopes), half_life, limit
        )
    ]
    return sorted(_in_order(search, keys)[:limit], key=lambda each: not each.record.scope)


def last_chat(search: Searcher, message: str, limit: int) -> list[SearchResult]:
    """Return what people said in the latest chat, evenly spaced if it is long, and the reply that ended it."""
    keys = [
        (owner.number, number)
        for owner in _own(search)
        for number in latest_turns(search.conn, owner.number, search.filters, search.moment, _MOST_TURNS)
    ]
    turns = sorted(_in_order(search, keys), key=lambda each: (each.record.occurred_at, each.key), reverse=True)
    by_chat: dict[tuple[int, str | date], list[SearchResult]] = {}
    for chat, some in groupby(turns, key=lambda each: _chat_of(each.record)):
        by_chat.setdefault(chat, []).extend(some)
    # The caller may have stored the very message, and so opened a new chat.
    chats = [chat for chat in by_chat.values() if all(each.record.text != message for each in chat[:2])] or [turns]
    ends = [chat[0].record.occurred_at for chat in chats[:2] if chat]
    # A chat that still goes on may be the one in which this is asked.
    may_be_this_one = len(ends) == 2 and ends[1] < search.today - _CHAT_GOES_ON < ends[0]
    wanted = chats[: 1 + may_be_this_one]
    return [each for chat in wanted for each in _sample(chat, limit // len(wanted))]


def upcoming(search: Searcher) -> list[SearchResult]:
    """Return the plans that lie ahead, the soonest first and those without a date last."""
    keys = search.on_topics(("type plan", "when"), _MOST_PLANS)
    dated = [(due, each) for each in _in_order(search, keys) if (due := _due(each.record, search.today))]
    return [each for _, each in sorted(dated, key=lambda pair: pair[0])]


def with_history(search: Searcher, result: SearchResult) -> list[SearchResult]:
    """Return a result and, latest first, the memories that it replaced, directly or through others."""
    found, numbers = [result], [result.key[1], *(link.number for link in (*result.stated, *result.stale))]
    for _ in range(_MOST_REPLACEMENTS):
        numbers = replaced_by(search.conn, result.key[0], numbers)[-_MOST_REPLACEMENTS:] if numbers else []
        found += _in_order(search, result.keys_of(numbers))
    return found


def is_over(record: Record, now: float) -> bool:
    """Whether a record names dates, and all of them have passed."""
    return max(_ends(record), default=math.inf) <= now


def _due(memory: Record, now: float) -> float | None:
    """When a plan ends: infinite if it does not say, and None if it is over."""
    ends = _ends(memory)
    if ahead := [end for end in ends or [memory.occurred_at] if end > now]:
        return min(ahead)
    is_plan = memory.type == "plan" or any(claim.type == "plan" for claim in memory.claims or ())
    return math.inf if is_plan and not ends and now - memory.occurred_at < _UNDATED_PLAN_LASTS else None


def _ends(record: Record) -> list[float]:
    return [each.end.timestamp() for each in find_periods(record.text[:_LONGEST_PLAN], record.local_time)]


def _sample(latest_first: Sequence[SearchResult], limit: int) -> list[SearchResult]:
    said = [each for each in latest_first if each.record.role == "user"]
    step = max(len(said) - 1, 1) / max(limit - 1, 1) if len(said) > limit else 1
    last_reply = [each for each in latest_first[:1] if each.record.role == "assistant"]
    return [*(said[round(at * step)] for at in range(min(len(said), limit))), *last_reply]


def _chat_of(turn: Record) -> tuple[int, str | date]:
    return turn.owner, turn.session_id or turn.local_time.date()


def _own(search: Searcher) -> list[Owner]:
    """The user, or the spaces where there is none."""
    return [owner for owner in search.owners.values() if owner.kind == "user"] or list(search.owners.values())


def _in_order(search: Searcher, keys: Sequence[Key]) -> list[SearchResult]:
    results = search.admit(keys)
    return [results[key] for key in keys if key in results]
