"""Two statements that are the same but for one value, where the attribute may hold one or many."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.parties import is_someone
from recalld.understanding.changes.rivals import Difference
from recalld.understanding.statements import GROUP, SPEAKER, Statement
from recalld.understanding.statements.lexicon import BEINGS, NOUNS, VERBS
from recalld.understanding.statements.phrases import Phrase

_PURPOSES = ("for", "as")


def parallel_value(new: Statement, difference: Difference) -> Comparison | None:
    context = [each for each in new.phrases if each is not difference.new and each.terms]
    if "clause" in difference.kinds or (context and _is_about_another_thing(new, difference, context[0])):
        return None
    if "replacement" in new.cues:
        is_specific = difference.likeness != "unlike" and (new.verb not in ("use", "switch") or bool(context))
        return Comparison.ANNOUNCED if is_specific or (new.verb == "be" and not is_someone(new)) else None
    if new.verb == "be":
        return _description(new, difference)
    if new.verb == "prefer":
        is_one_choice = difference.of_one_family or difference.same_noun
        return Comparison.OTHER_VALUE if is_one_choice else None
    if _excludes(new, difference) or _is_placed_anew(new, difference, bool(context)):
        return Comparison.OTHER_VALUE
    if difference.likeness != "rival" or new.verb in VERBS["accumulating"] - {"need"}:
        return None
    # A team settles on one tool; one person may well use two.
    return Comparison.UNSURE if new.subject == SPEAKER and not context else Comparison.OTHER_VALUE


def _is_about_another_thing(new: Statement, difference: Difference, context: Phrase) -> bool:
    """One tool for two purposes, or two things kept in one place."""
    if difference.new.role in _PURPOSES:
        return new.verb != "be" or difference.new is not new.phrases[0]
    is_object = difference.new is new.phrases[0] and not difference.new.role and context.role not in _PURPOSES
    is_exchanged = "replacement" in new.cues or (new.announced and new.verb not in VERBS["accumulating"])
    return is_object and not is_exchanged and difference.likeness not in ("opposed", "rival")


def _description(new: Statement, difference: Difference) -> Comparison | None:
    other, holder = difference.new, new.holder
    if holder and holder.head in BEINGS | NOUNS["several"] and other.kind == "name" and not other.role:
        is_pet = holder.head in NOUNS["animals"] and difference.kinds == {"name"}
        return (Comparison.OTHER_VALUE if new.announced else Comparison.UNSURE) if is_pet else None
    if new.attribute in ("allergy", "condition", "languages"):
        return None
    if new.attribute == "medication" or (holder is None and new.attribute != "is"):
        return Comparison.OTHER_VALUE if difference.likeness == "opposed" else None
    if _is_new_description(new, difference):
        return Comparison.OTHER_VALUE
    return Comparison.UNSURE if new.announced and other.kind == "thing" and difference.likeness != "unlike" else None


def _is_new_description(new: Statement, difference: Difference) -> bool:
    other, holder = difference.new, new.holder
    if difference.likeness in ("opposed", "rival") or (difference.of_one_family and (other.role or new.announced)):
        return True
    if difference.same_noun and (new.announced or (other.role and other.definite)):
        return True
    is_one_thing = holder is not None and not holder.plural and (holder.definite or bool(other.role))
    if not is_one_thing:
        return False
    if difference.likeness == "unlike":
        return new.announced and bool(other.role)
    identifies = other.kind == "name" or (other.kind == "thing" and (bool(other.role) or new.announced))
    return identifies and (new.announced or len(difference.kinds) == 1)


def _excludes(new: Statement, difference: Difference) -> bool:
    if difference.likeness == "opposed":
        is_announced = new.announced and new.verb not in ("like", "dislike", "have")
        return new.verb not in VERBS["accumulating"] or bool(difference.new.role) or is_announced
    if not new.announced or difference.likeness == "unlike" or new.verb in VERBS["welcoming"]:
        return False
    return difference.likeness == "rival" or difference.same_noun or new.verb in VERBS["engrossing"]


def _is_placed_anew(new: Statement, difference: Difference, has_context: bool) -> bool:
    """ "Logs go to Splunk", then "logs go to Loki"."""
    other, places = difference.new, new.verb in VERBS["placing"]
    is_roaming = new.verb in VERBS["roaming"] and not new.topic and new.subject != GROUP
    if not other.role or (is_roaming and not (new.announced and has_context)):
        return False
    if new.announced:
        is_place = places or (bool(new.topic) and new.verb not in VERBS["accumulating"])
        return is_place and (difference.likeness != "unlike" or difference.old.role == other.role)
    identifies = difference.of_one_family or difference.same_noun or other.kind == "name" or other.definite
    return places and identifies and difference.likeness != "unlike" and (has_context or new.subject != SPEAKER)
