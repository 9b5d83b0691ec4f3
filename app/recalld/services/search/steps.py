"""From the ranker's hits to the results in their order."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from recalld.inference.reranker import load_reranker
from recalld.services.search import doubt
from recalld.services.search import folding
from recalld.services.search import age as tastes
from recalld.ranking import weights
from recalld.domain.results import Key
from recalld.domain.results import Place
from recalld.domain.results import best_first
from recalld.ranking.question import Question
from recalld.services.search import second_hop as hopping
from recalld.services.search import lessons
from recalld.services.search.recall import RELEVANCE_FLOOR, Hit
from recalld.services.search.scope import Searching

_LEAST_DEPTH = 10
_SPARE = 4
_RERANKED = 28
_MOST_RIVALS = 10
_DEEPEST = 3000


def ordered(search: Searching, question: Question) -> list[Place]:
    """At least `limit` places if there are as many. Folding frees places, so the search goes deeper when it must."""
    request = search.request
    depth = max(request.limit, _LEAST_DEPTH) + _SPARE
    while True:
        hits = search.hits(question, 2 * depth, request.explain, request.method)
        hits = _reranked(search, question, hits) if request.rerank else hits
        hits = [hit for hit in hits if hit.relevance >= request.min_relevance]
        places = _scored(search, hits[:depth])
        if len(hits) > depth and len(places) - folding.most_folded(places) < depth - _SPARE:
            places |= _scored(search, hits[depth:])
        doubt.rule_out_other_people(places.values(), question.text, RELEVANCE_FLOOR)
        if request.graph and request.method in ("ranker", "exact"):
            hopping.follow(search, question, places)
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
    places |= search.admit(_missing_rivals(places))
    kept = folding.fold(places, question.terms)
    _weigh_age(search, question, kept)
    doubt.put_later_first(kept, question.terms)
    folding.keep_successors_waiting(places)
    _put_what_held_first(search, places)
    for outdated, facts in current.items():
        for fact in facts:
            outdated.go_below(fact, "outdated")
    return best_first(place for place in kept if place.relevance >= request.min_relevance)


def _missing_rivals(places: dict[Key, Place]) -> list[Key]:
    """The latest of the memories that dispute a fitting result, and that the search did not find."""
    times = {
        (place.record.owner, tie.number): tie.occurred_at
        for place in places.values()
        if place.fits
        for tie in place.disputes
    }
    return sorted(times.keys() - places.keys(), key=lambda key: (times[key], key))[-_MOST_RIVALS:]


def _put_what_held_first(search: Searching, places: dict[Key, Place]) -> None:
    """A fact that began after the time asked about gives way to the one that held then."""
    for earlier, later in search.current(key for key, place in places.items() if place.held_then).items():
        if later in places and places[later].record.occurred_at > max(search.then):
            places[earlier].stand_in_for(places[later], "current")
            places[later].refute(min(places[later].score, places[earlier].score * RELEVANCE_FLOOR), "current")


def _current_facts(search: Searching, question: Question, places: dict[Key, Place]) -> dict[Place, list[Place]]:
    """Brings in what holds instead of each outdated place, and returns the facts that it has to stay below."""
    lines = {
        place: place.keys_of([*place.replaced_by, *(tie.number for tie in place.stale)])
        for place in places.values()
        if place.outdated
    }
    if not lines:
        return {}
    ends = search.current({key for keys in lines.values() for key in keys})
    for place in lines:
        place.renew(ends)
    matched = _what_matched(search, question, [place for place in lines if place.outdated], ends)
    heirs = {place: {ends[key] for key in keys if key in ends} for place, keys in matched.items()}
    places |= search.admit(set().union(*heirs.values()) - places.keys())
    for place, keys in heirs.items():
        folding.hand_over(place, [places[key] for key in keys if key in places], RELEVANCE_FLOOR)
    facts = {place: [places[ends[key]] for key in keys if ends.get(key) in places] for place, keys in lines.items()}
    return {
        place: [fact for fact in found if fact.key in heirs[place]] if place in heirs else [f for f in found if f.fits]
        for place, found in facts.items()
        if place.outdated
    }


def _what_matched(
    search: Searching, question: Question, outdated: Sequence[Place], ends: dict[Key, Key]
) -> dict[Place, list[Key]]:
    """The places whose stale words are what matched, each with the records from which to look for the current fact."""
    partly = [place for place in outdated if not place.ended]
    facts = (key for place in partly for key in place.keys_of(tie.number for tie in (*place.stale, *place.stated)))
    cosines = _cosines(search, question, {*facts, *(place.key for place in partly), *(ends.values() if partly else ())})
    stale = {place: folding.stale_that_matched(place, question.terms, cosines) for place in partly}
    starts = {place: place.keys_of(tie.number for tie in ties) for place, ties in stale.items()}
    matched = {
        place: answered
        for place, keys in starts.items()
        if (answered := [key for key in keys if folding.still_answers(cosines[key], cosines[ends.get(key, key)])])
    }
    return matched | {place: place.keys_of(place.replaced_by) for place in outdated if place.ended}


def _cosines(search: Searching, question: Question, keys: Iterable[Key]) -> dict[Key, float]:
    return {key: float(vector @ question.vector) for key, vector in search.vectors(keys).items()}


def _weigh_age(search: Searching, question: Question, places: Sequence[Place]) -> None:
    request = search.request
    time = request.now.timestamp() if request.now and not request.as_of else search.moment
    ages = weights.ages_of(places, time, search.runtime.settings.half_life_days)
    if len(ages) < 2:
        return
    pairs = list(tastes.pairs(ages, question.terms))
    cosines = _cosines(search, question, {place.key for pair in pairs for place in pair})
    for faded, fresh in pairs:
        if tastes.are_comparable(cosines[faded.key], cosines[fresh.key], ages[faded] - ages[fresh]):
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
