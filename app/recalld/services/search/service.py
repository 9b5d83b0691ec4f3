"""Answering a query."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from recalld.domain.question import Question
from recalld.domain.records import DAY, to_datetime
from recalld.domain.results import SearchResult
from recalld.inference.reranker import load_reranker
from recalld.schemas.queries import Ambiguity, Answer, Query, Search, Verdict
from recalld.services.core import query_ids
from recalld.services.core.access import Caller
from recalld.services.core.query_ids import Asked
from recalld.services.core.runtime import Runtime
from recalld.services.search import doubt, recall, unreadable
from recalld.services.search.searcher import Searcher
from recalld.services.search.steps import QUERY_STEPS, ranked
from recalld.text.terms import located_terms, terms

_MOST_SHARED = 8
_MAY_HAVE_CHANGED = "Later messages in this language could not be read, so it may have changed. Ask if it still holds."


class Ranking(NamedTuple):
    """The ordered results of a search, its verdict, and the rivals that make it ambiguous."""

    results: list[SearchResult]
    verdict: Verdict
    rivals: list[SearchResult]


def answer(runtime: Runtime, caller: Caller, query: Query) -> Answer:
    """Run a query and build its reply."""
    question = ask(runtime, query, query.text)
    with runtime.database.read() as conn:
        search = Searcher(runtime, conn, caller, query, question)
        ranking = decide(search, question, ranked(search, question, query.limit, steps=QUERY_STEPS))
    results = [result_fields(each, search.now) for each in ranking.results[: query.limit]]
    reply = {"id": identify(search, query.text), "verdict": ranking.verdict, "ambiguity": ambiguity(ranking.rivals)}
    return Answer.model_validate(reply | {"results": results})


def ask(runtime: Runtime, request: Search, text: str) -> Question:
    """Read and embed the text, and load the reranker if the request needs it."""
    if request.rerank:
        load_reranker()  # It takes seconds at first, which must not be spent inside a read.
    return recall.ask(runtime.embedder, runtime.tuning.heads, text, request.now)


def decide(search: Searcher, question: Question, results: list[SearchResult]) -> Ranking:
    """Give the verdict on ranked results, and record the access."""
    verdict: Verdict = "none"
    rivals = []
    if results and results[0].fits:
        rivals = doubt.rivals(results, question) or unreadable.rivals(search, question, results)
        verdict = "ambiguous" if rivals else "clear"
    _note_access(search, results[0] if verdict == "clear" else None)
    return Ranking(results, verdict, rivals)


def identify(search: Searcher, text: str) -> str:
    """Return the sealed query id by which feedback can refer to this question."""
    caller = search.caller
    user_id = caller.user_id or search.request.user_id
    as_of = search.moment if search.moment < search.now else None
    asked = Asked(query_ids.kept_form(text), user_id, list(search.owners), caller.id, round(search.now, 3), as_of)
    return query_ids.seal(search.runtime, caller, asked)


def ambiguity(rivals: Sequence[SearchResult]) -> Ambiguity | None:
    """Describe the rivals for the reply, or return None if there are none."""
    if not rivals:
        return None
    if len(rivals) == 1:
        return Ambiguity(ids=[rivals[0].record.id], span_days=0, shared=[], message=_MAY_HAVE_CHANGED)
    times = [result.record.occurred_at for result in rivals]
    days, shared = round((max(times) - min(times)) / DAY), _shared_words([result.record.text for result in rivals])
    period = f"over {days} days" if days > 1 else "from about the same time"
    about = f" They share: {', '.join(shared)}." if shared else ""
    message = f"{len(rivals)} memories {period} could each be the answer.{about} Ask which one is meant."
    return Ambiguity(ids=[result.record.id for result in rivals], span_days=days, shared=shared, message=message)


def _shared_words(texts: Sequence[str]) -> list[str]:
    common = set.intersection(*(set(terms(text)) for text in texts))
    words = {term: texts[0][start:end] for term, start, end in located_terms(texts[0]) if term in common}
    return list(words.values())[:_MOST_SHARED]


def _note_access(search: Searcher, first: SearchResult | None) -> None:
    request, accesses = search.request, search.runtime.accesses
    if not request.touch or request.as_of or search.caller.read_only:
        return
    for owner in search.owners:
        accesses.count(owner, "queries")
    if first and first.record.kind == "memory" and not first.ended:
        accesses.touch(*first.key, search.now)


def result_fields(result: SearchResult, now: float) -> dict[str, Any]:
    """Return a result's fields for the reply.

    Pydantic builds a reply from these in one call, which is quicker than one call for each result.
    """
    record, owner = result.record, result.owner
    fields = {
        "id": record.id,
        "kind": record.kind,
        "text": record.text,
        "relevance": result.relevance,
        "score": result.score,
        "outdated": result.outdated,
        "span": result.span,
        "occurred_at": to_datetime(record.occurred_at),
        "metadata": record.metadata,
        "user_id": owner.user_id,
        "space_id": owner.space_id,
        "scope": record.scope,
        "namespace": record.namespace,
        "status": record.status(now) if record.kind == "memory" else None,
        "role": record.role,
        "name": record.name,
        "session_id": record.session_id,
        "external_id": record.external_id,
        "source_ids": [link.id for link in result.sources],
        "sources": [link._asdict() for link in result.sources],
        "disputed_with": [link.id for link in result.disputes],
        "explain": result.signals,
    }
    if result.document:
        where = {"heading": record.heading, "page": record.page, "offset": record.offset, "location": record.location}
        fields["document"] = {"id": result.document[0], "name": result.document[1], **where}
    return fields
