"""Whether a statement puts a new value in the place of another one's."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.parallels import parallel_value
from recalld.understanding.changes.parties import is_of_another_party
from recalld.understanding.changes.rivals import likeness, overlaps, sole_difference, terms_under
from recalld.understanding.changes.singles import single_value
from recalld.understanding.statements import Statement
from recalld.understanding.statements.lexicon import VERBS

# A value, and the attribute that rules it out.
_RULED_OUT_BY = {"unemployed": "employer", "single": "partner", "alone": "household"}


def new_value(old: Statement, new: Statement) -> Comparison | None:
    if not old.phrases or not new.phrases:
        return None
    if _is_ruled_out(old, new):
        return Comparison.DENIED
    if old.topic == new.topic and old.verb == new.verb and new.single:
        return single_value(old, new)
    if old.topic == new.topic and _verbs_agree(old, new) and (difference := sole_difference(old, new)):
        return parallel_value(new, difference)
    return Comparison.ANNOUNCED if _is_switch_to_a_rival(old, new) else _new_holder(old, new)


def _is_switch_to_a_rival(old: Statement, new: Statement) -> bool:
    """ "I listen on Spotify", then "I switched to Tidal"."""
    if not new.announced or new.verb not in VERBS["using"] or old.verb in VERBS["welcoming"]:
        return False
    value, *others = new.phrases
    is_in_scope = new.topic | terms_under(others, "for") <= old.terms and not is_of_another_party(old, new)
    return is_in_scope and any(likeness(each, value) == "rival" and not overlaps(each, value) for each in old.phrases)


def _new_holder(old: Statement, new: Statement) -> Comparison | None:
    """ "Kofi runs the meeting", then "Mei runs the meeting"."""
    is_same_post = {old.verb, new.verb} <= VERBS["heading"] and new.verb in (old.verb, "take over")
    is_handed_on = old.verb == new.verb == "have" and new.announced and new.phrases[0].determiner == "the"
    if not (is_same_post or is_handed_on) or old.topic & new.topic or not (_is_named(old) and _is_named(new)):
        return None
    one, other = old.phrases[0], new.phrases[0]
    is_one_thing = other.determiner == "the" or (other.kind == "name" and not other.family and not other.determiner)
    is_same = one.terms == other.terms and one.role == other.role != "in" and old.measures == new.measures
    return Comparison.NEW_HOLDER if is_one_thing and is_same else None


def _is_named(statement: Statement) -> bool:
    holder = statement.holder
    return bool(statement.topic) if holder is None else holder.kind == "name" and not holder.determiner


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
