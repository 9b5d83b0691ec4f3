"""Choosing what goes into a context block, within its budget."""

import re
from collections.abc import Sequence
from dataclasses import replace

from recalld.understanding.questions.asking import looks_up
from recalld.text.tokens import count_tokens
from recalld.services.search.block import Block
from recalld.services.search.block import Line
from recalld.domain.results import Place
from recalld.ranking.question import Question
from recalld.domain.records import Filters
from recalld.domain.records import Record
from recalld.schemas.context import Context, ContextRequest, Item
from recalld.services.core.access import Caller
from recalld.services.profile import service as profile
from recalld.services.core.runtime import Runtime
from recalld.services.search import service as queries
from recalld.services.search.service import Outcome
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.scope import Searching
from recalld.store import search as results

# It only gives room to what is pinned already, so it can be wider than what capture pins by itself.
_SAFETY = re.compile(
    r"allerg|anaphyla|epi-?pen|c(?:o)?eliac|intoleran|medicat|prescri|diabet|epilep|asthma|pregnan|pacemaker"
    r"|\d ?mg\b|\btak(?:es?|ing) \w+(?:in|ol|ine|pril)\b",
    re.IGNORECASE,
)
_ON_TOPIC = RELEVANCE_FLOOR * 2
_WORTH_A_LINE = RELEVANCE_FLOOR / 5
_SHORT_ANSWER_WORDS = 25
_DEPENDS_ON_WHO_ASKS = 0.1
_BACKGROUND = 8
_ANSWERED = 0.5


def assemble(runtime: Runtime, caller: Caller, request: ContextRequest) -> Context:
    question = queries.ask(runtime, request, request.text) if request.text.strip() else None
    with runtime.database.read() as conn:
        search = Searching(runtime, conn, caller, request, question)
        outcome = queries.decide(search, question) if question else Outcome([], "none", [])
        block = Block(request.max_tokens, question.terms if question else [], outcome.rivals)
        block.pin(*_pinned(search, outcome))
        _fill(search, block, _relevant(outcome, question, request.text) if question else _profile(search))
    text = block.text()
    return Context(
        query_id=queries.identify(search, request.text),
        text=text,
        tokens=count_tokens(text),
        items=[_item(line, search.now) for line in block.lines()],
        omitted_pins=block.omitted_pins,
        verdict=outcome.verdict,
        ambiguity=queries.ambiguity(outcome.rivals),
    )


def _relevant(outcome: Outcome, question: Question, message: str) -> list[Place]:
    """The caller has its own system prompt, and may have stored the very message that it now asks about."""
    relevances = [place.relevance for place in outcome.places] if outcome.verdict != "none" else [0.0]
    # Many equally good records share their relevance.
    is_on_topic = max(relevances) >= _ON_TOPIC or sum(relevances) >= 2 * _ON_TOPIC
    background = _background(outcome.places, question)
    return [
        place
        for place in outcome.places
        if place.fits or place in background or (is_on_topic and _may_support(place))
        if place.record.role not in ("system", "developer")
        if place.record.kind != "event" or place.record.text != message
    ]


def _background(places: Sequence[Place], question: Question) -> list[Place]:
    """The ranker seldom knows which fact a request turns on. A memory is a short line, so the likeliest few all go."""
    is_answered = any(place.fits and place.relevance >= _ANSWERED for place in places)
    if is_answered or (question.need or 0) < _DEPENDS_ON_WHO_ASKS or looks_up(question.text):
        return []
    memories = (place for place in places[:_BACKGROUND] if place.record.kind == "memory")
    return [place for place in memories if not (place.refuted or place.record.pinned)]


def _may_support(place: Place) -> bool:
    """Chat and documents spread an answer over several records, of which the ranker is less sure."""
    is_posted = place.record.kind == "memory" and not place.record.captured
    return place.score >= _WORTH_A_LINE and not (place.refuted or is_posted)


def _profile(search: Searching) -> list[Place]:
    half_life, limit = search.runtime.settings.half_life_days, search.request.limit
    users = [owner for owner in search.owners.values() if owner.kind == "user"]
    keys = [
        (owner.number, memory.number)
        for owner in users or search.owners.values()
        for memory in profile.strongest(search.conn, profile.scope_of(owner, search.moment), half_life, limit)
    ]
    places = search.admit(keys)
    return [places[key] for key in keys if key in places][:limit]


def _fill(search: Searching, block: Block, places: Sequence[Place]) -> None:
    block.note_doubt()
    for place in sorted(places, key=lambda place: place.record.namespace != "policy"):
        if block.add(place) and (neighbour := _neighbour(search, place)):
            block.add(neighbour, beside=place)


def _item(line: Line, now: float) -> Item:
    fields = queries.result_fields(line.place, now)
    return Item.model_validate(fields | {"text": line.quote, "pinned": line.place.record.pinned})


def _pinned(search: Searching, outcome: Outcome) -> tuple[list[Place], list[Place]]:
    """Return the safety pins and the others. In each, a user's own come first, then those that bear on the request."""
    keys = [(owner, number) for owner in search.owners for number in results.pinned(search.conn, owner)]
    found = {place.key: place for place in outcome.places}

    def order(place: Place) -> tuple[bool | float, ...]:
        memory, own = place.record, place.owner.kind == "user"
        return own, place.fits, memory.type == "instruction", memory.weight, memory.occurred_at

    pinned = search.admit(keys, _lasting(search)).values()
    ordered = sorted((found.get(place.key, place) for place in pinned), key=order, reverse=True)
    safety = [place for place in ordered if _is_safety(place.record)]
    return safety, [place for place in ordered if not _is_safety(place.record)]


def _is_safety(memory: Record) -> bool:
    return memory.type == "safety" or bool(_SAFETY.search(memory.text))


def _lasting(search: Searching) -> Filters:
    """The filters, but for those on when and in which chat a thing was said: an allergy holds in every chat."""
    until = search.moment if search.request.as_of else None
    return replace(
        search.filters, session_id=None, exclude_session_id=None, since=None, until=until, ends_after=search.moment
    )


def _neighbour(search: Searching, place: Place) -> Place | None:
    """The answer to a turn that asks, or the question behind a short answer."""
    event = place.record
    if event.kind != "event" or event.session_id is None:
        return None
    asks = _asks(event.text)
    if not asks and len(event.text.split(maxsplit=_SHORT_ANSWER_WORDS)) > _SHORT_ANSWER_WORDS:
        return None
    number = results.neighbour(search.conn, event, after=asks)
    neighbour = search.admit([(event.owner, number)]).get((event.owner, number)) if number else None
    return neighbour if neighbour and (asks or _asks(neighbour.record.text)) else None


def _asks(text: str) -> bool:
    return any(mark in text[-80:] for mark in "?？؟")
