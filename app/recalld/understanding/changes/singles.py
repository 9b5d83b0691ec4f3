"""Two values of an attribute that holds one at a time."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.rivals import Difference, overlaps, sole_difference, terms_under
from recalld.understanding.statements import Statement
from recalld.understanding.statements.frames import FRAMES
from recalld.understanding.statements.lexicon import NOUNS
from recalld.understanding.statements.phrases import Phrase


def single_value(old: Statement, new: Statement) -> Comparison | None:
    difference = Difference.of(_value(old), _value(new))
    if difference.old.terms == difference.new.terms and new.attribute not in FRAMES:
        detail = sole_difference(old, new)
        return Comparison.NEW_VALUE if detail and detail.likeness != "unlike" else None
    if _is_elaboration(new, difference) or _have_other_scopes(old, new):
        return None
    if difference.likeness == "opposed":
        return Comparison.NEW_VALUE
    if new.attribute == "home" and _is_dwelling_and_town(difference):
        is_room_for_both = "dwelling" in (difference.new.family, "" if new.announced else difference.old.family)
        return None if is_room_for_both else Comparison.UNSURE
    if not _are_comparable(new, difference):
        return None
    return Comparison.UNSURE if _is_doubtful(old, new, difference) else Comparison.NEW_VALUE


def _value(statement: Statement) -> Phrase:
    """Of "a flat in Porto", Porto."""
    places = (each for each in statement.phrases if each.kind == "name" and each.role in ("", "in", "near"))
    return next(places, statement.phrases[0]) if statement.attribute == "home" else statement.phrases[0]


def _is_elaboration(new: Statement, difference: Difference) -> bool:
    one, other = difference.old, difference.new
    is_promotion = new.announced and new.attribute == "job" and one.terms != other.terms
    return not one.terms or not other.terms or (overlaps(one, other) and not is_promotion)


def _have_other_scopes(old: Statement, new: Statement) -> bool:
    """ "Our contact at Acme" and "our contact at Globex"; a job, and a job "on weekends"."""
    if not new.announced and _is_part_time(old) != _is_part_time(new):
        return True
    one, other = (terms_under(each.phrases[1:], "", "for", "in", "when", "on", "at") for each in (old, new))
    return bool(one and other) and one != other and new.attribute not in ("home", "job", "employer")


def _is_part_time(statement: Statement) -> bool:
    has_purpose = any(each.role in ("for", "during") and each.kind != "measure" for each in statement.phrases[1:])
    return has_purpose or bool(statement.measures.keys() & {"weekday", "daypart"})


def _is_dwelling_and_town(difference: Difference) -> bool:
    """The flat may lie in that town."""
    families = difference.old.family, difference.new.family
    return "dwelling" in families and "name" in difference.kinds and len(difference.kinds) == 2


def _are_comparable(new: Statement, difference: Difference) -> bool:
    one, other = difference.old, difference.new
    is_singled_out = new.announced or bool(NOUNS["singling"] & new.topic)
    if "quality" in difference.kinds or (other.role == "to" and not is_singled_out):
        return False
    if one.role and other.role and one.role != other.role and not new.announced:
        return False
    if difference.likeness != "unlike" or is_singled_out or new.attribute in FRAMES:
        return True
    are_plain = "name" not in difference.kinds or not (one.family or other.family)
    return one.role == other.role and are_plain


def _is_doubtful(old: Statement, new: Statement, difference: Difference) -> bool:
    if "implied" in new.cues:
        return difference.new.family not in ("company", "phone")
    if new.announced:
        return False
    if new.attribute not in FRAMES and len(difference.kinds) == 2 and not NOUNS["singling"] & new.topic:
        return True  # "The capital is Veyl", "the capital is overcrowded".
    if new.attribute == "employer":
        return "implied" in old.cues or ("thing" in difference.kinds and len(difference.kinds) == 2)
    return new.attribute in ("diet", "household") or "student" in (difference.old.head, difference.new.head)
