"""What one statement means for an earlier one."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.amounts import new_figure, new_measure
from recalld.understanding.changes.rivals import likeness
from recalld.understanding.changes.tastes import turned_taste
from recalld.understanding.changes.values import new_value
from recalld.understanding.changes.withdrawals import denial, giving_up, stance
from recalld.understanding.statements import GROUP, LISTENER, SPEAKER, Statement
from recalld.understanding.statements.lexicon import NOUNS
from recalld.understanding.statements.phrases import Phrase
from recalld.understanding.statements.statement import UNASSERTED

# An order that was stored as a memory was meant to stand.
_MOODS = UNASSERTED - {"request"}
_PART_OF_MEANING = _MOODS | {"happening", "temporary", "ended"}
_UNKNOWN = frozenset({"he", "she", "it", "that", "this", "these", "those"})
_LOOSE_ROLES = frozenset({"", "on", "at", "in"})
_MEASURING = frozenset({"be", "cost", "take", "last"})


def relate(old: Statement, new: Statement) -> Comparison | None:
    """None when both can hold."""
    if _says_the_same(old, new):
        return Comparison.SAME
    if "fragment" in old.cues & new.cues:
        return new_figure(old, new)
    if not can_conflict(old, new):
        return Comparison.UNSURE if _is_hedged_rival(old, new) else None
    outcome = _conflict(old, new)
    return Comparison.UNSURE if outcome and _may_be_another(new) else outcome


def can_conflict(old: Statement, new: Statement) -> bool:
    mood = new.cues & _MOODS
    if mood != old.cues & _MOODS or mood - {"wish"} or "temporary" in new.cues or {old.subject, new.subject} & _UNKNOWN:
        return False
    if new.tense == "future" and old.tense != "future":
        return new.announced and new.attribute not in ("home", "job", "employer")
    return (old.subject == LISTENER) == (new.subject == LISTENER) or bool(new.cues & {"change", "ended"})


def _is_hedged_rival(old: Statement, new: Statement) -> bool:
    """ "I think my dentist is Dr Petit"."""
    is_hedged = (
        "hedge" in new.cues and new.single and new.tense == "present" and not new.modal and "wish" not in new.cues
    )
    return is_hedged and old.asserted and old.topic == new.topic and _conflict(old, new) is not None


def _may_be_another(statement: Statement) -> bool:
    holder = statement.holder
    is_unspecific = holder is not None and holder.terms <= NOUNS["unspecific"]
    return is_unspecific and statement.subject.startswith(("my ", "our "))


def _conflict(old: Statement, new: Statement) -> Comparison | None:
    if new.verb == "exist" and old.tense != "past" and not old.negated:
        return denial(old, new) or _later_status(old, new)
    if "past" in (old.tense, new.tense):
        return _later_status(old, new)
    if outcome := turned_taste(old, new):
        return outcome
    was_denied, is_denied = stance(old)[1], stance(new)[1]
    if was_denied != is_denied:
        return denial(old, new) if is_denied else _affirmed_again(old, new)
    if is_denied or old.negated or new.negated or "addition" in new.cues or ("wish" in new.cues and not new.announced):
        return None
    return giving_up(old, new) or new_measure(old, new) or new_value(old, new)


def _affirmed_again(denied: Statement, new: Statement) -> Comparison | None:
    """A denial falls when the very thing is affirmed; "I don't eat blue cheese" survives "I eat cheese"."""
    if denied.verb == "exist" or denial(new, denied) is None or ("addition" in new.cues and not new.announced):
        return None
    is_narrower = any(each.terms - denied.terms for each in new.phrases) or new.measures.keys() - denied.measures.keys()
    return Comparison.UNSURE if is_narrower and not new.announced else Comparison.DENIED


def _later_status(old: Statement, new: Statement) -> Comparison | None:
    """ "Order 12 has shipped", then "order 12 was delivered". Nothing else that happened is undone by later news."""
    is_denied = old.negated or (new.negated and new.verb != "exist")
    if old.topic != new.topic or new.holder is None or is_denied or not (old.status and new.status):
        return None
    is_news = new.tense == "present" or "happening" in new.cues or new.status.tokens[-1].form == "past"
    return Comparison.NEW_VALUE if is_news and likeness(old.status, new.status) == "opposed" else None


def _says_the_same(old: Statement, new: Statement) -> bool:
    if old.terms != new.terms or "fragment" in new.cues or _meaning(old) != _meaning(new):
        return False
    is_same_verb = old.verb == new.verb or ({old.verb, new.verb} <= _MEASURING and bool(new.topic and new.measures))
    subjects = {old.subject, new.subject}
    is_reworded = 0 < len(new.topic) < 3 and subjects != {SPEAKER, GROUP} and "'s" not in "".join(subjects)
    return is_same_verb and (len(subjects) == 1 or is_reworded)


def _meaning(statement: Statement) -> tuple[object, ...]:
    """Who does what to whom, and how much: the same words in other places are another statement."""
    mood = statement.negated, statement.tense, statement.modal, statement.cues & _PART_OF_MEANING
    return (
        statement.topic,
        mood,
        [_placed(each) for each in statement.phrases],
        statement.former and statement.former.terms,
    )


def _placed(phrase: Phrase) -> tuple[object, ...]:
    values = sorted(value for token in phrase.tokens for _, value in token.values)
    return "" if phrase.role in _LOOSE_ROLES else phrase.role, phrase.terms, values
