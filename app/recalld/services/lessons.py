"""Keeping lessons, and applying them to later questions."""

from collections.abc import Iterator, Sequence

from recalld.ranking import lessons as judging
from recalld.ranking.lessons import CLOSE, Lesson, Match, normal_form
from recalld.ranking.places import Key, Place, best_first
from recalld.services.query_ids import kept_form
from recalld.services.recall import RELEVANCE_FLOOR, Question
from recalld.services.runtime import Runtime
from recalld.services.searching import Searching
from recalld.store import lessons, owners

_PAGE = 100


def apply(search: Searching, question: Question, places: dict[Key, Place]) -> None:
    """Mark the places that lessons call right or wrong, and add the right ones that the search missed."""
    kept = kept_form(question.text)
    near = [
        (owner, lesson, vector, 1.0 if normal_form(lesson.question) == normal_form(kept) else vector @ question.vector)
        for owner in search.with_lessons
        for lesson, vector in lessons.near(search.conn, owner, search.voter, kept, question.vector)
    ]
    near = [each for each in near if each[3] >= CLOSE]
    if not near or not places:
        return
    first = best_first(places.values())[0]
    current = search.current({(owner, lesson.record) for owner, lesson, _, _ in near if lesson.signal > 0.5})
    missed = search.admit(set(current.values()) - places.keys())
    matches = []
    for owner, lesson, vector, closeness in near:
        key = current.get((owner, lesson.record)) if lesson.signal > 0.5 else (owner, lesson.record)
        if key and (place := places.get(key) or missed.get(key)):
            if closeness == 1 or judging.asks_the_same(lesson, question.terms, place, first, question.vector - vector):
                matches.append(Match(place, lesson, float(closeness)))
    judging.teach(matches, search.voter, RELEVANCE_FLOOR)
    places |= {key: place for key, place in missed.items() if place.taught == "right"}


def restore(runtime: Runtime, owner: int, given: Sequence[Lesson]) -> None:
    """Store lessons that come without vectors, as from an export. Their records must be stored."""
    if given:
        vectors = runtime.embedder.embed([lesson.question for lesson in given])
        with runtime.database.write() as conn:
            if owners.numbered(conn, owner, lock=True):
                for lesson, vector in zip(given, vectors, strict=True):
                    lessons.put(conn, owner, lesson, vector)


def embed_again(runtime: Runtime, owner: int) -> Iterator[None]:
    """After a change of model. Yields after each page."""
    after = None
    while True:
        with runtime.database.read() as conn:
            page = lessons.page(conn, owner, after, _PAGE)
        if not page:
            return
        restore(runtime, owner, page)
        after = page[-1]
        yield
