"""Answering a query."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from recalld.inference.reranker import load_reranker
from recalld.text.terms import located_terms
from recalld.text.terms import terms
from recalld.services.search import doubt
from recalld.domain.results import Place
from recalld.ranking.question import Question
from recalld.domain.records import DAY
from recalld.domain.records import to_datetime
from recalld.schemas.queries import Ambiguity, Answer, Query, Search, Verdict
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.core import query_ids
from recalld.services.search import recall
from recalld.services.search.steps import ordered
from recalld.services.core.query_ids import Asked
from recalld.services.search.scope import Searching

_MOST_SHARED = 8


class Outcome(NamedTuple):
    places: list[Place]
    verdict: Verdict
    rivals: list[Place]


def answer(runtime: Runtime, caller: Caller, query: Query) -> Answer:
    question = ask(runtime, query, query.text)
    with runtime.database.read() as conn:
        search = Searching(runtime, conn, caller, query, question)
        outcome = decide(search, question)
    results = [result_fields(place, search.now) for place in outcome.places]
    reply = {"id": identify(search, query.text), "verdict": outcome.verdict, "ambiguity": ambiguity(outcome.rivals)}
    return Answer.model_validate(reply | {"results": results})


def ask(runtime: Runtime, request: Search, text: str) -> Question:
    if request.rerank:
        load_reranker()  # It takes seconds at first, which must not be spent inside a read.
    return recall.ask(runtime.embedder, text, request.now)


def decide(search: Searching, question: Question) -> Outcome:
    places = ordered(search, question)
    verdict: Verdict = "none"
    rivals = []
    if places and places[0].fits:
        rivals = doubt.rivals(places, question.text, question.terms)
        verdict = "ambiguous" if rivals else "clear"
    _note_access(search, places[0] if verdict == "clear" else None)
    return Outcome(places[: search.request.limit], verdict, rivals)


def identify(search: Searching, text: str) -> str:
    caller = search.caller
    user_id = caller.user_id or search.request.user_id
    as_of = search.moment if search.moment < search.now else None
    asked = Asked(query_ids.kept_form(text), user_id, list(search.owners), caller.id, round(search.now, 3), as_of)
    return query_ids.seal(search.runtime, caller, asked)


def ambiguity(rivals: Sequence[Place]) -> Ambiguity | None:
    if not rivals:
        return None
    times = [place.record.occurred_at for place in rivals]
    days, shared = round((max(times) - min(times)) / DAY), _shared_words([place.record.text for place in rivals])
    period = f"over {days} days" if days > 1 else "from about the same time"
    about = f" They share: {', '.join(shared)}." if shared else ""
    message = f"{len(rivals)} memories {period} could each be the answer.{about} Ask which one is meant."
    return Ambiguity(ids=[place.record.id for place in rivals], span_days=days, shared=shared, message=message)


def _shared_words(texts: Sequence[str]) -> list[str]:
    common = set.intersection(*(set(terms(text)) for text in texts))
    words = {term: texts[0][start:end] for term, start, end in located_terms(texts[0]) if term in common}
    return list(words.values())[:_MOST_SHARED]


def _note_access(search: Searching, first: Place | None) -> None:
    request, accesses = search.request, search.runtime.accesses
    if not request.touch or request.as_of or search.caller.read_only:
        return
    for owner in search.owners:
        accesses.count(owner, "queries")
    if first and first.record.kind == "memory" and not first.ended:
        accesses.touch(*first.key, search.now)


def result_fields(place: Place, now: float) -> dict[str, Any]:
    """Pydantic builds a reply from these in one call, which is quicker than one call for each result."""
    record, owner = place.record, place.owner
    result = {
        "id": record.id,
        "kind": record.kind,
        "text": record.text,
        "relevance": place.relevance,
        "score": place.score,
        "outdated": place.outdated,
        "span": place.span,
        "occurred_at": to_datetime(record.occurred_at),
        "metadata": record.metadata,
        "user_id": owner.user_id,
        "space_id": owner.space_id,
        "namespace": record.namespace,
        "status": record.status(now) if record.kind == "memory" else None,
        "role": record.role,
        "name": record.name,
        "session_id": record.session_id,
        "external_id": record.external_id,
        "source_ids": [tie.id for tie in place.sources],
        "sources": [tie._asdict() for tie in place.sources],
        "disputed_with": [tie.id for tie in place.disputes],
        "explain": place.signals,
    }
    if place.document:
        where = {"heading": record.heading, "page": record.page, "offset": record.offset}
        result["document"] = {"id": place.document[0], "name": place.document[1], **where}
    return result
