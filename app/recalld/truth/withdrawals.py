"""Whether a statement denies, ends or gives up what another one holds."""

from recalld.language.statements import LISTENER, Statement
from recalld.language.statements.frames import BY_NOUN
from recalld.language.statements.lexicon import VERBS, term_of
from recalld.language.statements.phrases import Phrase
from recalld.truth.outcomes import Outcome

# Giving up a thing does not end these: who stops eating nuts is still allergic to them.
ENDURING = frozenset(
    {"allergy", "condition", "likes", "dislikes", "fears", "hometown", "birthplace", "birthday", "name"}
)
_VAGUE = frozenset({"have", "use", "do", "be", "switch", "need"})
_ENDS_TOO = {
    "job": {"employer"},
    "employer": {"job"},
    "school": {"major"},
    "partner": {"marital status", "girlfriend", "boyfriend", "wife", "husband", "fiance", "fiancee"},
}


def stance(statement: Statement) -> tuple[str, bool]:
    """The verb and whether it is negated, so that "hate" is "not like" and "forbid" is "not allow"."""
    opposite = {"dislike": "like", "forbid": "allow", "avoid": "use"}.get(statement.verb)
    return (opposite, not statement.negated) if opposite else (statement.verb, statement.negated)


def denial(held: Statement, denying: Statement) -> Outcome | None:
    if denying.verb == "exist":
        return _ceased(held, denying)
    if "ended" in denying.cues and (outcome := _attribute_ended(held, denying)):
        return outcome
    same_verb = stance(held)[0] == stance(denying)[0]
    if same_verb and held.topic == denying.topic:
        return _same_frame(held, denying)
    if "ended" not in denying.cues and not (
        denying.verb in ("have", "be") and denying.topic <= held.topic and denying.topic != held.topic
    ):
        return None
    comparable = (
        same_verb
        or denying.verb in _VAGUE
        or (held.verb in _VAGUE and not held.single)
        or held.attribute == "medication"
    )
    if (
        not comparable
        or not denying.phrases
        or (held.attribute in ENDURING and not (held.attribute == "condition" and denying.verb == "have"))
    ):
        return None
    return _thing_given_up(held, denying.topic, [each for each in denying.phrases if each.terms])


def giving_up(held: Statement, new: Statement) -> Outcome | None:
    """For "X instead of Y" and "from Y to X"."""
    if new.former is None or (held.attribute in ENDURING and held.attribute != new.attribute):
        return None
    if new.former.terms and new.former.terms <= held.terms and new.phrases and not new.phrases[0].terms <= held.terms:
        topic = new.topic if new.verb != "be" else new.topic & held.terms
        return _thing_given_up(held, topic, [new.former])
    return None


def _same_frame(held: Statement, denying: Statement) -> Outcome | None:
    wanted, stated = _said(denying), _said(held)
    measures_agree = all(
        held.measures.get(name) == values
        for name, values in denying.measures.items()
        if name not in ("moment", "date", "year")
    )
    if (
        not measures_agree
        or not wanted <= stated
        or (not wanted and stated and not denying.cues & {"ended", "change"} and denying.verb in VERBS["accumulating"])
    ):
        return None
    if not wanted and denying.verb in _VAGUE and not denying.measures:
        return None
    if any(phrase.listed and not phrase.terms <= wanted and phrase.terms & wanted for phrase in held.phrases):
        return Outcome.PARTLY_DENIED
    heads = {phrase.head for phrase in held.phrases}
    return Outcome.DENIED if not wanted or wanted & heads or held.single else None


def _said(statement: Statement) -> frozenset[str]:
    """Without the reasons and dates that come with an ending."""
    kept = (
        each
        for each in statement.phrases
        if not ("ended" in statement.cues and each.role in ("since", "after", "because of", "due to"))
    )
    return frozenset().union(*(phrase.terms for phrase in kept))


def _attribute_ended(held: Statement, ending: Statement) -> Outcome | None:
    """ "I retired", "I quit my job", "we broke up"."""
    value = ending.phrases[0] if ending.phrases else None
    frame = BY_NOUN.get(value.terms) if value and ending.verb == "have" and value.definite else None
    attribute = frame.attribute if frame else ending.attribute
    if ending.attribute == "have" and value and value.head in ("degre", "studi", "phd"):
        attribute, frame = "school", BY_NOUN[frozenset({"school"})]
    if held.subject != ending.subject or (
        held.attribute != attribute and held.attribute not in _ENDS_TOO.get(attribute, ())
    ):
        return (
            Outcome.DENIED
            if attribute == "school" and held.subject == ending.subject and "student" in held.terms
            else None
        )
    named = [each for each in ending.phrases[bool(frame) :] if each.terms and each.role in ("", "at", "as")]
    if not held.single or (named and not named[0].terms <= held.terms):
        return None
    return Outcome.DENIED


def _ceased(held: Statement, ceasing: Statement) -> Outcome | None:
    """ "The offsite was cancelled", "Biscuit died"."""
    if held.attribute in ENDURING or not ceasing.topic or not ceasing.topic <= held.terms:
        return None
    is_value = any(ceasing.topic >= phrase.terms and phrase.terms for phrase in held.phrases[:1])
    if (
        held.topic == ceasing.topic
        and held.phrases
        and (held.phrases[0].role or held.phrases[0].kind == "when" or held.phrases[0].head == "aliv")
        or held.topic == ceasing.topic
        and held.verb not in ("be", "have")
    ):
        return Outcome.DENIED
    return Outcome.DENIED if is_value and held.verb in _VAGUE else None


def _thing_given_up(held: Statement, topic: frozenset[str], things: list[Phrase]) -> Outcome | None:
    if not things or not topic <= held.terms or (held.subject == LISTENER and topic):
        return None
    thing = things[0]
    wanted = frozenset().union(
        *(each.terms for each in things if each is thing or each.role in ("in", "with", "for", "as"))
    )
    if not wanted <= held.terms:
        return None
    if (
        held.holder
        and held.holder.kind == "name"
        and held.topic - topic - wanted
        and held.holder.tokens[0].tag == "name"
    ):
        return None
    is_others = (
        held.subject.startswith(("my ", "our "))
        or "'s" in held.subject
        or (
            held.holder is not None
            and not held.holder.determiner
            and held.holder.kind == "name"
            and not held.holder.plural
            and held.verb != "be"
        )
    )
    if is_others and held.topic - topic - wanted and held.attribute != "is":
        return None
    matched = next(
        (
            each
            for each in held.phrases
            if each.head == thing.head or (thing.kind == "name" and thing.terms <= each.terms)
        ),
        None,
    )
    if matched is None:
        return (
            Outcome.DENIED
            if thing.head in (term_of(held.verb), *held.topic) and (held.topic <= wanted | topic)
            else None
        )
    return Outcome.PARTLY_DENIED if matched.listed else Outcome.DENIED
