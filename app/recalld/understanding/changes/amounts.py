"""Whether a statement gives another amount or time for the same thing."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.rivals import terms_under
from recalld.understanding.statements import GROUP, Statement
from recalld.understanding.statements.lexicon import NOUNS, VERBS
from recalld.understanding.statements.measures import WHEN

_DAYS = frozenset({"weekday", "date", "year", "moment"})
_SCOPES = _DAYS | {"daypart", "ordinal"}
_TIMES = WHEN | {"ordinal"}
_LIMITING = frozenset({"for", "under", "over", "above", "below", "in", "on", "if", "when", "with"})
_FREQUENCY = frozenset({"times", "rate"})
# Dimensions in which one thing can be measured: always, and when a change is announced.
_INTERCHANGEABLE = (frozenset({"count", "label"}), _FREQUENCY)
_INTERCHANGEABLE_IN_A_CHANGE = (
    _DAYS,
    frozenset({"count", "label", "money"}),
    frozenset({"clock", "count"}),
    _FREQUENCY,
)


def new_measure(old: Statement, new: Statement) -> Comparison | None:
    if not old.measures or not new.measures or new.verb in ("like", "dislike"):
        return None
    if new.announced and new.topic == old.topic and frozenset() < new.terms < old.terms:
        return Comparison.PARTLY_DENIED if differing_measures(old, new) else None
    if old.terms != new.terms and not _is_reworded(old, new):
        return (Comparison.NEW_MEASURE if new.announced else Comparison.UNSURE) if _is_another_dose(old, new) else None
    differing = differing_measures(old, new)
    if not differing or _has_other_scope(old, new, differing):
        return None
    if new.announced:
        return Comparison.NEW_MEASURE
    if differing <= _TIMES:
        return _new_time(new, differing)
    if "label" in differing and new.verb in VERBS["accumulating"] - VERBS["placing"] - {"have", "need", "wear"}:
        return None
    if _count_of_changes(old, new, differing - _TIMES - _FREQUENCY) > 1:
        return None if any(each.role in _LIMITING for each in new.phrases) else Comparison.UNSURE
    is_another_limit = "rate" in differing and not differing <= _FREQUENCY
    return Comparison.UNSURE if is_another_limit else Comparison.NEW_MEASURE


def _count_of_changes(old: Statement, new: Statement, dimensions: frozenset[str]) -> int:
    """With two, one is likely a scope: "$5 for orders under $50" and "$2 for orders under $100"."""
    return sum(len(set(new.measures[name]) - set(old.measures.get(name, ()))) for name in dimensions)


def new_figure(old: Statement, new: Statement) -> Comparison | None:
    """Two notes without a verb that differ in one amount alone: "free shipping over $50", then "over $75"."""
    if len(new.terms) < 2 or old.terms != new.terms or old.measures.keys() != new.measures.keys():
        return None
    differing = [name for name in new.measures if old.measures[name] != new.measures[name]]
    is_one_amount = len(differing) == 1 and differing[0] not in _SCOPES | {"label"}
    return Comparison.NEW_MEASURE if is_one_amount and new.phrases[0].tokens[0].form != "past" else None


def _is_reworded(old: Statement, new: Statement) -> bool:
    """ "My rent is 900" and "I pay 950 in rent"."""
    ours, theirs = (each.topic | terms_under(each.phrases) for each in (old, new))
    has_same_nouns = bool(ours) and ours ^ theirs <= NOUNS["amounts"]
    return has_same_nouns and "be" in (old.verb, new.verb) and not old.measures.keys() <= WHEN


def _is_another_dose(old: Statement, new: Statement) -> bool:
    """Two doses of one medicine must not stand side by side unremarked, however they are worded."""
    doses = {old.measures.get("dose"), new.measures.get("dose")}
    is_same_medicine = (
        old.attribute == "medication" and bool(old.phrases[0].terms) and old.phrases[0].terms <= new.terms
    )
    return is_same_medicine and None not in doses and len(doses) == 2 and (old.subject == new.subject or new.announced)


def differing_measures(old: Statement, new: Statement) -> frozenset[str]:
    shared = old.measures.keys() & new.measures.keys()
    if found := {name for name in shared if sorted(old.measures[name]) != sorted(new.measures[name])}:
        return frozenset(found)
    ours, theirs = old.measures.keys() - shared, new.measures.keys() - shared - {"moment"}
    groups = _INTERCHANGEABLE_IN_A_CHANGE if new.announced else _INTERCHANGEABLE
    return next((group & theirs for group in groups if group & ours and group & theirs), frozenset())


def _has_other_scope(old: Statement, new: Statement, differing: frozenset[str]) -> bool:
    """ "6pm on weekdays" and "4pm on Sundays" both hold."""
    dimensions = old.measures.keys() | new.measures.keys()
    if dimensions <= _TIMES and new.verb in ("be", "due", "schedule", "take place"):
        return False
    scopes = {name for name in _SCOPES if old.measures.get(name) != new.measures.get(name)}
    if new.announced:
        return bool(scopes & {"weekday", "daypart"} and differing - _SCOPES) and "replacement" not in new.cues
    return bool(scopes - {"moment"}) and bool(dimensions - _SCOPES - {"clock", "rate"} or differing - _SCOPES)


def _new_time(new: Statement, differing: frozenset[str]) -> Comparison | None:
    """An appointment moves; but one can have two meetings, be closed on two days, and swim on two days."""
    value = new.phrases[0]
    is_one_of_many = any(each and each.terms and each.determiner in ("a", "an") for each in (value, new.holder))
    is_state_on_a_day = new.verb == "be" and value.kind in ("bare", "quality") and not value.role and differing & _DAYS
    is_plan = new.tense == "future" and not new.topic
    if is_one_of_many or is_state_on_a_day or is_plan or new.verb == "have" or new.subject == "there":
        return None
    is_own_habit = new.verb != "be" and new.holder is None and new.subject != GROUP
    return Comparison.UNSURE if is_own_habit and differing & _SCOPES else Comparison.NEW_MEASURE
