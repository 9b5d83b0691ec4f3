"""From the ranker's hits to the results in their order."""

from collections.abc import Sequence
from dataclasses import replace

from recalld.inference.reranker import load_reranker
from recalld.ranking import doubt, folding, tastes, weights
from recalld.ranking.places import Key, Place, best_first
from recalld.services import lessons, recall
from recalld.services.recall import RELEVANCE_FLOOR, Hit, Question
from recalld.services.searching import Searching

_LEAST_DEPTH = 10
_SPARE = 4
_RERANKED = 28
_DEEPEST = 3000


def ordered(search: Searching, question: Question) -> list[Place]:
    """At least `limit` places if there are as many. Folding frees places, so the search goes deeper when it must."""
    request = search.request
    depth = max(request.limit, _LEAST_DEPTH) + _SPARE
    while True:
        owners = list(search.owners.values())
        hits = recall.recall(search.conn, owners, question, search.filters, 2 * depth, request.explain, request.method)
        hits = _reranked(search, question, hits) if request.rerank else hits
        hits = [hit for hit in hits if hit.relevance >= request.min_relevance]
        places = _scored(search, hits[:depth])
        if len(hits) > depth and len(places) - folding.most_folded(places) < depth - _SPARE:
            places |= _scored(search, hits[depth:])
        found = _arranged(search, question, places)
        if len(found) >= request.limit or len(hits) < 2 * depth or depth > _DEEPEST:
            return found
        depth *= 4


def _scored(search: Searching, hits: Sequence[Hit]) -> dict[Key, Place]:
    places = search.places([(hit.owner, hit.number) for hit in hits])
    for hit in hits:
        if place := places.get((hit.owner, hit.number)):
            place.relevance, place.span, place.signals = hit.relevance, hit.span, hit.signals or place.signals
            weights.weigh(place, RELEVANCE_FLOOR)
    return places


def _arranged(search: Searching, question: Question, places: dict[Key, Place]) -> list[Place]:
    request = search.request
    if search.with_lessons:
        lessons.apply(search, question, places)
    current = _current_facts(search, question, places)
    partners = {key for place in places.values() if place.fits for key in place.disputed}
    places |= search.admit(partners - places.keys())
    kept = folding.fold(places, question.terms)
    _weigh_age(search, question, kept)
    doubt.put_later_first(kept, question.terms)
    for outdated, facts in current.items():
        for fact in facts:
            outdated.go_below(fact, "outdated")
    return best_first(place for place in kept if place.relevance >= request.min_relevance)


def _current_facts(search: Searching, question: Question, places: dict[Key, Place]) -> dict[Place, list[Place]]:
    """Brings in what holds instead of each outdated place, and returns the facts that it has to stay below."""
    outdated = [place for place in places.values() if place.outdated]
    if not outdated:
        return {}
    ends = search.current({key for place in outdated for key in place.lines})
    for place in outdated:
        place.renew(ends)
    current = {place: {ends[key] for key in place.lines if key in ends} for place in outdated if place.outdated}
    matched = {place for place in current if folding.is_about_the_stale_part(place, question.terms)}
    places |= search.admit({key for place in matched for key in current[place]} - places.keys())
    above = {}
    for place, keys in current.items():
        facts = [places[key] for key in keys if key in places]
        above[place] = folding.hand_over(place, facts, RELEVANCE_FLOOR, stale_matched=place in matched)
    return above


def _weigh_age(search: Searching, question: Question, places: Sequence[Place]) -> None:
    request = search.request
    time = request.now.timestamp() if request.now and not request.as_of else search.moment
    ages = weights.ages_of(places, time, search.runtime.settings.half_life_days)
    if len(ages) < 2:
        return
    pairs = list(tastes.pairs(ages, question.terms))
    vectors = search.vectors(place for pair in pairs for place in pair)
    for faded, fresh in pairs:
        cosines = (float(vectors[place] @ question.vector) for place in (faded, fresh))
        if tastes.are_comparable(*cosines, half_lives_apart=ages[faded] - ages[fresh]):
            fresh.stand_in_for(faded, "strength")
    weights.let_fresh_pass_faded(ages, question.terms)


def _reranked(search: Searching, question: Question, hits: list[Hit]) -> list[Hit]:
    places = search.places((hit.owner, hit.number) for hit in hits[:_RERANKED])
    best = [hit for hit in hits[:_RERANKED] if (hit.owner, hit.number) in places]
    if not best:
        return hits
    texts = [places[hit.owner, hit.number].record.text[slice(*hit.span)] for hit in best]
    relevances = load_reranker().rerank(question.text, texts, [hit.relevance for hit in best])
    judged = [replace(hit, relevance=relevance) for hit, relevance in zip(best, relevances, strict=True)]
    return [*sorted(judged, key=lambda hit: -hit.relevance), *hits[_RERANKED:]]
