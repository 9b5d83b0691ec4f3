"""Changes that are told in other words than the statement that they replace."""

from recalld.language.statements import GROUP, LISTENER, SPEAKER, Statement
from recalld.language.statements.lexicon import BEINGS, VERBS
from recalld.truth.outcomes import Outcome
from recalld.truth.rivals import Difference, Similarity, by_closeness, terms_under
from recalld.truth.withdrawals import ENDURING


def announced_change(old: Statement, new: Statement, similarity: Similarity) -> Outcome | None:
    """ "CI is on X now" names what changes; "we switched to X" leaves that to the kind of X."""
    value = next((each for each in new.phrases if each.terms), None)
    if value is None or value.terms <= old.terms or old.attribute in ENDURING | {"languages"}:
        return None
    named = new.topic | terms_under([each for each in new.phrases if each is not value], "for", "as", "to")
    differences = [Difference.of(each, value) for each in old.phrases if each.terms and not each.terms <= named]
    if named:
        is_changed = _is_about(old, named) and any(_replaces(old, new, each) for each in differences)
        return Outcome.ANNOUNCED if is_changed else None
    if not _is_ours(old) or (old.subject == LISTENER) != (new.subject == LISTENER):
        return None
    if any(_takes_over(old, new, each) for each in differences):
        return Outcome.ANNOUNCED
    is_open_switch = new.verb == "switch" and new.former is None and not old.topic and old.verb in VERBS["using"]
    return by_closeness(differences[0], similarity) if is_open_switch and differences else None


def new_holder(old: Statement, new: Statement) -> Outcome | None:
    """ "Kofi runs the meeting", then "Mei runs the meeting"."""
    is_same_post = {old.verb, new.verb} <= VERBS["heading"] and new.verb in (old.verb, "take over")
    is_handed_on = old.verb == new.verb == "have" and new.announced and new.phrases[0].determiner == "the"
    if not (is_same_post or is_handed_on) or old.topic & new.topic or not (_is_named(old) and _is_named(new)):
        return None
    one, other = old.phrases[0], new.phrases[0]
    is_one_thing = other.determiner == "the" or (other.kind == "name" and not other.family and not other.determiner)
    is_same = one.terms == other.terms and one.role == other.role != "in" and old.measures == new.measures
    return Outcome.NEW_HOLDER if is_one_thing and is_same else None


def _is_named(statement: Statement) -> bool:
    holder = statement.holder
    return bool(statement.topic) if holder is None else holder.kind == "name" and not holder.determiner


def _is_ours(statement: Statement) -> bool:
    """About the speaker, the team or their things, and not about somebody else."""
    if statement.holder is None:
        return not statement.topic or statement.subject in (SPEAKER, GROUP)
    return not statement.topic or (statement.holder.kind != "name" and statement.holder.head not in BEINGS)


def _is_about(old: Statement, named: frozenset[str]) -> bool:
    if not named <= old.terms:
        return False
    return old.holder is None or old.holder.head in named or (_is_ours(old) and not named & old.topic)


def _replaces(old: Statement, new: Statement, difference: Difference) -> bool:
    holds_one = old.verb not in VERBS["accumulating"] - VERBS["placing"]
    is_stated_anew = difference.of_one_family or (
        difference.likeness == "alike" and "replacement" in new.cues and holds_one
    )
    return (new.verb in ("be", "switch") and is_stated_anew) or _takes_over(old, new, difference)


def _takes_over(old: Statement, new: Statement, difference: Difference) -> bool:
    is_order = new.subject == LISTENER
    if old.verb in VERBS["welcoming"] or not (is_order or new.verb in VERBS["using"]):
        return False
    is_opposed = difference.likeness == "opposed" and (is_order or new.verb in (old.verb, "switch"))
    return is_opposed or difference.likeness == "rival"
