"""Tastes drift without anyone saying so: "loves blue" last year, "buys black" now.

The ranker prefers whichever is worded like the question. So two such memories are compared by their meaning alone.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from recalld.understanding.questions.asking import is_negated
from recalld.understanding.statements import read_statements
from recalld.text.terms import terms
from recalld.domain.results import Place
from recalld.domain.results import mentioned

_VERBS = "like love prefer enjoy adore want fan favourite favorite buy bought order wear wore choose chose pick"
_TASTE = re.compile(
    rf"\b(?:{'|'.join(verb.removesuffix('e') for verb in _VERBS.split())})(?:e|e?s|ed|ing)?\b", re.IGNORECASE
)
# A value says these without the word: "black" is a colour.
_UNSAID = frozenset(terms(f"{_VERBS} preference colour color size style brand flavour flavor genre cuisine kind type"))
_LONGEST = 300
_HALF_LIVES_TO_FADE = 4
_LEAST_SHARE_OF_COSINE = 0.6


def pairs(ages: Mapping[Place, float], asked: Sequence[str]) -> Iterator[tuple[Place, Place]]:
    """Each taste that fits, with each later one that names all that the question and the first have in common."""
    for faded in (place for place in ages if place.fits):
        later = [place for place in ages if ages[faded] - ages[place] > 1 and place.score < faded.score]
        if later and _is_taste(faded):
            named = mentioned(asked, faded.record.text) - _UNSAID
            tastes = (place for place in later if _is_taste(place) and named == mentioned(named, place.record.text))
            yield from ((faded, fresh) for fresh in tastes if _whose(fresh) == _whose(faded))


def are_comparable(faded_cosine: float, fresh_cosine: float, half_lives_apart: float) -> bool:
    slack = (1 - _LEAST_SHARE_OF_COSINE) * min(half_lives_apart / _HALF_LIVES_TO_FADE, 1)
    return fresh_cosine >= (1 - slack) * faded_cosine


def _whose(place: Place) -> tuple[int, set[str]]:
    return place.record.owner, {each.subject for each in read_statements(place.record.text, place.record.name)[:1]}


def _is_taste(place: Place) -> bool:
    text = place.record.text
    return len(text) <= _LONGEST and not place.record.pinned and bool(_TASTE.search(text)) and not is_negated(text)
