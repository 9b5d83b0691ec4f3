"""The steps from the ranker's hits to the results in their order."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from recalld.domain.question import Question
from recalld.domain.results import Key, Results, SearchResult, best_first
from recalld.inference.reranker import load_reranker
from recalld.ranking import weights
from recalld.services.search import (
    age,
    doubt,
    folding,
    forgotten,
    lessons,
    outdated,
    scoped,
    second_hop,
    table_rows,
    unreadable,
)
from recalld.services.search.recall import RELEVANCE_FLOOR, Hit
from recalld.services.search.searcher import Searcher

Step = Callable[[Searcher, Question, Results], Results]

STEPS: tuple[Step, ...] = (
    # First, what answers: these steps may add results, and later ones must see them.
    unreadable.demote_guesses,
    doubt.rule_out_others,
    second_hop.follow,
    table_rows.raise_named,
    lessons.apply,
    outdated.keep_history,
    outdated.add_current_facts,
    doubt.add_rivals,
    # Then one result for each fact, so that the next steps compare facts and not their copies.
    folding.fold,
    # Then the order. Each step outranks those above it, so what holds has the last word.
    age.prefer_fresh,
    doubt.put_later_first,
    scoped.put_scoped_first,
    outdated.keep_successors_waiting,
    outdated.put_what_held_first,
    outdated.keep_below_current_facts,
)
QUERY_STEPS = (*STEPS, forgotten.withhold)

_LEAST_DEPTH, _SPARE, _MAX_DEPTH = 10, 4, 3000
_MOST_RERANKED = 28


def ranked(
    search: Searcher,
    question: Question,
    limit: int,
    also: Sequence[Hit] = (),
    *,
    with_folded: bool = False,
    steps: Sequence[Step] = STEPS,
) -> list[SearchResult]:
    """Return the results in their order: at least `limit`, if there are as many, and those of `also`."""
    request = search.request
    depth = max(limit, _LEAST_DEPTH) + _SPARE
    while True:
        hits = _hits(search, question, 2 * depth)
        results: Results = _first_results(search, hits, depth, also)
        for step in steps:
            results = step(search, question, results)
        found = best_first(
            each
            for each in results.values()
            if (with_folded or not each.folded) and each.relevance >= request.min_relevance
        )
        # Some steps remove results, so the search goes deeper when it must.
        if len(found) >= limit or len(hits) < 2 * depth or depth > _MAX_DEPTH:
            return found
        depth *= 4


def _hits(search: Searcher, question: Question, limit: int) -> list[Hit]:
    request = search.request
    hits = search.hits(question, limit, request.explain, request.method)
    hits = _reranked(search, question, hits) if request.rerank else hits
    return [hit for hit in hits if hit.relevance >= request.min_relevance]


def _first_results(search: Searcher, hits: Sequence[Hit], depth: int, also: Sequence[Hit]) -> dict[Key, SearchResult]:
    """Load and score the hits. The hits beyond `depth` are loaded only if folding could leave too few."""
    results = _scored(search, [*also, *hits[:depth]])
    if len(hits) > depth and len(results) - folding.most_folded(results) < depth - _SPARE:
        results |= _scored(search, hits[depth:])
    return results


def _scored(search: Searcher, hits: Sequence[Hit]) -> dict[Key, SearchResult]:
    by_key = {(hit.owner, hit.number): hit for hit in hits}
    return {
        key: weights.weighed(
            result._replace(span=by_key[key].span, signals=by_key[key].signals or result.signals),
            by_key[key].relevance,
            RELEVANCE_FLOOR,
        )
        for key, result in search.load(by_key).items()
    }


def _reranked(search: Searcher, question: Question, hits: list[Hit]) -> list[Hit]:
    results = search.load((hit.owner, hit.number) for hit in hits[:_MOST_RERANKED])
    best = [hit for hit in hits[:_MOST_RERANKED] if (hit.owner, hit.number) in results]
    if not best:
        return hits
    texts = [results[hit.owner, hit.number].record.text[slice(*hit.span)] for hit in best]
    relevances = load_reranker().rerank(question.text, texts, [hit.relevance for hit in best])
    judged = [replace(hit, relevance=relevance) for hit, relevance in zip(best, relevances, strict=True)]
    return [*sorted(judged, key=lambda hit: -hit.relevance), *hits[_MOST_RERANKED:]]
