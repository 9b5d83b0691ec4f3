"""Whether a statement denies, ends or gives up what another one holds."""

from recalld.domain.facts import Comparison
from recalld.understanding.changes.parties import is_someone
from recalld.understanding.changes.rivals import terms_under
from recalld.understanding.statements import LISTENER, Statement
from recalld.understanding.statements.frames import BY_NOUN
from recalld.understanding.statements.lexicon import NOUNS, VERBS, WORDS, term_of
from recalld.understanding.statements.phrases import Phrase, phrase_of

ENDURING = frozenset(
    {"allergy", "condition", "likes", "dislikes", "fears", "hometown", "birthplace", "birthday", "name"}
)
"""Giving up a thing does not end these: who stops eating nuts is still allergic to them."""

_OPPOSITES = {"dislike": "like", "forbid": "allow", "avoid": "use"}
_ENDS_TOO = {
    "job": {"employer"},
    "employer": {"job"},
    "school": {"major"},
    "partner": {"marital status", "girlfriend", "boyfriend", "wife", "husband", "fiance", "fiancee"},
}
_STUDIES = frozenset(map(term_of, ("degree", "studies", "phd")))
_ALIVE = term_of("alive")


def stance(statement: Statement) -> tuple[str, bool]:
    """The verb and whether it is negated, so that "hate" is "not like" and "forbid" is "not allow"."""
    opposite = _OPPOSITES.get(statement.verb)
    return (opposite, not statement.negated) if opposite else (statement.verb, statement.negated)


def denial(held: Statement, denying: Statement) -> Comparison | None:
    if denying.verb == "exist":
        return Comparison.DENIED if _has_ceased(held, denying.topic) else None
    if "ended" in denying.cues and _ends_attribute(held, denying):
        return Comparison.DENIED
    if stance(held)[0] == stance(denying)[0] and held.topic == denying.topic:
        return _plain_denial(held, denying)
    things = [each for each in denying.phrases if each.terms]
    return _given_up(held, denying.topic, things) if things and _reaches(denying, held) else None


def giving_up(held: Statement, new: Statement) -> Comparison | None:
    """For "X instead of Y" and "from Y to X"."""
    if new.former is None or not new.former.terms or (held.attribute in ENDURING and held.attribute != new.attribute):
        return None
    if not new.phrases or new.phrases[0].terms <= held.terms:
        return None
    return _given_up(held, new.topic & held.terms if new.verb == "be" else new.topic, [new.former])


def _plain_denial(held: Statement, denying: Statement) -> Comparison | None:
    """A denial counts unless it is narrower than what is held: "no coffee after three" leaves "I drink coffee"."""
    wanted = _denied_terms(denying)
    limits = {name: values for name, values in denying.measures.items() if name not in ("moment", "date", "year")}
    if not limits.items() <= held.measures.items() or not wanted <= terms_under(held.phrases):
        return None
    if not wanted:
        return Comparison.DENIED if _denies_all(held, denying) else None
    if any(phrase.listed and phrase.terms & wanted and not phrase.terms <= wanted for phrase in held.phrases):
        return Comparison.PARTLY_DENIED
    return Comparison.DENIED if held.single or any(phrase.head in wanted for phrase in held.phrases) else None


def _denied_terms(denying: Statement) -> frozenset[str]:
    has_ended = "ended" in denying.cues
    return terms_under(each for each in denying.phrases if not (has_ended and each.role in WORDS["reason"]))


def _denies_all(held: Statement, denying: Statement) -> bool:
    """For a denial without an object: "I don't smoke"."""
    if denying.verb in VERBS["vague"]:
        return bool(denying.measures)
    is_open = denying.verb in VERBS["accumulating"] and bool(terms_under(held.phrases))
    return not is_open or bool(denying.cues & {"ended", "change"})


def _reaches(denying: Statement, held: Statement) -> bool:
    """Whether a denial bears on a statement with another verb or subject."""
    denies_part = denying.verb in ("have", "be") and frozenset() < denying.topic < held.topic
    if "ended" not in denying.cues and not denies_part:
        return False
    if held.attribute in ENDURING:
        return held.attribute == "condition" and denying.verb == "have"
    is_held_vaguely = held.verb in VERBS["vague"] and not held.single
    return stance(held)[0] == stance(denying)[0] or denying.verb in VERBS["vague"] or is_held_vaguely


def _ends_attribute(held: Statement, ending: Statement) -> bool:
    """ "I retired", "I quit my job", "we broke up"."""
    attribute, details = _ended_attribute(ending)
    if held.subject != ending.subject:
        return False
    if attribute == "school" and "student" in held.terms:
        return True
    is_affected = held.single and (held.attribute == attribute or held.attribute in _ENDS_TOO.get(attribute, ()))
    named = next((each for each in details if each.terms and each.role in ("", "at", "as")), None)
    return is_affected and (named is None or named.terms <= held.terms)


def _ended_attribute(ending: Statement) -> tuple[str, tuple[Phrase, ...]]:
    if ending.verb == "have" and ending.phrases and (thing := ending.phrases[0]).definite:
        if thing.head in _STUDIES:
            return "school", ending.phrases[1:]
        if frame := BY_NOUN.get(thing.terms):
            return frame.attribute, ending.phrases[1:]
    return ending.attribute, ending.phrases


def _has_ceased(held: Statement, gone: frozenset[str]) -> bool:
    """Where and when a thing is, what it does and who has it end with it. What it was like stays true."""
    if held.attribute in ENDURING or not gone or not gone <= held.terms:
        return False
    value = held.phrases[0] if held.phrases else None
    if held.topic == gone:
        is_whereabouts = value is not None and (bool(value.role) or value.kind == "when" or value.head == _ALIVE)
        return is_whereabouts or held.verb not in ("be", "have")
    is_kin = bool(held.topic & (NOUNS["relations"] | NOUNS["sole_relations"]))
    is_had = value is not None and bool(value.terms) and value.terms <= gone and held.verb in VERBS["vague"]
    return is_had and not is_kin


def _given_up(held: Statement, topic: frozenset[str], things: list[Phrase]) -> Comparison | None:
    thing = things[0]
    if thing.head in NOUNS["ties"] and thing.head not in held.terms and len(thing.terms) > 1:
        thing = phrase_of(thing.tokens[:-1])
    covered = topic | thing.terms | terms_under(things[1:], "in", "with", "for", "as", "to", "that")
    if not covered <= held.terms or (held.subject == LISTENER and topic):
        return None
    if held.topic - covered and is_someone(held):
        return None
    if matched := next((each for each in held.phrases if _is_named_by(each, thing)), None):
        return Comparison.PARTLY_DENIED if matched.listed else Comparison.DENIED
    return Comparison.DENIED if thing.head in (term_of(held.verb), *held.topic) and held.topic <= covered else None


def _is_named_by(phrase: Phrase, thing: Phrase) -> bool:
    return phrase.head == thing.head or (thing.kind == "name" and thing.terms <= phrase.terms)
