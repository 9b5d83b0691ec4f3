"""The second hop of a query: from a memory that says who is meant, to the one that answers."""

from collections.abc import Iterable
from dataclasses import replace

from recalld.understanding.graph.hops import Hop
from recalld.understanding.graph.hops import descriptions
from recalld.understanding.graph.hops import hop
from recalld.understanding.statements import read_statements
from recalld.text.terms import terms
from recalld.ranking import weights
from recalld.domain.results import Key
from recalld.domain.results import Place
from recalld.domain.results import mentioned
from recalld.ranking.question import Question
from recalld.services.search.recall import RELEVANCE_FLOOR, Hit
from recalld.services.search.scope import Searching
from recalld.store import index

_MOST_HOPS = 2
_DEPTH = 5
_DESCRIBING = 10
_ASKING = frozenset(terms("day time kind sort much many long"))
_ANSWERED = 0.5
_JUST_BELOW = 0.98


def follow(search: Searching, question: Question, places: dict[Key, Place]) -> None:
    """Add to `places`, and raise both facts. It reads the memories themselves, so it never waits for the graph."""
    found = _bridges(question, places.values())
    if not found and all(place.relevance < _ANSWERED for place in places.values()):
        found = _bridges(question, _describing(search, question))
    best = max((each.matched for _, each in found), default=0)
    by_question = {each.question: (place, each) for place, each in reversed(found) if each.matched == best}
    for bridge, each in list(reversed(by_question.values()))[:_MOST_HOPS]:
        _join(search, bridge, each, places)


def _bridges(question: Question, places: Iterable[Place]) -> list[tuple[Place, Hop]]:
    memories = (place for place in places if place.record.kind == "memory" and not place.ended)
    return [(place, each) for place in memories if (each := hop(question.text, place.record.text, place.record.name))]


def _describing(search: Searching, question: Question) -> Iterable[Place]:
    """The memory that says who is meant can lie far below the many that answer the question for someone else."""
    wanted = descriptions(question.text)
    if not any(wanted) or "memory" not in (search.filters.kinds or ("memory",)):
        return ()
    filters = replace(search.filters, kinds=("memory",))
    vectors = search.runtime.phrases.embed(wanted.openings).values()
    keys: set[Key] = set()
    for owner in search.owners:
        numbers = index.containing(search.conn, owner, wanted.terms, filters, _DESCRIBING) if wanted.terms else []
        numbers += [
            each for vector in vectors for each, _ in index.nearest(search.conn, owner, vector, filters, _DESCRIBING)
        ]
        keys.update((owner, number) for number in numbers)
    return search.places(keys).values()


def _join(search: Searching, bridge: Place, step: Hop, places: dict[Key, Place]) -> None:
    second = search.ask(step.question)
    found = search.hits(second, _DEPTH)
    hits = {(hit.owner, hit.number): hit for hit in found if (hit.owner, hit.number) != bridge.key}
    known = search.places(hits.keys() - places.keys()) | places
    for answer, hit in ((known[key], hit) for key, hit in hits.items() if key in known):
        relevance = _relevance(answer, hit, step, second)
        if relevance >= RELEVANCE_FLOOR and not _is_source(answer, bridge):
            answer.span = hit.span if relevance > answer.relevance else answer.span
            places.update({answer.key: answer, bridge.key: bridge})
            _raise(answer, relevance)
            _raise(bridge, relevance * _JUST_BELOW)
            bridge.go_below(answer, "graph")
            _set_aside(places.values(), answer, bridge)
            return


def _relevance(place: Place, hit: Hit, step: Hop, question: Question) -> float:
    """Many like facts about others lower the ranker's trust. One with the name and all that is asked needs none."""
    text = place.record.text
    if step.name.casefold() not in text.casefold():
        return 0
    asked = set(question.terms) - _ASKING
    return (
        max(hit.relevance, _ANSWERED)
        if place.record.kind == "memory" and mentioned(asked, text) == asked
        else hit.relevance
    )


def _set_aside(places: Iterable[Place], answer: Place, bridge: Place) -> None:
    """Now that it is known who is meant, the same fact about another named party is no answer."""
    answered = read_statements(answer.record.text, answer.record.name) if answer.record.kind == "memory" else []
    attributes, subjects = {each.attribute for each in answered}, {each.subject for each in answered}
    for place in places:
        if place.fits and place.record.kind == "memory" and place is not bridge and place.relevance < answer.relevance:
            statements = read_statements(place.record.text, place.record.name)
            if all(
                each.attribute in attributes
                and each.subject not in subjects
                and each.holder
                and each.holder.kind == "name"
                for each in statements
            ):
                place.fits = False
                place.go_below(bridge, "graph")


def _is_source(place: Place, memory: Place) -> bool:
    return any(tie.id == place.record.id for tie in memory.sources)


def _raise(place: Place, relevance: float) -> None:
    if relevance > place.relevance:
        if place.signals is not None:
            place.signals["graph"] = relevance - place.relevance
        place.relevance = relevance
        weights.weigh(place, RELEVANCE_FLOOR)
