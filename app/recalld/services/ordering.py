"""From the ranker's hits to the results in their order."""

from collections.abc import Sequence

from recalld.ranking import folding, weights
from recalld.ranking.places import Key, Place, best_first, mentioned
from recalld.services import lessons, recall
from recalld.services.recall import RELEVANCE_FLOOR, Hit, Question
from recalld.services.searching import Searching

_LEAST_DEPTH = 10
_SPARE = 4
_DEEPEST = 3000


def ordered(search: Searching, question: Question) -> list[Place]:
    """At least `limit` places if there are as many. Folding frees places, so the search goes deeper when it must."""
    request = search.request
    depth = max(request.limit, _LEAST_DEPTH) + _SPARE
    while True:
        owners = list(search.owners.values())
        hits = recall.recall(search.conn, owners, question, search.filters, 2 * depth, request.explain, request.method)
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
    kept = folding.fold(places, question.terms)
    time = request.now.timestamp() if request.now and not request.as_of else search.moment
    weights.let_fresh_pass_faded(kept, question.terms, time, search.runtime.settings.half_life_days)
    _put_later_first(kept, places, question)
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


def _put_later_first(kept: Sequence[Place], places: dict[Key, Place], question: Question) -> None:
    """Of two memories in dispute, unless the question has words of the earlier one that the later lacks."""
    for earlier in best_first(place for place in kept if place.disputes and not place.taught):
        for tie in earlier.disputes:
            later = places.get((earlier.record.owner, tie.number))
            if later is None or later.taught or _position(later) < _position(earlier):
                continue
            lacking = mentioned(question.terms, earlier.record.text) - mentioned(question.terms, later.record.text)
            if later.fits or not lacking:
                later.stand_in_for(earlier, "dispute")
                earlier.go_below(later, "dispute")


def _position(place: Place) -> tuple[float, int]:
    return place.record.occurred_at, place.record.number
