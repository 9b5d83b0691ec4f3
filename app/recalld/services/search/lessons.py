"""Applies what feedback taught to a later question."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recalld.domain.index import Floats
from recalld.ranking.lessons import Lesson, Match, is_near_miss, is_overtaken, teach
from recalld.understanding.questions.paraphrases import are_the_same
from recalld.understanding.questions.paraphrases import may_be_the_same
from recalld.understanding.questions.paraphrases import normal_form
from recalld.domain.results import Key
from recalld.domain.results import Place
from recalld.domain.results import best_first
from recalld.ranking.question import Question
from recalld.services.core.query_ids import kept_form
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.scope import Searching
from recalld.store import lessons

_MOST_COMPARED = 3
_FITTED = 2
_SHARE_OF_BEST = 0.5
"""A record that is far behind the best was no contender, so nobody passed it over."""


class _Near(NamedTuple):
    key: Key
    lesson: Lesson
    vector: Floats
    closeness: float
    fitted: frozenset[Key] = frozenset()


def apply(search: Searching, question: Question, places: dict[Key, Place]) -> None:
    """Mark the places that lessons call right or wrong, and add the right ones that the search missed."""
    asked = kept_form(question.text)
    near = [each for owner in search.with_lessons for each in _near(search, owner, asked, question.vector)]
    ranked = best_first(places.values()) if near else []
    leaders = ranked[:2]
    if not leaders or not (near := _asking_the_same(search, question, near, leaders[0])):
        return
    taught = dict(_matches(search, near, places))
    unsure = [match.place for match in taught if match.closeness < 1]
    vectors = search.vectors(place.key for place in (*leaders, *unsure)) if unsure else {}

    def speaks(match: Match) -> bool:
        if is_overtaken(match, leaders[0]):
            return False
        rival = next((place for place in leaders if place is not match.place), None)
        pull = {key: float(vector @ (question.vector - taught[match])) for key, vector in vectors.items()}
        return match.closeness == 1 or not is_near_miss(match, asked, rival, pull)

    teach(filter(speaks, taught), search.voter, RELEVANCE_FLOOR, ranked)
    places |= {match.place.key: match.place for match in taught if match.place.taught and match.place.fits}


def _asking_the_same(search: Searching, question: Question, near: list[_Near], first: Place) -> list[_Near]:
    """Each comparison costs about as much as a query, so only the closest questions get one."""
    same = [each for each in near if each.closeness == 1]
    others = sorted((each for each in near if each.closeness < 1), key=lambda each: -each.closeness)
    for text in list(dict.fromkeys(each.lesson.question for each in others))[:_MOST_COMPARED]:
        taught = search.ask(text)
        if not are_the_same(question, taught, find_the_same=True):
            continue
        hits = search.hits(taught, _FITTED)
        least = max([RELEVANCE_FLOOR, *(hit.relevance * _SHARE_OF_BEST for hit in hits)])
        fitted = frozenset((hit.owner, hit.number) for hit in hits if hit.relevance >= least)
        if first.key in fitted or are_the_same(question, taught, find_the_same=False):
            same += [each._replace(fitted=fitted) for each in others if each.lesson.question == text]
    return same


def _matches(search: Searching, near: Sequence[_Near], places: dict[Key, Place]) -> Iterator[tuple[Match, Floats]]:
    """What was right passes to its successor, unless the question is about its own time. What was wrong does not."""
    right = {each.key for each in near if each.lesson.signal > 0.5}
    of_the_past = {each.key for each in near if each.lesson.as_of is not None or search.then}
    heirs = search.current(right - of_the_past) | {key: key for key in right & of_the_past}
    known = places | search.admit(set(heirs.values()) - places.keys())
    for key, lesson, vector, closeness, fitted in near:
        if place := known.get(heirs.get(key, key) if lesson.signal > 0.5 else key):
            yield Match(place, lesson, closeness, fitted), vector


def _counts_at(search: Searching, lesson: Lesson) -> bool:
    """A lesson from a query about the past speaks to such queries alone. Any other counts from when it was given."""
    if lesson.as_of is not None:
        return search.moment < search.now
    return not search.request.as_of or lesson.at <= search.moment


def _near(search: Searching, owner: int, asked: str, vector: Floats) -> Iterator[_Near]:
    for lesson, taught in lessons.near(search.conn, owner, search.voter, asked, vector):
        if not _counts_at(search, lesson):
            continue
        if normal_form(lesson.question) == normal_form(asked):
            yield _Near((owner, lesson.record), lesson, taught, 1)
        elif may_be_the_same(lesson.question, asked, closeness := min(float(taught @ vector), 0.99)):
            yield _Near((owner, lesson.record), lesson, taught, closeness)
