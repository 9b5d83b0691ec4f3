"""Choosing what goes into a context block, within its budget."""

from dataclasses import replace

from recalld.ranking.block import Block
from recalld.ranking.places import Place
from recalld.ranking.weights import strength
from recalld.records import Filters
from recalld.schemas.context import Context, ContextRequest
from recalld.services import queries
from recalld.services.access import Caller
from recalld.services.queries import Outcome
from recalld.services.runtime import Runtime
from recalld.services.searching import Searching
from recalld.store import results

_SHORT_ANSWER_WORDS = 25


def assemble(runtime: Runtime, caller: Caller, request: ContextRequest) -> Context:
    question = queries.ask(runtime, request, request.text) if request.text.strip() else None
    with runtime.database.read() as conn:
        search = Searching(runtime, conn, caller, request)
        outcome = queries.decide(search, question) if question else Outcome([], "none", [])
        block = Block(request.max_tokens, question.terms if question else [])
        _fill(search, block, outcome)
        lines = block.lines()
        shown = queries.show(search, [line.place for line in lines])
    items = [
        each | {"text": line.quote, "pinned": line.place.record.pinned} for each, line in zip(shown, lines, strict=True)
    ]
    reply = {"query_id": queries.identify(search, request.text), "verdict": outcome.verdict, "items": items}
    return Context.model_validate(reply | block.written() | {"ambiguity": queries.ambiguity(outcome.rivals)})


def _fill(search: Searching, block: Block, outcome: Outcome) -> None:
    found = {place.key: place for place in outcome.places}
    block.pin([found.get(place.key, place) for place in _pinned(search)])
    relevant = [place for place in outcome.places if place.fits]
    for place in relevant:
        if place.record.namespace == "policy":
            block.add(place)
    block.doubt(outcome.rivals)
    for place in relevant:
        if block.add(place) and (neighbour := _neighbour(search, place)):
            block.add(neighbour, beside=place)


def _pinned(search: Searching) -> list[Place]:
    """Safety first, then instructions, then the strongest. A user's own come before a space's."""
    keys = [(owner, number) for owner in search.owners for number in results.pinned(search.conn, owner)]
    half_life = search.runtime.settings.half_life_days

    def order(place: Place) -> tuple[bool, bool, bool, float, float]:
        memory = place.record
        power = strength(memory, place.owner, search.moment, half_life)
        return (
            memory.type == "safety",
            place.owner.kind == "user",
            memory.type == "instruction",
            power,
            memory.occurred_at,
        )

    return sorted((p for p in search.admit(keys, _lasting(search)).values() if not p.ended), key=order, reverse=True)


def _lasting(search: Searching) -> Filters:
    """The filters, but for those on when and in which chat a thing was said: an allergy holds in every chat."""
    until = search.moment if search.request.as_of else None
    return replace(search.filters, session_id=None, exclude_session_id=None, since=None, until=until)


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
