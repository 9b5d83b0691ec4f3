"""Puts a context together: the pins, the lines that are worth their tokens, and what must go with each."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from recalld import understanding
from recalld.domain.conditions import unless_missing
from recalld.domain.question import Purpose, Question
from recalld.domain.records import Filters, Record
from recalld.domain.results import Key, SearchResult
from recalld.schemas.context import Context, ContextRequest, Item, Reason
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.search import broad, choosing, service
from recalld.services.search.block import Block, BlockLine
from recalld.services.search.choosing import USUAL_LINE, Rated
from recalld.services.search.later import LaterStatements
from recalld.services.search.searcher import Searcher
from recalld.services.search.service import Ranking
from recalld.store.search import neighbour, pinned
from recalld.text import fence
from recalld.text.tokens import count_tokens
from recalld.understanding import asks, is_safety, says_something

# The tokens of a turn's excerpt, unless it very likely answers. Set on BEAM's fit half.
_TURN_TOKENS = 70
_LEAST_TURN_TOKENS = 40
_BESIDE_A_LIST, _MOST_TRACED = 4, 5
_NOTHING_ASKED = Ranking([], "none", [])

_Screen = Callable[[SearchResult], SearchResult | None]


class _Pick(NamedTuple):
    result: SearchResult
    reason: Reason
    share: float = 1
    """How much of the room for one record it may take."""


class _Recalled(NamedTuple):
    question: Question | None
    ranking: Ranking
    rated: list[Rated]


def assemble(runtime: Runtime, caller: Caller, request: ContextRequest) -> Context:
    """Build a context block from the pins and what the text needs or, without a text, the profile."""
    question = service.ask(runtime, request, request.text) if request.text.strip() else None
    purpose = question.purpose if question else "profile"
    # A filter on kinds could keep out the memory that took an old statement's place.
    history = bool(question and not request.kinds and choosing.wants_history(question))
    with runtime.database.read() as conn:
        search = Searcher(runtime, conn, caller, request, question, history=history)
        found = _find(search, request, question) if question else _Recalled(None, _NOTHING_ASKED, [])
        stable = _stable_block(search, request)
        stable_text = stable.text(stable_lines := stable.lines())
        block = _block(search, request, found, purpose, stable_lines, request.max_tokens - count_tokens(stable_text))
    lines = block.lines(by_time=purpose in ("timeline", "last_chat"))
    text = block.text(lines)
    return Context(
        query_id=service.identify(search, request.text),
        text=text,
        stable_text=stable_text,
        tokens=count_tokens(stable_text) + count_tokens(text),
        items=[_item(line, search.now) for line in (*stable_lines, *lines)],
        omitted_pins=stable.omitted_pins + block.omitted_pins,
        verdict=found.ranking.verdict,
        ambiguity=service.ambiguity(found.ranking.rivals),
    )


def _find(search: Searcher, request: ContextRequest, question: Question) -> _Recalled:
    candidates = choosing.candidates(search, question, request)
    ranking = service.decide(search, question, [each for each in candidates if not each.folded])
    rated = choosing.rated(search, question, candidates)
    return _Recalled(question, ranking, [each for each in rated if not _is_callers_own(each.result.record, request)])


def _stable_block(search: Searcher, request: ContextRequest) -> Block:
    """Return the pins of a split context. Which turn is like a pin depends on the message, so no such turn is here."""
    block = Block(request.max_tokens, [], [])
    return _with_pins(block, _pinned(search, _NOTHING_ASKED), LaterStatements(search)) if request.split else block


def _block(
    search: Searcher,
    request: ContextRequest,
    found: _Recalled,
    purpose: Purpose | None,
    stable: Sequence[BlockLine],
    budget: int,
) -> Block:
    question, ranking, rated = found
    later, pins = LaterStatements(search, question, rated), _pinned(search, ranking)
    block = Block(budget, question.terms if question else [], ranking.rivals)
    _with_pins(block, ([], []) if request.split else pins, later).note_doubt()
    for result in _still_to_follow(stable, later):
        block.add(result, "later", block.share)
    # A rival goes again, as the note of doubt speaks of its line.
    shown = {line.result.key for line in (*stable, *block.lines())} - {rival.key for rival in ranking.rivals}
    wants_advice = purpose == "task" and not (question and {"assistant", "past"} <= question.intent.cues)
    screen = partial(_as_shown, request, pins[0], wants_advice)
    chosen = _fit_to_show(_chosen(search, request, found, purpose, len(shown)), shown, screen)
    _fill(search, block, islice(chosen, request.limit), later, screen)
    return block


def _with_pins(block: Block, pins: tuple[list[SearchResult], list[SearchResult]], later: LaterStatements) -> Block:
    block.pin(*pins)
    for line in block.lines():
        block.add_later(line.result, later.of(line.result))
    return block


def _still_to_follow(lines: Sequence[BlockLine], later: LaterStatements) -> Iterator[SearchResult]:
    """Yield the later statements on these lines that neither are among them nor state one of them."""
    keys = {line.result.key for line in lines}
    for line in lines:
        for each in later.of(line.result):
            if keys.isdisjoint([each.key, *each.keys_of(link.number for link in each.stated)]):
                yield each


def _chosen(
    search: Searcher, request: ContextRequest, found: _Recalled, purpose: Purpose | None, pins: int
) -> Iterator[_Pick]:
    """Yield the records that should get a line, the most wanted first. The profile leads with the `pins`."""
    question, ranking, rated = found
    yield from (_Pick(each, "relevant") for each in ranking.rivals)
    most = request.limit or max(request.max_tokens // USUAL_LINE, 1)
    if purpose == "last_chat":
        yield from (_Pick(each, purpose, 0) for each in broad.last_chat(search, request.text, max(most // 2, 1)))
    worthy = choosing.worth_a_line(rated, request.max_tokens, question.wanted if question else None)
    if purpose == "upcoming":
        yield from (_Pick(each, purpose) for each in broad.upcoming(search))
        worthy = [each for each in worthy if not broad.is_over(each.result.record, search.today)]
    # These lists know best, but a bio for a job should lead with the job, and a cancellation is no plan.
    worthy = worthy[: _BESIDE_A_LIST if purpose in ("profile", "upcoming", "last_chat") else None]
    worthy.sort(key=lambda each: _authority(each.result.record), reverse=True)
    for at, (result, worth) in enumerate(worthy):
        share = worth if result.record.kind == "event" else 1
        history = broad.with_history(search, result) if purpose == "timeline" and at < _MOST_TRACED else [result]
        yield from (_Pick(each, "relevant", share) for each in history)
    if purpose == "profile":
        yield from (_Pick(each, purpose) for each in broad.profile(search, pins + 2 * most))


def _authority(record: Record) -> tuple[bool, bool]:
    return record.namespace == "policy", record.kind == "memory" and bool(record.scope)


def _is_callers_own(record: Record, request: ContextRequest) -> bool:
    """The caller has its own system prompt, and may have stored the very message that it now asks about."""
    return record.role in ("system", "developer") or (record.kind == "event" and record.text == request.text)


def _as_shown(
    request: ContextRequest, safety: Sequence[SearchResult], wants_advice: bool, result: SearchResult
) -> SearchResult | None:
    """Leave out what the caller has already, and advice that was given without knowing of a safety fact."""
    record = result.record
    if _is_callers_own(record, request):
        return None
    unknown = [
        each.record for each in safety if record.role == "assistant" and record.occurred_at <= each.record.occurred_at
    ]
    if not unknown:
        return result
    if wants_advice:
        return None
    return result._replace(record=replace(record, text=understanding.without_hazards(record.text, unknown)))


def _fit_to_show(chosen: Iterable[_Pick], shown: Collection[Key], screen: _Screen) -> Iterator[_Pick]:
    """Yield each choice once and as it may be shown, unless it is shown already."""
    seen = set(shown)
    for choice in chosen:
        if choice.result.key not in seen and (result := screen(choice.result)):
            seen.add(result.key)
            yield choice._replace(result=result)


def _fill(search: Searcher, block: Block, chosen: Iterable[_Pick], later: LaterStatements, screen: _Screen) -> None:
    for result, reason, share in chosen:
        if block.is_full:
            return
        # Half of a function is of little use.
        room = block.share if fence.has_layout(result.record.text) and share > 0.2 else round(share * block.share)
        line = block.add(result, reason, max(room, _TURN_TOKENS), later.of(result))
        adjacent = _neighbour(search, line) if line and reason == "relevant" else None
        adjacent = screen(adjacent) if adjacent else None
        if adjacent and block.add(adjacent, "neighbour", _LEAST_TURN_TOKENS, later.of(adjacent)):
            block.join(result, adjacent)


def _item(line: BlockLine, now: float) -> Item:
    fields = service.result_fields(line.result, now)
    return Item.model_validate(
        fields | {"text": line.quote, "pinned": line.result.record.pinned, "reason": line.reason}
    )


def _pinned(search: Searcher, ranking: Ranking) -> tuple[list[SearchResult], list[SearchResult]]:
    """Return the safety pins and the others. In each, a user's own come first, then those that bear on the request."""
    keys = [(owner, number) for owner in search.owners for number in pinned(search.conn, owner)]
    found = {result.key: result for result in ranking.results}

    def order(result: SearchResult) -> tuple[bool | float, ...]:
        memory, own = result.record, result.owner.kind == "user"
        return bool(memory.scope), own, result.fits, memory.type == "instruction", memory.weight, memory.occurred_at

    pins = search.admit(keys, _pin_filters(search)).values()
    ordered = sorted((found.get(result.key, result) for result in pins), key=order, reverse=True)
    safety = [result for result in ordered if is_safety(result.record)]
    return safety, [result for result in ordered if not is_safety(result.record)]


def _pin_filters(search: Searcher) -> Filters:
    """Return the filters for pins, which ignore when and in which chat a thing was said, and metadata that it lacks.

    An allergy holds in every chat.
    """
    until = search.moment if search.request.as_of else None
    condition = search.filters.condition and unless_missing(search.filters.condition)
    return replace(
        search.filters,
        condition=condition,
        session_id=None,
        exclude_session_id=None,
        since=None,
        until=until,
        ends_after=search.moment,
    )


def _neighbour(search: Searcher, line: BlockLine) -> SearchResult | None:
    """Return a person's answer to a line that asks, or the question behind an answer that says nothing alone."""
    event = line.result.record
    if event.kind != "event" or event.session_id is None:
        return None
    is_question = asks(line.quote)
    if not is_question and says_something(line.quote):
        return None
    number = neighbour(search.conn, event, after=is_question)
    adjacent = search.admit([(event.owner, number)]).get((event.owner, number)) if number else None
    if not adjacent or (adjacent.record.role != "user" if is_question else not asks(adjacent.record.text)):
        return None
    end = len(adjacent.record.text)
    return adjacent if is_question else adjacent._replace(span=(end - 1, end))
