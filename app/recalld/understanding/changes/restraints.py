"""Why a memory is only disputed, however likely it is to have changed."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.amounts import differing_measures
from recalld.understanding.changes.conflicts import can_conflict
from recalld.understanding.changes.pairs import Pair
from recalld.understanding.changes.parties import is_of_another_party
from recalld.understanding.changes.word_classes import Wording, wording_of
from recalld.understanding.statements import Statement
from recalld.understanding.statements.lexicon import BEINGS, PLACE_RANKS
from recalld.understanding.statements.phrases import Phrase

_LONG_AGO_YEARS = 3
# With a subject that the reader could not resolve, a clause only comments on the value before it.
_COMMENTING = frozenset({"it", "its", "that", "this", "he", "his", "she", "her", "they", "their"})
_PLACES = frozenset({"home", "hometown", "birthplace"})
_ENDING = frozenset({"ended", "ending", "negation"})
_CHANGING = _ENDING | {"change", "replacement", "reassigning"}


def reason_to_keep(pair: Pair) -> Comparison | None:
    old, new = pair.closest
    found = {each.outcome.relation for each in pair.conflicts}
    if found == {"dispute"}:
        return pair.conflicts[0].outcome
    if not found and not _tells_of_a_change(pair, old, new):
        return Comparison.UNSURE
    if _is_long_ago(new, pair.later.record.local_time.year):
        return Comparison.DATED_BACK
    if _may_be_nested(old, new):
        return Comparison.MAY_BE_NESTED
    return Comparison.PARTLY_DENIED if _would_lose_a_fact(pair, old, new) else None


def _tells_of_a_change(pair: Pair, old: Statement, new: Statement) -> bool:
    """Without a rule, it takes a plain statement about the same party, with another figure or a word of change."""
    if not can_conflict(old, new) or "addition" in new.cues or old.tense == "past" or is_of_another_party(old, new):
        return False
    if old.measures and new.measures:
        return new.tense != "past" and bool(differing_measures(old, new))
    before, after = wording_of(pair.earlier.text), wording_of(pair.later.text)
    is_value_kept = bool(old.phrases) and frozenset() < old.phrases[0].terms <= after.content and not new.former
    return not after.classes_beyond(before).isdisjoint(_ENDING if is_value_kept else _CHANGING)


def _may_be_nested(old: Statement, new: Statement) -> bool:
    """A district lies in a city, and one works for a person at a firm."""
    if new.negated or old.topic != new.topic or not (old.phrases and new.phrases):
        return False
    one, other = old.phrases[0], new.phrases[0]
    if new.announced:
        return new.attribute == "home" and one.family == "region" != other.family
    if new.attribute == "employer":
        return any(each.preposition == "for" and each.family != "company" for each in (one, other))
    ranks = {_rank(one), _rank(other)}
    is_place = new.attribute in _PLACES or (one.role == other.role == "in" and ranks != {None})
    return is_place and ranks not in ({"city"}, {"province"}, {"country"})


def _rank(place: Phrase) -> str | None:
    """Two places exclude each other only when they are known to be of one rank."""
    ranks = (PLACE_RANKS.get(token.word) for token in place.tokens if token.family)
    return next(filter(None, ranks), None)


def _would_lose_a_fact(pair: Pair, old: Statement, new: Statement) -> bool:
    """Whether the earlier memory holds more than what is changed or said again."""
    replaced = [old, *(each.old for each in pair.conflicts if each.outcome.relation == "replace")]
    settled = {id(each) for each in replaced} | {
        id(each.old) for each in pair.findings if each.outcome is Comparison.SAME
    }
    frames = {(each.topic, each.verb) for each in replaced}
    others = [each for each in pair.olds if id(each) not in settled]
    if any(_holds_a_fact(each) and not (each.negated and (each.topic, each.verb) in frames) for each in others):
        return True
    if not pair.conflicts and any(each.listed for each in old.phrases):
        return True
    said = wording_of(pair.later.text)
    return any(_has_an_aside(each, new, said) for each in replaced)


def _has_an_aside(old: Statement, new: Statement, said: Wording) -> bool:
    """Someone's company, an age before a noun, or a day as well as an hour, of which the change says nothing."""
    if any((each.terms - said.content) & BEINGS for each in old.phrases[1:]):
        return True
    if new.negated:
        return False
    words = {token.word for phrase in old.phrases for token in phrase.tokens}
    is_aged = (
        old.attribute == "job" and any(word.rpartition("-")[2] == "old" for word in words) and "old" not in said.content
    )
    return is_aged or len(old.measures.keys() & {"weekday", "date", "clock"}) > len(new.measures) > 0


def _holds_a_fact(statement: Statement) -> bool:
    """Not "I love it", "great news" or "I used to hate figs"."""
    if "fragment" in statement.cues:
        return len(statement.terms) > 2 or not statement.value.isascii()
    if "ended" in statement.cues and statement.verb in ("like", "dislike"):
        return False
    has_value = any(phrase.kind != "pointer" for phrase in statement.phrases) or not statement.phrases
    return has_value and statement.subject.partition(" ")[0] not in _COMMENTING and "question" not in statement.cues


def _is_long_ago(statement: Statement, this_year: int) -> bool:
    if len(statement.phrases) < 2 or not statement.cues & {"change", "ended"}:
        return False
    years = [this_year - int(year) for year in statement.measures.get("year", ())]
    moments = [moment.split() for moment in statement.measures.get("moment", ())]
    years += [
        int(moment[0]) for moment in moments if moment[-1] == "year" and moment[0].isdecimal() and len(moment[0]) < 4
    ]
    return any(age > _LONG_AGO_YEARS for age in years)
