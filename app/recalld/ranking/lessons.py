"""When a lesson speaks to a new question, and what several lessons add up to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from recalld.understanding.questions.asking import Sort
from recalld.understanding.questions.asking import may_answer
from recalld.understanding.questions.asking import sort_of
from recalld.text.terms import terms
from recalld.understanding.questions.paraphrases import names_more
from recalld.understanding.questions.paraphrases import swaps_a_name
from recalld.domain.results import Key
from recalld.domain.results import Place

LONGEST_QUESTION = 400
_FALLS_TO = 5
_READ_CHARACTERS = 2000

_PULLED = 0.12
"""In cosine."""


@dataclass(frozen=True, slots=True)
class Lesson:
    """That a record is right or wrong for a question."""

    record: int
    voter: str
    shared: bool
    signal: float
    at: float
    author: str | None
    asker: str | None
    question: str
    as_of: float | None = None
    """The earlier time that its query asked about."""


class Match(NamedTuple):
    """A lesson that speaks to the question."""

    place: Place
    lesson: Lesson
    closeness: float
    fitted: frozenset[Key]
    """The best records for the lesson's own question."""


def is_near_miss(match: Match, asked: str, rival: Place | None, pull: Mapping[Key, float]) -> bool:
    """Whether the question differs from the lesson's in the very thing that tells the record from its rival.

    The rival is the best other place. `pull` is how much closer this question is to each record than the lesson's was.
    """
    taught, old, new = match.place, set(terms(match.lesson.question)), set(terms(asked))
    question, words = match.lesson.question, _words_of(taught)
    if names_more(asked, f"{question} {words}") or swaps_a_name(asked, question, words):
        return True
    own, others = (set(terms(_words_of(place))) if place else set() for place in (taught, rival))
    towards_taught = pull[taught.key] - (pull[rival.key] if rival else 0)
    if match.lesson.signal < 0.5:
        return bool((new - old) & (own - others)) or towards_taught > _PULLED
    if rival is None or rival.score < taught.score:
        return False
    if _alone_has_the_sort(rival, taught, sort_of(asked)) and sort_of(asked) != sort_of(match.lesson.question):
        return True
    names_rival = bool((new - old) & (others - own))
    if rival.key not in match.fitted:
        return names_rival or -towards_taught > _PULLED
    # It was passed over for the lesson's question, so a synonym that it happens to use changes nothing.
    return names_rival and (old <= new or bool((old - new) & (own - others)))


def is_overtaken(match: Match, first: Place) -> bool:
    """A pick says nothing against a memory that was not there to be picked."""
    is_newer = first.record.kind == "memory" and first.record.created_at > max(
        match.lesson.at, match.place.record.created_at
    )
    return match.lesson.signal > 0.5 and is_newer and first.fits and first.relevance > match.place.relevance


def teach(matches: Iterable[Match], voter: str, floor: float, ranked: Sequence[Place]) -> None:
    """What is right goes above all else, and what is wrong below all that fits.

    The asker's own word decides. Otherwise each voter counts once, with the lesson that is closest to the question.
    """
    by_place: defaultdict[Place, dict[str, Match]] = defaultdict(dict)
    for match in sorted(matches, key=_authority):
        by_place[match.place][match.lesson.voter] = match
    right = []
    # A question that is only like the lesson's may still need the record, so there it stays within the results.
    within = ranked[_FALLS_TO].score if len(ranked) > _FALLS_TO else 0.0
    for place, by_voter in by_place.items():
        heard = [by_voter[voter]] if voter in by_voter else list(by_voter.values())
        is_own = voter in by_voter or place.owner.kind == "user"
        support = sum(match.lesson.signal - 0.5 for match in heard)
        if support > 0 and not place.ended:
            right.append(((is_own, support, max(map(_authority, heard))), place))
        elif support < 0:
            place.taught = True
            least = 0.0 if any(match.closeness == 1 for match in heard) else min(place.score * floor, within)
            place.refute(max(place.score * floor * floor, least), "lesson")
    for position, (_, place) in enumerate(sorted(right, key=lambda pair: pair[0], reverse=True), start=1):
        place.taught = place.fits = True
        place.rescore(1 + 1 / position, "lesson")


def _alone_has_the_sort(one: Place, other: Place, sort: Sort | None) -> bool:
    return may_answer(_words_of(one), sort) and not may_answer(_words_of(other), sort)


def _words_of(place: Place) -> str:
    return f"{place.record.name or ''} {place.record.text[slice(*place.span)][:_READ_CHARACTERS]}"


def _authority(match: Match) -> tuple[float, float]:
    return round(match.closeness, 2), match.lesson.at
