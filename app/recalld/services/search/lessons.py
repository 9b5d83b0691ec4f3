"""Applies what feedback taught to a later question."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from recalld import understanding
from recalld.domain.index import Floats
from recalld.domain.lessons import Lesson
from recalld.domain.question import Question
from recalld.domain.results import Key, Results, SearchResult, best_first
from recalld.ranking.paraphrases import are_the_same
from recalld.services.core.query_ids import kept_form
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.searcher import Searcher
from recalld.store import lessons
from recalld.text.terms import normal_form, terms

_MOST_COMPARED = 3
_MOST_CONTENDERS = 2
_MOST_READ_CHARACTERS = 2000
# A result that a lesson calls wrong for a like question may still be needed, so it falls no lower than this position.
_FALLS_TO = 5
# A record under this share of the best relevance was no contender, so nobody passed it over. Set by hand.
_CONTENDER_THRESHOLD = 0.5
# How much closer, in cosine, a question must come to another record to be about that.
# Set by hand, to tell a paraphrase from a near miss. bench.feedback measures both.
_PULL_THRESHOLD = 0.12


class _NearLesson(NamedTuple):
    """A lesson whose question is close to the one asked."""

    key: Key
    """The record to which it applies."""
    lesson: Lesson
    vector: Floats
    closeness: float
    """1 for the very same question."""
    contenders: frozenset[Key] = frozenset()
    """The best records for the lesson's own question."""


def apply(search: Searcher, question: Question, found: Results) -> Results:
    """Raise the results that lessons call right, add those that the search missed, and lower those called wrong."""
    if not (owners := {key[0] for key, each in found.items() if each.owner_has_lessons}):
        return found
    asked, ranked = kept_form(question.text), best_first(found.values())
    near = [each for owner in owners for each in _near(search, owner, asked, question.vector)]
    if not (near := _asking_the_same(search, question, near, ranked[0].key)):
        return found
    near = _with_successors(search, near)
    known = {**search.admit({each.key for each in near if each.lesson.signal > 0.5} - found.keys()), **found}
    near = [each for each in near if each.key in known and not _is_overtaken(each, known[each.key], ranked[0])]
    taught = _taught(_without_near_misses(search, question, near, known, ranked[:2]), known, search.voter, ranked)
    return {**found, **{key: each for key, each in taught.items() if key in found or each.fits}}


def _near(search: Searcher, owner: int, asked: str, vector: Floats) -> Iterator[_NearLesson]:
    for lesson, taught in lessons.near(search.conn, owner, search.voter, asked, vector):
        if not _counts_at(search, lesson):
            continue
        if normal_form(lesson.question) == normal_form(asked):
            yield _NearLesson((owner, lesson.record), lesson, taught, 1)
        elif understanding.may_ask_the_same(lesson.question, asked, closeness := min(float(taught @ vector), 0.99)):
            yield _NearLesson((owner, lesson.record), lesson, taught, closeness)


def _counts_at(search: Searcher, lesson: Lesson) -> bool:
    """Whether a lesson applies at the time that the search asks about.

    A lesson from a query about the past speaks to such queries alone. Any other counts from when it was given.
    """
    if lesson.as_of is not None:
        return search.moment < search.now
    return not search.request.as_of or lesson.at <= search.moment


def _asking_the_same(search: Searcher, question: Question, near: list[_NearLesson], first: Key) -> list[_NearLesson]:
    """Keep the lessons whose question means the same as this one.

    Each comparison costs about as much as a query, so only the closest questions get one.
    """
    same = [each for each in near if each.closeness == 1]
    others = sorted((each for each in near if each.closeness < 1), key=lambda each: -each.closeness)
    for text in list(dict.fromkeys(each.lesson.question for each in others))[:_MOST_COMPARED]:
        taught = search.ask(text)
        if not are_the_same(question, taught, find_the_same=True):
            continue
        hits = search.hits(taught, _MOST_CONTENDERS)
        least = max([RELEVANCE_FLOOR, *(hit.relevance * _CONTENDER_THRESHOLD for hit in hits)])
        contenders = frozenset((hit.owner, hit.number) for hit in hits if hit.relevance >= least)
        if first in contenders or are_the_same(question, taught, find_the_same=False):
            same += [each._replace(contenders=contenders) for each in others if each.lesson.question == text]
    return same


def _with_successors(search: Searcher, near: list[_NearLesson]) -> list[_NearLesson]:
    """Move each positive lesson to its record's successor, unless the question is about the record's own time.

    A negative lesson stays with its record.
    """
    passes = [each.lesson.signal > 0.5 and each.lesson.as_of is None and not search.then for each in near]
    current = search.current({each.key for each, does in zip(near, passes, strict=True) if does})
    return [
        each._replace(key=current.get(each.key, each.key)) if does else each
        for each, does in zip(near, passes, strict=True)
    ]


def _is_overtaken(near: _NearLesson, taught: SearchResult, first: SearchResult) -> bool:
    """Whether a newer, more relevant memory overrides a positive lesson.

    Feedback says nothing against a memory that did not exist when it was given.
    """
    is_newer = first.record.kind == "memory" and first.record.created_at > max(near.lesson.at, taught.record.created_at)
    return near.lesson.signal > 0.5 and is_newer and first.fits and first.relevance > taught.relevance


def _without_near_misses(
    search: Searcher, question: Question, near: list[_NearLesson], known: Results, leaders: Sequence[SearchResult]
) -> Iterator[_NearLesson]:
    unsure = [each.key for each in near if each.closeness < 1]
    vectors = search.vectors([*(each.key for each in leaders), *unsure]) if unsure else {}
    for each in near:
        rival = next((leader for leader in leaders if leader.key != each.key), None)
        pull = {key: float(vector @ (question.vector - each.vector)) for key, vector in vectors.items()}
        if each.closeness == 1 or not _is_near_miss(each, kept_form(question.text), known[each.key], rival, pull):
            yield each


def _is_near_miss(
    near: _NearLesson, asked: str, taught: SearchResult, rival: SearchResult | None, pull: Mapping[Key, float]
) -> bool:
    """Whether the question differs from the lesson's in the very thing that tells the record from its rival.

    The rival is the best other result. `pull` is how much closer this question is to each record than the lesson's was.
    """
    old, new, words = set(terms(near.lesson.question)), set(terms(asked)), _words_of(taught)
    if understanding.names_something_else(asked, near.lesson.question, words):
        return True
    own, others = set(terms(words)), set(terms(_words_of(rival))) if rival else set()
    towards_taught = pull[taught.key] - (pull[rival.key] if rival else 0)
    if near.lesson.signal < 0.5:
        return bool((new - old) & (own - others)) or towards_taught > _PULL_THRESHOLD
    if rival is None or rival.score < taught.score:
        return False
    if understanding.wants_the_other_answer(asked, near.lesson.question, words, _words_of(rival)):
        return True
    names_rival = bool((new - old) & (others - own))
    if rival.key not in near.contenders:
        return names_rival or -towards_taught > _PULL_THRESHOLD
    # It was passed over for the lesson's question, so a synonym that it happens to use changes nothing.
    return names_rival and (old <= new or bool((old - new) & (own - others)))


def _taught(
    near: Iterable[_NearLesson], known: Results, voter: str, ranked: Sequence[SearchResult]
) -> dict[Key, SearchResult]:
    """Rescore the results that have lessons: right ones above all else, wrong ones below all that fits.

    The asker's own lesson decides. Otherwise each voter counts once, with the lesson that is closest to the question.
    """
    by_record: defaultdict[Key, dict[str, _NearLesson]] = defaultdict(dict)
    for each in sorted(near, key=_authority):
        by_record[each.key][each.lesson.voter] = each
    taught, right = {}, {}
    lowest = ranked[_FALLS_TO].score if len(ranked) > _FALLS_TO else 0.0
    for key, by_voter in by_record.items():
        result, heard = known[key], [by_voter[voter]] if voter in by_voter else list(by_voter.values())
        support = sum(each.lesson.signal - 0.5 for each in heard)
        if support > 0 and not result.ended:
            right[key] = voter in by_voter or result.owner.kind == "user", support, max(map(_authority, heard))
        elif support < 0:
            least = 0.0 if any(each.closeness == 1 for each in heard) else min(result.score * RELEVANCE_FLOOR, lowest)
            taught[key] = result._replace(taught=True).refuted_to(
                max(result.score * RELEVANCE_FLOOR**2, least), "lesson"
            )
    for position, key in enumerate(sorted(right, key=right.__getitem__, reverse=True), start=1):
        taught[key] = known[key]._replace(taught=True, fits=True).rescored(1 + 1 / position, "lesson")
    return taught


def _words_of(result: SearchResult) -> str:
    return f"{result.record.name or ''} {result.record.text[slice(*result.span)][:_MOST_READ_CHARACTERS]}"


def _authority(near: _NearLesson) -> tuple[float, float]:
    return round(near.closeness, 2), near.lesson.at
