"""Whether a statement gives another amount or time for the same thing."""

from recalld.language.statements import GROUP, Statement
from recalld.language.statements.lexicon import NOUNS, VERBS
from recalld.language.statements.measures import WHEN
from recalld.truth.outcomes import Outcome
from recalld.truth.rivals import terms_under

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


def new_measure(old: Statement, new: Statement) -> Outcome | None:
    if not old.measures or not new.measures:
        return None
    if old.terms != new.terms and not _is_about_the_same(old, new):
        return Outcome.UNSURE if _is_another_dose(old, new) else None
    differing = _differing(old, new)
    if not differing or _has_other_scope(old, new, differing):
        return None
    if new.announced:
        return Outcome.NEW_MEASURE
    if differing <= _TIMES:
        return _new_time(new, differing)
    if "label" in differing and new.verb in VERBS["accumulating"] - VERBS["placing"] - {"have", "need", "wear"}:
        return None
    if _count_of_changes(old, new, differing - _TIMES - _FREQUENCY) > 1:
        return None if any(each.role in _LIMITING for each in new.phrases) else Outcome.UNSURE
    is_another_limit = "rate" in differing and not differing <= _FREQUENCY
    return Outcome.UNSURE if is_another_limit else Outcome.NEW_MEASURE


def _count_of_changes(old: Statement, new: Statement, dimensions: frozenset[str]) -> int:
    """With two, one is likely a scope: "$5 for orders under $50" and "$2 for orders under $100"."""
    return sum(len(set(new.measures[name]) - set(old.measures.get(name, ()))) for name in dimensions)


def new_figure(old: Statement, new: Statement) -> Outcome | None:
    """Two notes without a verb that differ in one amount alone: "free shipping over $50", then "over $75"."""
    if len(new.terms) < 2 or old.terms != new.terms or old.measures.keys() != new.measures.keys():
        return None
    differing = [name for name in new.measures if old.measures[name] != new.measures[name]]
    is_one_amount = len(differing) == 1 and differing[0] not in _SCOPES | {"label"}
    return Outcome.NEW_MEASURE if is_one_amount and new.phrases[0].tokens[0].form != "past" else None


def _is_about_the_same(old: Statement, new: Statement) -> bool:
    """The new statement leaves out words that the old one has, or adds some, but speaks of the same thing."""
    is_amount = not old.measures.keys() <= WHEN
    if not new.announced:
        return _is_reworded(old, new, is_amount)
    if not (new.topic - NOUNS["amounts"] or new.topic) <= old.terms or _leaves_out_subject(old, new):
        return False
    if new.terms <= old.terms or (new.topic and _nouns(new) - NOUNS["amounts"] <= old.terms):
        return bool(new.terms) or ("weight" in new.measures and old.attribute == "weight")
    adds_detail = bool(old.terms) and old.terms <= new.terms and old.topic == new.topic
    return is_amount and adds_detail and not terms_under(new.phrases, "for")


def _is_reworded(old: Statement, new: Statement, is_amount: bool) -> bool:
    """ "My rent is 900" and "I pay 950 in rent"; "the report is due" and "the deadline for the report is"."""
    verbs = {old.verb, new.verb} - {"be"}
    if len(verbs) != 1 or old.verb == new.verb or "be" not in (old.verb, new.verb):
        return False
    is_same_party = old.subject == new.subject or (old.holder is not None and new.holder is not None)
    has_same_nouns = bool(_nouns(old)) and _nouns(old) ^ _nouns(new) <= NOUNS["amounts"]
    return is_same_party and has_same_nouns and (is_amount or verbs <= {"due", "start", "begin", "meet", "happen"})


def _is_another_dose(old: Statement, new: Statement) -> bool:
    """Two doses of one medicine must not stand side by side unremarked, however they are worded."""
    doses = {old.measures.get("dose"), new.measures.get("dose")}
    is_same_medicine = (
        old.attribute == "medication" and bool(old.phrases[0].terms) and old.phrases[0].terms <= new.terms
    )
    return is_same_medicine and None not in doses and len(doses) == 2 and (old.subject == new.subject or new.announced)


def _leaves_out_subject(old: Statement, new: Statement) -> bool:
    """ "I'm up to 7 hens" is no news of my wife's hens."""
    holder = old.holder
    if holder is None or holder.head in new.terms or old.subject == new.subject:
        return False
    return (
        old.subject.startswith("my ")
        or "'s" in old.subject
        or (holder.kind == "name" and holder.tokens[-1].form != "s")
    )


def _nouns(statement: Statement) -> frozenset[str]:
    return statement.topic | terms_under(statement.phrases)


def _differing(old: Statement, new: Statement) -> frozenset[str]:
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


def _new_time(new: Statement, differing: frozenset[str]) -> Outcome | None:
    """An appointment moves; but one can have two meetings, be closed on two days, and swim on two days."""
    value = new.phrases[0]
    is_one_of_many = any(each and each.terms and each.determiner in ("a", "an") for each in (value, new.holder))
    is_state_on_a_day = new.verb == "be" and value.kind in ("bare", "quality") and not value.role and differing & _DAYS
    is_plan = new.tense == "future" and not new.topic
    if is_one_of_many or is_state_on_a_day or is_plan or new.verb == "have" or new.subject == "there":
        return None
    is_own_habit = new.verb != "be" and new.holder is None and new.subject != GROUP
    return Outcome.UNSURE if is_own_habit and differing & _SCOPES else Outcome.NEW_MEASURE
