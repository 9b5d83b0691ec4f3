"""Memories that hold side by side, however much one looks like a change to the other."""

from recalld.understanding.changes.conflicts import can_conflict
from recalld.understanding.changes.pairs import ComparedMemory, Pair
from recalld.understanding.changes.word_classes import wording_of
from recalld.understanding.statements import SPEAKER, Statement
from recalld.understanding.statements.frames import FRAMES
from recalld.understanding.statements.lexicon import BEINGS

_LASTING = frozenset({"allergy", "hometown", "birthplace", "birthday", "name"})
_LINKED = ({"job", "employer"}, {"job", "field"}, {"job", "school"}, {"home", "address"}, {"home", "household"})
_NO_FACT = frozenset({"supposition", "question", "reported"})


def cannot_conflict(pair: Pair) -> bool:
    """For two in which no rule found a conflict. The model is not asked about them."""
    claims = pair.earlier, pair.later
    if pair.earlier.speaker != pair.later.speaker and any(map(_is_personal, claims)):
        return True
    old, new = pair.closest
    if all(each.cues & _NO_FACT for each in pair.news) or _outlasts(old, new):
        return True
    if _leaves_someone_out(pair) or _are_about_other_names(pair, old, new):
        return True
    return not all(wording_of(each.text).is_english for each in claims)


def _is_personal(claim: ComparedMemory) -> bool:
    return any(each.subject == SPEAKER or each.subject.startswith("my ") for each in claim.read())


def _leaves_someone_out(pair: Pair) -> bool:
    """The earlier memory is all about a relative or a pet, and the later one about the speaker alone."""
    said = wording_of(pair.later.text).content
    are_others = all(each.subject != SPEAKER and (each.topic - said) & BEINGS for each in pair.olds)
    return are_others and all(each.subject == SPEAKER for each in pair.news)


def _are_about_other_names(pair: Pair, old: Statement, new: Statement) -> bool:
    """Each subject holds a name that the other memory lacks."""
    before, after = wording_of(pair.earlier.text), wording_of(pair.later.text)
    ours, theirs = before.names.difference(after.terms), after.names.difference(before.terms)
    return bool(old.topic & ours and new.topic & theirs)


def _outlasts(old: Statement, new: Statement) -> bool:
    """An allergy outlasts a change of diet, one attribute or quality another, and today's home a plan to move."""
    if old.attribute in _LASTING and old.attribute != new.attribute:
        return True
    attributes = {old.attribute, new.attribute}
    if len(attributes) == 2 and ("age" in attributes or (old.single and new.single and attributes <= FRAMES.keys())):
        return attributes not in _LINKED
    if not new.announced and all(each.status and each.status.kind == "quality" for each in (old, new)):
        return old.negated == new.negated
    return new.tense == "future" != old.tense and not can_conflict(old, new) and new.single
