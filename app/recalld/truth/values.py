"""Whether a statement puts a new value in the place of another one's."""

from recalld.language.statements import Statement
from recalld.language.statements.lexicon import VERBS
from recalld.truth.announcements import announced_change, new_holder
from recalld.truth.outcomes import Outcome
from recalld.truth.parallels import parallel_value
from recalld.truth.rivals import Similarity, sole_difference
from recalld.truth.singles import single_value

# A value, and the attribute that rules it out.
_RULED_OUT_BY = {"unemployed": "employer", "single": "partner", "alone": "household"}


def new_value(old: Statement, new: Statement, similarity: Similarity) -> Outcome | None:
    if not old.phrases or not new.phrases:
        return None
    if _is_ruled_out(old, new):
        return Outcome.DENIED
    if old.topic == new.topic and old.verb == new.verb and new.single:
        return single_value(old, new)
    if old.topic == new.topic and _verbs_agree(old, new) and (difference := sole_difference(old, new)):
        return parallel_value(new, difference, similarity)
    return (announced_change(old, new, similarity) if new.announced else None) or new_holder(old, new)


def _is_ruled_out(old: Statement, new: Statement) -> bool:
    """One attribute can settle another: who has an employer is not unemployed."""
    held, stated = old.phrases[0].tokens[-1].word, new.phrases[0]
    if old.attribute in ("partner", "wife", "husband") and old.subject in new.subject.split(" and "):
        return new.attribute == "marital status" and stated.tokens[0].word in ("divorced", "separated", "single")
    if old.subject != new.subject:
        return False
    if old.attribute == "employer":
        return new.attribute == "job" and stated.tokens[0].word in ("retired", "unemployed", "self-employed")
    if old.attribute == "diet":
        return held in ("vegan", "vegetarian") and new.verb == "eat" and stated.family == "meat"
    return _RULED_OUT_BY.get(held) == new.attribute


def _verbs_agree(old: Statement, new: Statement) -> bool:
    """ "Runs on" and "is on" place a thing alike."""
    both_place = {old.verb, new.verb} <= VERBS["placing"] | {"be"} and old.phrases[0].role == new.phrases[0].role != ""
    return old.verb == new.verb or (bool(new.topic) and both_place)
