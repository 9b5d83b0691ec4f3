"""When a lesson speaks to a new question, and what several lessons add up to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from recalld.language.terms import terms
from recalld.ranking.entries import Floats
from recalld.ranking.places import Place

LONGEST_QUESTION = 400
CLOSE = 0.6
"""The cosine under which two questions are not the same."""

_WORD = re.compile(r"[^\s.,;:!?'’\"¿？。]+")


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


class Match(NamedTuple):
    """A lesson that speaks to the question."""

    place: Place
    lesson: Lesson
    closeness: float


def normal_form(question: str) -> str:
    return " ".join(_WORD.findall(question.casefold())) or question


def asks_the_same(lesson: Lesson, asked: Sequence[str], taught: Place, first: Place, drift: Floats) -> bool:
    """Tells a paraphrase from a near miss, which differs in the very thing that tells two records apart."""
    added = set(asked) - set(terms(lesson.question))
    own, others = set(terms(taught.record.text)), set(terms(first.record.text))
    return not (added & (others - own) if lesson.signal > 0.5 else added & own)


def teach(matches: Iterable[Match], voter: str, floor: float) -> None:
    """What is right goes above all else, and what is wrong below all that fits.

    The asker's own word decides. Otherwise each voter counts once, with the lesson that is closest to the question.
    """
    by_place: defaultdict[Place, dict[str, Match]] = defaultdict(dict)
    for match in sorted(matches, key=_authority):
        by_place[match.place][match.lesson.voter] = match
    right = []
    for place, by_voter in by_place.items():
        heard = [by_voter[voter]] if voter in by_voter else list(by_voter.values())
        support = sum(match.lesson.signal - 0.5 for match in heard)
        if support > 0 and not place.ended:
            right.append(((voter in by_voter, support, max(map(_authority, heard))), place))
        elif support < 0:
            place.taught, place.fits = "wrong", False
            place.rescore(place.score * floor * floor, "lesson")
    for position, (_, place) in enumerate(sorted(right, key=lambda pair: pair[0], reverse=True), start=1):
        place.taught, place.fits = "right", True
        place.rescore(1 + 1 / position, "lesson")


def _authority(match: Match) -> tuple[float, float]:
    return round(match.closeness, 2), match.lesson.at
