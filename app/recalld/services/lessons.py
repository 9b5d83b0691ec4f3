"""Applies what feedback taught to a later question."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recalld.ranking.entries import Floats
from recalld.ranking.lessons import Lesson, Match, is_near_miss, is_overtaken, may_ask_the_same, normal_form, teach
from recalld.ranking.places import Key, Place, best_first
from recalld.services.query_ids import kept_form
from recalld.services.recall import RELEVANCE_FLOOR, Question
from recalld.services.searching import Searching, by_owner
from recalld.store import index, lessons


class _Near(NamedTuple):
    key: Key
    lesson: Lesson
    vector: Floats
    closeness: float


def apply(search: Searching, question: Question, places: dict[Key, Place]) -> None:
    """Mark the places that lessons call right or wrong, and add the right ones that the search missed."""
    asked = kept_form(question.text)
    near = [each for owner in search.with_lessons for each in _near(search, owner, asked, question.vector)]
    if not near or not places:
        return
    first = best_first(places.values())[0]
    # What was right passes to its successor. What was wrong does not.
    heirs = search.current({each.key for each in near if each.lesson.signal > 0.5})
    known = places | search.admit(set(heirs.values()) - places.keys())
    taught = [
        (each, known.get(heirs.get(each.key, each.key) if each.lesson.signal > 0.5 else each.key)) for each in near
    ]
    pairs = [(each, Match(place, each.lesson, each.closeness)) for each, place in taught if place]
    vectors = _vectors(search, [first, *(match.place for _, match in pairs if match.closeness < 1)])

    def speaks(match: Match, drift: Floats) -> bool:
        pull = {place: float(vector @ drift) for place, vector in vectors.items()}
        return match.closeness == 1 or not is_near_miss(match, asked, first, pull)

    matches = [match for each, match in pairs if speaks(match, question.vector - each.vector)]
    teach([match for match in matches if not is_overtaken(match, first)], search.voter, RELEVANCE_FLOOR)
    places |= {key: place for key, place in known.items() if place.taught == "right"}


def _near(search: Searching, owner: int, asked: str, vector: Floats) -> Iterator[_Near]:
    for lesson, taught in lessons.near(search.conn, owner, search.voter, asked, vector):
        if search.request.as_of and lesson.at > search.moment:
            continue
        if normal_form(lesson.question) == normal_form(asked):
            yield _Near((owner, lesson.record), lesson, taught, 1)
        elif may_ask_the_same(lesson.question, asked, closeness := min(float(taught @ vector), 0.99)):
            yield _Near((owner, lesson.record), lesson, taught, closeness)


def _vectors(search: Searching, places: Sequence[Place]) -> dict[Place, Floats]:
    by_key = {place.key: place for place in places}
    return {
        by_key[owner, number]: vector
        for owner, numbers in by_owner(by_key).items()
        for number, vector in index.vectors(search.conn, owner, numbers).items()
    }
