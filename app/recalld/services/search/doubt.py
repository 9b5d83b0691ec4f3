"""Whether several memories compete to be the one answer."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recalld.understanding.questions import asking
from recalld.understanding.statements import SPEAKER
from recalld.understanding.statements import read_statements
from recalld.text.terms import terms
from recalld.understanding.questions.paraphrases import relatives
from recalld.domain.results import Place
from recalld.domain.results import best_first
from recalld.domain.results import mentioned
from recalld.ranking.weights import log_odds, standing

_MOST_RIVALS = 10
_READ_CHARACTERS = 400
# In log-odds.
_CLEAR_LEAD = 2.0
_CLEAR_STANDING = 0.25

_POSSESSED = re.compile(r"\bmy \w+['’]s ((?:favou?rite )?\w+)", re.IGNORECASE)
_ADDS = re.compile(r"\b(?:also|too|as well|another|allerg\w+|intoleran\w+)\b", re.IGNORECASE)


class _Reading(NamedTuple):
    text: str
    terms: set[str]

    @classmethod
    def of(cls, place: Place) -> "_Reading":
        text = place.record.text[place.span[0] :][:_READ_CHARACTERS]
        return cls(text, set(terms(text)))


def rivals(places: Sequence[Place], question: str, asked: Sequence[str]) -> list[Place]:
    """The first place and the memories that it does not clearly beat, or nothing if there are none."""
    first = places[0]
    if first.record.kind != "memory" or first.taught or first.ended:
        return []
    disputed = first.disputed
    close = [place for place in places[1:_MOST_RIVALS] if _may_compete(place, first)]
    undisputed = [place for place in close if place.key not in disputed and _is_about_as_likely(place, first)]
    parallel = (
        _parallel(first, undisputed, question, set(asked) - asking.REQUESTING)
        if undisputed and asking.seeks_one(question)
        else []
    )
    found = [place for place in close if place.key in disputed or place in parallel]
    return [first, *found] if found else []


def rule_out_other_people(places: Iterable[Place], question: str, floor: float) -> None:
    """A fact about a sister, or about the speaker, is worded just like the answer to a question about a mother."""
    if "my " not in question.lower() or not (asked := relatives(question)):
        return
    for place in places:
        if place.fits and not place.taught and place.record.kind == "memory":
            text = place.record.text[:_READ_CHARACTERS]
            if named := relatives(text):
                is_anothers = text[:3].lower() == "my " and named.isdisjoint(asked)
            else:
                is_anothers = _asks_anothers_for_the_speakers_own(question, text)
            if is_anothers:
                place.refute(place.score * floor, "person")


def _asks_anothers_for_the_speakers_own(question: str, text: str) -> bool:
    asked = {term for phrase in _POSSESSED.findall(question) for term in terms(phrase)}
    return any(each.subject == SPEAKER and asked.intersection(terms(each.attribute)) for each in read_statements(text))


def put_later_first(places: Sequence[Place], asked: Sequence[str]) -> None:
    """Two memories in dispute answer together. If the question names what only the earlier says, the later follows."""
    in_dispute = {place.key: place for place in places if place.disputes and not place.taught}
    ranked = best_first(in_dispute.values())
    pairs = [(one, in_dispute[key]) for one in ranked if one.fits for key in one.disputed if key in in_dispute]
    together = [(one, other) for one, other in pairs if not _is_singled_out(one, other, asked)]
    for one, other in together:
        other.stand_in_for(one, "dispute")
    for earlier, later in set(pairs).difference(together):
        if _position(earlier) < _position(later) and not later.fits:
            later.stand_in_for(earlier, "dispute")
            later.go_below(earlier, "dispute")
    for earlier, later in sorted(
        (sorted(pair, key=_position) for pair in together), key=lambda pair: _position(pair[1]), reverse=True
    ):
        earlier.go_below(later, "dispute")


def _position(place: Place) -> tuple[float, int]:
    return place.record.occurred_at, place.record.number


def _is_singled_out(one: Place, other: Place, asked: Sequence[str]) -> bool:
    """ "Do I use Vue?" names the value of one. "Where do I live?" only happens to share its verb."""
    own = mentioned(asked, one.record.text) - mentioned(asked, other.record.text)
    if not own or (other.fits and _is_about_as_likely(other, one)):
        return False
    statements = read_statements(one.record.text[:_READ_CHARACTERS], one.record.name)
    return not any(each.attribute for each in statements) or any(mentioned(own, each.value) for each in statements)


def _may_compete(place: Place, first: Place) -> bool:
    """Age orders rivals but does not decide between them. Feedback, confidence and a policy's authority can."""
    if place.record.kind != "memory" or place.ended or not place.fits:
        return False
    if place.key == (first.record.owner, first.record.superseded_by):
        return False
    if first.record.namespace == "policy" and place.record.namespace != "policy":
        return False
    return standing(first.record) - standing(place.record) < _CLEAR_STANDING


def _is_about_as_likely(place: Place, first: Place) -> bool:
    return log_odds(first.relevance) - log_odds(place.relevance) < _CLEAR_LEAD


def _parallel(first: Place, others: Sequence[Place], question: str, asked: set[str]) -> list[Place]:
    sort, leading = asking.sort_of(question), _Reading.of(first)
    if _ADDS.search(leading.text) or not asking.may_answer(leading.text, sort):
        return []
    return [place for place in others if _gives_another_answer(_Reading.of(place), leading, asked, sort)]


def _gives_another_answer(other: _Reading, leading: _Reading, asked: set[str], sort: asking.Sort | None) -> bool:
    """It must meet the question as fully, say something else, and say it of the same attribute."""
    if not (leading.terms & asked) <= other.terms or _ADDS.search(other.text):
        return False
    if leading.terms <= other.terms or other.terms <= leading.terms or not asking.may_answer(other.text, sort):
        return False
    if not leading.terms & asked:
        return _share_an_attribute(leading, other)
    return (
        sort == "time"
        or bool(leading.terms & other.terms - asked)
        or _share_an_attribute(leading, other)
        or (len(asked) > 1 and asked <= leading.terms)
    )


def _share_an_attribute(one: _Reading, other: _Reading) -> bool:
    first, second = ({each.attribute for each in read_statements(reading.text)} for reading in (one, other))
    return bool(first & second - {""})
