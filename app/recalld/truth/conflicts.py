"""What one statement means for an earlier one."""

from recalld.language.statements import LISTENER, Statement
from recalld.language.statements.lexicon import NOUNS
from recalld.language.statements.statement import UNASSERTED
from recalld.truth.amounts import new_figure, new_measure
from recalld.truth.outcomes import Outcome
from recalld.truth.rivals import Similarity, likeness
from recalld.truth.tastes import turned_taste
from recalld.truth.values import new_value
from recalld.truth.withdrawals import denial, giving_up, stance

# An order that was stored as a memory was meant to stand.
_MOODS = UNASSERTED - {"request"}
_PART_OF_MEANING = _MOODS | {"happening", "temporary", "ended"}
_UNKNOWN = frozenset({"he", "she", "it", "that", "this", "these", "those"})
_LOOSE_ROLES = frozenset({"", "on", "at", "in"})


def relate(old: Statement, new: Statement, similarity: Similarity) -> Outcome | None:
    """None when both can hold."""
    if says_the_same(old, new):
        return Outcome.SAME
    if "fragment" in old.cues & new.cues:
        return new_figure(old, new)
    if {old.subject, new.subject} & _UNKNOWN:
        return None
    outcome = _conflict(old, new, similarity)
    may_be_another = (
        new.holder is not None
        and new.holder.head in NOUNS["unspecific"]
        and len(new.holder.terms) == 1
        and new.subject.startswith(("my ", "our "))
    )
    return Outcome.UNSURE if outcome and may_be_another else outcome


def _conflict(old: Statement, new: Statement, similarity: Similarity) -> Outcome | None:
    mood = new.cues & _MOODS
    if mood != old.cues & _MOODS or mood - {"wish"} or "temporary" in new.cues or not _same_party(old, new):
        return None
    if new.verb == "exist" and old.tense != "past" and not old.negated:
        return denial(old, new) or _later_status(old, new)
    if "past" in (old.tense, new.tense):
        return _later_status(old, new)
    if (
        new.tense == "future"
        and old.tense != "future"
        and ("change" not in new.cues or new.attribute in ("home", "job", "employer"))
    ):
        return None
    if outcome := turned_taste(old, new):
        return outcome
    (_, was_denied), (_, is_denied) = stance(old), stance(new)
    if was_denied != is_denied:
        return denial(old, new) if is_denied else _affirmed_again(old, new)
    if is_denied or old.negated or new.negated or "addition" in new.cues:
        return None
    return giving_up(old, new) or _new_measure_or_value(old, new, similarity)


def says_the_same(old: Statement, new: Statement) -> bool:
    if old.terms != new.terms or (old.topic, old.negated, old.tense) != (new.topic, new.negated, new.tense):
        return False
    if old.verb != new.verb and not (
        {old.verb, new.verb} <= {"be", "cost", "take", "last"} and new.topic and new.measures
    ):
        return False
    if (
        "fragment" in new.cues
        or old.cues & _PART_OF_MEANING != new.cues & _PART_OF_MEANING
        or not _same_party(old, new)
    ):
        return False
    return (
        (old.holder is None) == (new.holder is None) or bool(new.topic)
        if _shape(old) == _shape(new) and _is_same_holder(old, new)
        else False
    )


def _is_same_holder(old: Statement, new: Statement) -> bool:
    return old.subject == new.subject or (
        bool(new.topic)
        and not {old.subject, new.subject} == {"I", "we"}
        and len(new.topic) < 3
        and "'s" not in old.subject + new.subject
    )


def _shape(statement: Statement) -> tuple[object, ...]:
    """Who does what to whom, and how much: the same words in other places are another statement."""
    roles = [
        (
            "" if each.role in _LOOSE_ROLES else each.role,
            each.terms,
            sorted(value for token in each.tokens for _, value in token.values),
        )
        for each in statement.phrases
    ]
    return roles, statement.former.terms if statement.former else None, statement.modal


def _same_party(old: Statement, new: Statement) -> bool:
    return (
        (old.subject == LISTENER) == (new.subject == LISTENER)
        or "you" not in (old.subject, new.subject)
        or "change" in new.cues
        or "ended" in new.cues
    )


def _new_measure_or_value(old: Statement, new: Statement, similarity: Similarity) -> Outcome | None:
    if "wish" in new.cues and "change" not in new.cues:
        return None
    return new_measure(old, new) or new_value(old, new, similarity)


def _affirmed_again(denied: Statement, new: Statement) -> Outcome | None:
    """A denial falls when the very thing is affirmed; "I don't eat blue cheese" survives "I eat cheese"."""
    outcome = denial(new, denied) if denied.verb != "exist" else None
    if outcome is None or "addition" in new.cues and "change" not in new.cues:
        return None
    is_narrower = any(each.terms - denied.terms for each in new.phrases) or new.measures.keys() - denied.measures.keys()
    return Outcome.UNSURE if is_narrower and "change" not in new.cues else Outcome.DENIED


def _later_status(old: Statement, new: Statement) -> Outcome | None:
    """ "Order 12 has shipped", then "order 12 was delivered". Nothing else that happened is undone by later news."""
    if (
        old.topic != new.topic
        or new.holder is None
        or old.negated
        or (new.negated and new.verb != "exist")
        or not (old.status and new.status)
    ):
        return None
    is_change = new.tense == "present" or "happening" in new.cues
    return Outcome.NEW_VALUE if is_change and likeness(old.status, new.status) == "opposed" else None
