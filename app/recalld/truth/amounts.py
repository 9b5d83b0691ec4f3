"""Whether a statement gives another amount or time for the same thing."""

from recalld.language.statements import SPEAKER, Statement
from recalld.language.statements.lexicon import NOUNS, VERBS
from recalld.language.statements.measures import WHEN
from recalld.truth.outcomes import Outcome

_DAYS = frozenset({"weekday", "date", "year", "moment"})
_SCOPES = _DAYS | {"daypart", "ordinal"}
_FREQUENCY = frozenset({"times", "rate"})


def new_measure(old: Statement, new: Statement) -> Outcome | None:
    if not old.measures or not new.measures:
        return None
    announced = "change" in new.cues
    if old.terms != new.terms and not _is_about(old, new, announced):
        return None
    differing = _differing(old, new, announced)
    if not differing or _has_other_scope(old, new, differing, announced):
        return None
    if announced:
        return Outcome.NEW_MEASURE
    if differing <= WHEN | {"ordinal"}:
        return _new_time(old, new, differing)
    if "label" in differing and new.verb in VERBS["accumulating"] - VERBS["placing"] - {"have", "need", "wear"}:
        return None
    is_unsure = ("rate" in differing and len(differing) > 1 and not differing <= _FREQUENCY) or (
        old.terms != new.terms and not (old.verb in VERBS["light"] or new.verb in VERBS["light"])
    )
    return Outcome.UNSURE if is_unsure else Outcome.NEW_MEASURE


def new_figure(old: Statement, new: Statement) -> Outcome | None:
    """Two notes without a verb that differ in one amount alone: "free shipping over $50", then "over $75"."""
    if len(new.terms) < 2 or old.terms != new.terms or old.measures.keys() != new.measures.keys():
        return None
    differing = [name for name in new.measures if old.measures[name] != new.measures[name]]
    is_one_amount = len(differing) == 1 and differing[0] not in _SCOPES | {"label"}
    return Outcome.NEW_MEASURE if is_one_amount and new.phrases[0].tokens[0].form != "past" else None


def _is_about(old: Statement, new: Statement, announced: bool) -> bool:
    """The new statement leaves out words that the old one has, or adds some, but speaks of the same thing."""
    if not announced:
        return (
            old.topic == new.topic
            and _nouns(old) == _nouns(new)
            and (old.verb in VERBS["light"]) != (new.verb in VERBS["light"])
            and "be" in (old.verb, new.verb)
            and not old.measures.keys() <= WHEN
        )
    is_personal = (
        old.subject.startswith("my ")
        or "'s" in old.subject
        or (old.holder is not None and old.holder.kind == "name" and old.holder.tokens[-1].form != "s")
    )
    topic = new.topic - NOUNS["amounts"] or new.topic
    if not topic <= old.terms or (
        is_personal and old.holder is not None and old.holder.head not in new.terms and old.subject != new.subject
    ):
        return False
    if new.terms <= old.terms or _nouns(new) - NOUNS["amounts"] <= old.terms and new.topic:
        return bool(new.terms) or ("weight" in new.measures and old.attribute == "weight")
    return (
        bool(old.terms)
        and old.terms <= new.terms
        and old.topic == new.topic
        and not old.measures.keys() <= WHEN
        and all(each.role != "for" for each in new.phrases)
    )


def _nouns(statement: Statement) -> frozenset[str]:
    return statement.topic.union(*(phrase.terms for phrase in statement.phrases))


def _differing(old: Statement, new: Statement, announced: bool) -> frozenset[str]:
    ours, theirs = old.measures, new.measures
    shared = ours.keys() & theirs.keys()
    found = {name for name in shared if sorted(ours[name]) != sorted(theirs[name])}
    left, right = ours.keys() - shared, theirs.keys() - shared
    for group in (
        _DAYS if announced else (),
        ("count", "label", "money") if announced else ("count", "label"),
        ("clock", "count") if announced else (),
        _FREQUENCY,
    ):
        if not found and left.intersection(group) if isinstance(left, set) else False:
            found |= right.intersection(group) - {"moment"} if isinstance(right, set) else set()
    return frozenset(found)


def _has_other_scope(old: Statement, new: Statement, differing: frozenset[str], announced: bool) -> bool:
    """ "6pm on weekdays" and "4pm on Sundays" both hold."""
    if (old.measures.keys() | new.measures.keys()) <= WHEN | {"ordinal"} and new.verb in (
        "be",
        "due",
        "schedule",
        "take place",
    ):
        return False
    scopes = {name for name in _SCOPES if old.measures.get(name) != new.measures.get(name)}
    if announced:
        return bool(scopes & {"weekday", "daypart"}) and bool(differing - _SCOPES) and "replacement" not in new.cues
    others = (old.measures.keys() | new.measures.keys()) - _SCOPES
    return bool(scopes - {"moment"}) and bool(others - {"clock", "rate"} or differing - _SCOPES)


def _new_time(old: Statement, new: Statement, differing: frozenset[str]) -> Outcome | None:
    """An appointment moves; but one can have two meetings, and swim on two days."""
    is_one_of_many = any(
        each.determiner in ("a", "an") and each.terms for each in (*new.phrases[:1], *filter(None, [new.holder]))
    )
    if (
        is_one_of_many
        or new.verb in ("have", "exist")
        or new.subject == "there"
        or (new.tense == "future" and not new.topic)
    ):
        return None
    if (
        new.verb == "be"
        and new.phrases[0].kind in ("bare", "quality")
        and not new.phrases[0].role
        and differing & _DAYS
    ):
        return None
    is_habit = (
        new.verb != "be"
        and (new.subject == SPEAKER or not new.holder or new.subject.startswith("my "))
        and new.subject != "we"
    )
    return Outcome.UNSURE if is_habit and differing & _SCOPES and not new.topic else Outcome.NEW_MEASURE
