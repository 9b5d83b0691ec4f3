"""Choosing what goes into a context block, within its budget."""

from collections.abc import Sequence
from dataclasses import replace

from recalld.domain.conditions import unless_missing
from recalld.domain.question import Question
from recalld.domain.records import Filters
from recalld.domain.results import Key, SearchResult
from recalld.schemas.context import Context, ContextRequest, Item
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.memories.strongest import selection_of, strongest
from recalld.services.search import service
from recalld.services.search.block import Block, BlockLine
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.searcher import Searcher
from recalld.services.search.second_hop import ANSWERED_THRESHOLD
from recalld.services.search.service import Ranking
from recalld.store.search import neighbour, pinned
from recalld.text.tokens import count_tokens
from recalld.understanding import asks, is_safety

# The relevance from which a message is about something stored. Set by hand, clear of the floor.
_ON_TOPIC_THRESHOLD = RELEVANCE_FLOOR * 2
# The score from which a result may support an answer. Set by hand, under the floor: partial evidence scores low.
_SUPPORT_THRESHOLD = RELEVANCE_FLOOR / 5
_MOST_SHORT_ANSWER_WORDS = 25
# How much the reply must depend on who asks for background to be added. Set by hand, low as a memory is a short line.
_PERSONAL_THRESHOLD = 0.1
_MOST_BACKGROUND = 8
_MOST_FOLLOWERS = 2


def assemble(runtime: Runtime, caller: Caller, request: ContextRequest) -> Context:
    """Build a context block from the pins and the relevant results or, without a text, the strongest memories."""
    question = service.ask(runtime, request, request.text) if request.text.strip() else None
    with runtime.database.read() as conn:
        search = Searcher(runtime, conn, caller, request, question)
        ranking = service.decide(search, question) if question else Ranking([], "none", [])
        stable = _stable_block(search, request)
        stable_text = stable.text()
        block = Block(
            request.max_tokens - count_tokens(stable_text), question.terms if question else [], ranking.rivals
        )
        if not request.split:
            block.pin(*_pinned(search, ranking))
        # A rival goes again, as the note of doubt speaks of its line.
        shown = {line.result.key for line in stable.lines()} - {rival.key for rival in ranking.rivals}
        results = _relevant(ranking, question, request.text) if question else _profile(search)
        _fill(search, block, [result for result in results if result.key not in shown])
    text = block.text()
    return Context(
        query_id=service.identify(search, request.text),
        text=text,
        stable_text=stable_text,
        tokens=count_tokens(stable_text) + count_tokens(text),
        items=[_item(line, search.now) for line in (*stable.lines(), *block.lines())],
        omitted_pins=stable.omitted_pins + block.omitted_pins,
        verdict=ranking.verdict,
        ambiguity=service.ambiguity(ranking.rivals),
    )


def _stable_block(search: Searcher, request: ContextRequest) -> Block:
    """Return the pins of a split context in a block that no message changes, so that a prompt cache can keep it."""
    block = Block(request.max_tokens, [], [])
    if request.split:
        block.pin(*_pinned(search, Ranking([], "none", [])))
        _fill(search, block, [])
    return block


def _relevant(ranking: Ranking, question: Question, message: str) -> list[SearchResult]:
    """Select the results that get a line.

    System messages and the message itself are left out: the caller has its own system prompt, and may have stored the
    very message that it now asks about.
    """
    relevances = [result.relevance for result in ranking.results] if ranking.verdict != "none" else [0.0]
    # Many equally good records share their relevance.
    is_on_topic = max(relevances) >= _ON_TOPIC_THRESHOLD or sum(relevances) >= 2 * _ON_TOPIC_THRESHOLD
    background = _background(ranking.results, question)
    return [
        result
        for result in ranking.results
        if result.fits or result.key in background or (is_on_topic and _may_support(result))
        if result.record.role not in ("system", "developer")
        if result.record.kind != "event" or result.record.text != message
    ]


def _background(results: Sequence[SearchResult], question: Question) -> list[Key]:
    """Return the memories to add as background to a request that no result answers.

    The ranker seldom knows which fact a request turns on. A memory is a short line, so the likeliest few all go.
    """
    is_answered = any(result.fits and result.relevance >= ANSWERED_THRESHOLD for result in results)
    if is_answered or (question.need or 0) < _PERSONAL_THRESHOLD or question.intent.looks_up:
        return []
    memories = (result for result in results[:_MOST_BACKGROUND] if result.record.kind == "memory")
    return [result.key for result in memories if not (result.refuted or result.record.pinned)]


def _may_support(result: SearchResult) -> bool:
    """Whether a result that does not fit may still hold part of the answer.

    Chat and documents spread an answer over several records, of which the ranker is less sure.
    """
    is_posted = result.record.kind == "memory" and not result.record.captured
    return result.score >= _SUPPORT_THRESHOLD and not (result.refuted or is_posted)


def _profile(search: Searcher) -> list[SearchResult]:
    half_life, limit = search.runtime.settings.half_life_days, search.request.limit
    users = [owner for owner in search.owners.values() if owner.kind == "user"]
    keys = [
        (owner.number, memory.number)
        for owner in users or search.owners.values()
        for memory in strongest(
            search.conn, selection_of(owner, search.moment, scopes=search.request.scopes), half_life, limit
        )
    ]
    results = search.admit(keys)
    return sorted([results[key] for key in keys if key in results][:limit], key=lambda each: not each.record.scope)


def _fill(search: Searcher, block: Block, results: Sequence[SearchResult]) -> None:
    block.note_doubt()
    for line in block.lines():
        _add_followers(search, block, line.result)
    for result in sorted(results, key=lambda result: result.record.namespace != "policy"):
        if not block.add(result):
            continue
        _add_followers(search, block, result)
        if adjacent := _neighbour(search, result):
            block.add(adjacent, beside=result)


def _add_followers(search: Searcher, block: Block, result: SearchResult) -> None:
    """Add the latest memories that may have changed a result's fact, so that a missed change only costs a line."""
    latest = sorted(result.followers, key=lambda link: link.occurred_at)[-_MOST_FOLLOWERS:]
    for follower in search.admit(result.keys_of(link.number for link in latest)).values() if latest else ():
        block.add(follower, beside=result)


def _item(line: BlockLine, now: float) -> Item:
    fields = service.result_fields(line.result, now)
    return Item.model_validate(fields | {"text": line.quote, "pinned": line.result.record.pinned})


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


def _neighbour(search: Searcher, result: SearchResult) -> SearchResult | None:
    """Return the answer to a turn that asks, or the question behind a short answer."""
    event = result.record
    if event.kind != "event" or event.session_id is None:
        return None
    is_question = asks(event.text)
    if not is_question and len(event.text.split(maxsplit=_MOST_SHORT_ANSWER_WORDS)) > _MOST_SHORT_ANSWER_WORDS:
        return None
    number = neighbour(search.conn, event, after=is_question)
    adjacent = search.admit([(event.owner, number)]).get((event.owner, number)) if number else None
    return adjacent if adjacent and (is_question or asks(adjacent.record.text)) else None
