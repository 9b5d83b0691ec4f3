"""What no chance of a change may override."""

from recalld.language.statements import SPEAKER, Statement
from recalld.language.statements.frames import FRAMES
from recalld.language.statements.lexicon import BEINGS
from recalld.language.statements.phrases import Phrase
from recalld.truth.amounts import differing_measures
from recalld.truth.conflicts import can_conflict
from recalld.truth.outcomes import Outcome
from recalld.truth.pairs import Claim, Pair
from recalld.truth.parties import is_of_another_party
from recalld.truth.wording import wording_of

_LONG_AGO_YEARS = 3
# With a subject that the reader could not resolve, a clause only comments on the value before it.
_COMMENTING = frozenset({"it", "its", "that", "this", "he", "his", "she", "her", "they", "their"})
_PLACES = frozenset({"city", "region"})
_LASTING = frozenset({"allergy", "hometown", "birthplace", "birthday", "name"})
_LINKED = ({"job", "employer"}, {"job", "field"}, {"job", "school"}, {"home", "address"}, {"home", "household"})
_ENDING = frozenset({"ended", "ending", "negation"})
_CHANGING = _ENDING | {"change", "replacement", "reassigning"}
_NO_FACT = frozenset({"supposition", "question", "reported"})


def cannot_conflict(pair: Pair) -> bool:
    """Whether two memories in which no rule found a conflict are beyond the model's say too."""
    claims = pair.earlier, pair.later
    if pair.earlier.speaker != pair.later.speaker and any(map(_is_personal, claims)):
        return True
    old, new = pair.closest
    if all(each.cues & _NO_FACT for each in pair.news) or _outlasts(old, new):
        return True
    if _leaves_someone_out(pair) or _are_about_other_names(pair, old, new):
        return True
    return not all(wording_of(each.text).is_english for each in claims)


def reason_to_keep(pair: Pair) -> Outcome | None:
    """Why a memory that seems changed is only disputed."""
    old, new = pair.closest
    found = {each.outcome.relation for each in pair.conflicts}
    if found == {"dispute"}:
        return pair.conflicts[0].outcome
    if not found and not _tells_of_a_change(pair, old, new):
        return Outcome.UNSURE
    if _is_long_ago(new, pair.later.record.local_time.year):
        return Outcome.DATED_BACK
    if _may_be_nested(old, new):
        return Outcome.MAY_BE_NESTED
    return Outcome.PARTLY_DENIED if _would_lose_a_fact(pair, old, new) else None


def _is_personal(claim: Claim) -> bool:
    return any(each.subject == SPEAKER or each.subject.startswith("my ") for each in claim.read())


def _leaves_someone_out(pair: Pair) -> bool:
    """The earlier memory is all about a relative or a pet, and the later one about the speaker alone."""
    said = wording_of(pair.later.text).content
    are_others = all(each.subject != SPEAKER and (each.topic - said) & BEINGS for each in pair.olds)
    return are_others and all(each.subject == SPEAKER for each in pair.news)


def _are_about_other_names(pair: Pair, old: Statement, new: Statement) -> bool:
    """Each subject holds a name that the other memory lacks."""
    before, after = wording_of(pair.earlier.text), wording_of(pair.later.text)
    return bool(old.topic & before.capitalised - after.content and new.topic & after.capitalised - before.content)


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


def _tells_of_a_change(pair: Pair, old: Statement, new: Statement) -> bool:
    """Without a rule, it takes a plain statement about the same party, with another figure or a word of change."""
    if not can_conflict(old, new) or "addition" in new.cues or old.tense == "past" or is_of_another_party(old, new):
        return False
    if old.measures and new.measures:
        return new.tense != "past" and bool(differing_measures(old, new))
    before, after = wording_of(pair.earlier.text), wording_of(pair.later.text)
    is_value_kept = bool(old.phrases) and frozenset() < old.phrases[0].terms <= after.content and not new.former
    return not after.classes_beyond(before).isdisjoint(_ENDING if is_value_kept else _CHANGING)


def _may_be_nested(old: Statement, new: Statement) -> bool:
    """A district lies in a city, and one works for a person at a firm. Only known places of one rank are rivals."""
    if new.announced or new.negated or old.topic != new.topic or not (old.phrases and new.phrases):
        return False
    one, other = old.phrases[0], new.phrases[0]
    if new.attribute == "employer":
        return any(each.preposition == "for" and each.family != "company" for each in (one, other))
    is_place = new.attribute in ("home", "hometown", "birthplace") or (
        one.role == other.role == "in" and bool({one.family, other.family} & _PLACES)
    )
    return is_place and not (one.family == other.family and one.family in _PLACES)


def _would_lose_a_fact(pair: Pair, old: Statement, new: Statement) -> bool:
    """Whether the earlier memory holds more than what is changed or said again."""
    replaced = [old, *(each.old for each in pair.conflicts if each.outcome.relation == "replace")]
    settled = {id(each) for each in replaced} | {id(each.old) for each in pair.findings if each.outcome is Outcome.SAME}
    frames = {(each.topic, each.verb) for each in replaced}
    others = [each for each in pair.olds if id(each) not in settled]
    if any(_holds_a_fact(each) and not (each.negated and (each.topic, each.verb) in frames) for each in others):
        return True
    said = wording_of(pair.later.text).content
    if not pair.conflicts and any(each.listed for each in old.phrases):
        return True
    return any(_is_someone(phrase) and not phrase.terms <= said for each in replaced for phrase in each.phrases[1:])


def _is_someone(phrase: Phrase) -> bool:
    """ "I run in the park with my brother Tom" also says who Tom is."""
    return phrase.kind == "name" and bool(phrase.terms & BEINGS)


def _holds_a_fact(statement: Statement) -> bool:
    """Not "I love it", "great news" or "I used to hate figs"."""
    if "fragment" in statement.cues:
        return len(statement.terms) > 2 or not statement.value.isascii()
    if "ended" in statement.cues and statement.verb in ("like", "dislike"):
        return False
    has_value = any(phrase.kind != "pointer" for phrase in statement.phrases) or not statement.phrases
    return has_value and statement.subject.partition(" ")[0] not in _COMMENTING and "question" not in statement.cues


def _is_long_ago(statement: Statement, this_year: int) -> bool:
    if len(statement.phrases) < 2 or not statement.cues & {"change", "ended"}:
        return False
    years = [this_year - int(year) for year in statement.measures.get("year", ())]
    moments = [moment.split() for moment in statement.measures.get("moment", ())]
    years += [
        int(moment[0]) for moment in moments if moment[-1] == "year" and moment[0].isdecimal() and len(moment[0]) < 4
    ]
    return any(age > _LONG_AGO_YEARS for age in years)
