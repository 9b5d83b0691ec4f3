"""The second hop of a query: from a memory that says who is meant, the bridge, to the one that answers."""

from collections.abc import Iterable
from dataclasses import replace

from recalld import understanding
from recalld.domain.question import Hop, Question
from recalld.domain.results import Key, Results, SearchResult
from recalld.ranking import weights
from recalld.services.search.recall import RELEVANCE_FLOOR, Hit
from recalld.services.search.searcher import Searcher
from recalld.store import index
from recalld.text.terms import mentioned

_MOST_HOPS = 2
_DEPTH = 5
_MOST_DESCRIBING = 10
# Set by hand: relevance is a probability, and this is even odds.
ANSWERED_THRESHOLD = 0.5
"""The relevance from which a result more likely answers than not."""
_JUST_BELOW = 0.98


def follow(search: Searcher, question: Question, found: Results) -> Results:
    """Add and raise the answer behind a bridge, and the bridge. It reads memories, so it never waits for the graph."""
    if not (search.request.graph and search.request.method in ("ranker", "exact")):
        return found
    bridges = _bridges(question, found.values())
    if not bridges and all(each.relevance < ANSWERED_THRESHOLD for each in found.values()):
        bridges = _bridges(question, _describing(search, question))
    best = max((hop.matched for _, hop in bridges), default=0)
    by_question = {hop.question: (bridge, hop) for bridge, hop in reversed(bridges) if hop.matched == best}
    for bridge, hop in list(reversed(by_question.values()))[:_MOST_HOPS]:
        found = _joined(search, found.get(bridge.key, bridge), hop, found)
    return found


def _bridges(question: Question, results: Iterable[SearchResult]) -> list[tuple[SearchResult, Hop]]:
    memories = (each for each in results if each.record.kind == "memory" and not each.ended)
    return [(each, hop) for each in memories if (hop := understanding.hop(question.text, each.record))]


def _describing(search: Searcher, question: Question) -> Iterable[SearchResult]:
    """Search for memories that match the question's description of somebody.

    The memory that says who is meant can lie far below the many that answer the question for someone else.
    """
    wanted = understanding.descriptions(question.text)
    if not any(wanted) or "memory" not in (search.filters.kinds or ("memory",)):
        return ()
    filters = replace(search.filters, kinds=("memory",))
    vectors = search.runtime.phrases.embed(wanted.openings).values()
    keys: set[Key] = set()
    for owner in search.owners:
        numbers = index.containing(search.conn, owner, wanted.terms, filters, _MOST_DESCRIBING) if wanted.terms else []
        numbers += [
            each
            for vector in vectors
            for each, _ in index.nearest(search.conn, owner, vector, filters, _MOST_DESCRIBING)
        ]
        keys.update((owner, number) for number in numbers)
    return search.load(keys).values()


def _joined(search: Searcher, bridge: SearchResult, hop: Hop, found: Results) -> Results:
    second = search.ask(hop.question)
    hits = {
        (hit.owner, hit.number): hit for hit in search.hits(second, _DEPTH) if (hit.owner, hit.number) != bridge.key
    }
    known = {**search.load(hits.keys() - found.keys()), **found}
    for answer, hit in ((known[key], hit) for key, hit in hits.items() if key in known):
        relevance = _relevance(answer, hit, hop, second)
        if relevance >= RELEVANCE_FLOOR and all(link.id != answer.record.id for link in bridge.sources):
            answer = _raised(answer._replace(span=hit.span) if relevance > answer.relevance else answer, relevance)
            bridge = _raised(bridge, relevance * _JUST_BELOW).below(answer, "graph")
            return _without_other_parties({**found, answer.key: answer, bridge.key: bridge}, answer, bridge)
    return found


def _relevance(result: SearchResult, hit: Hit, hop: Hop, question: Question) -> float:
    """Return the relevance of a result of the second hop.

    Many similar facts about others lower the ranker's estimate, so a memory with the name and every term asked for
    counts as an answer regardless.
    """
    text, asked = result.record.text, set(question.terms) - question.intent.generic_terms
    if hop.name.casefold() not in text.casefold():
        return 0
    has_it_all = result.record.kind == "memory" and mentioned(asked, text) == asked
    return max(hit.relevance, ANSWERED_THRESHOLD) if has_it_all else hit.relevance


def _without_other_parties(found: Results, answer: SearchResult, bridge: SearchResult) -> Results:
    """Demote the memories that state the answer's attribute of somebody else.

    Now that it is known who is meant, the same fact about another named party is no answer.
    """
    results = dict(found)
    for key, result in found.items():
        is_below = result.fits and key != bridge.key and result.relevance < answer.relevance
        if is_below and understanding.says_it_of_another(result.record, answer.record):
            results[key] = result._replace(fits=False).below(bridge, "graph")
    return results


def _raised(result: SearchResult, relevance: float) -> SearchResult:
    if result.refuted:  # It seemed to be about somebody else, who has turned out to be the one meant.
        result = weights.weighed(result._replace(refuted=False), result.relevance, RELEVANCE_FLOOR)
    return weights.raised(result, relevance, RELEVANCE_FLOOR, "graph")
