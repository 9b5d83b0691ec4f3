"""Names what a reworded clause says about its subject."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from recalld.domain.facts import SPEAKER
from recalld.understanding.statements import frames
from recalld.understanding.statements.frames import BY_NOUN, FRAMES, Frame, FrameMatch
from recalld.understanding.statements.lexicon import BEINGS, COLOUR_SCALE, NOUNS, POLES, VERB_FORMS, WORDS, term_of
from recalld.understanding.statements.parts import ClauseParts
from recalld.understanding.statements.phrases import Phrase, phrase_of
from recalld.understanding.statements.statement import GROUP
from recalld.understanding.statements.subjects import Subject, label, person

_SORT_CUES = {"states": (), "changes": ("change",), "endings": ("ended",), "hints": ("change", "implied")}
_MARITAL = frozenset({"single", "married", "divorced", "engaged", "widowed", "separated"})
_ADJECTIVE_FAMILIES = ("language", "nationality", "religion")


@dataclass(slots=True)
class Reading:
    subject: Subject
    attribute: str
    verb: str
    topic: frozenset[str]
    phrases: list[Phrase]
    single: bool = False
    cues: tuple[str, ...] = ()


def read_attributes(parts: ClauseParts) -> list[Reading]:
    verb, subject = parts.predicate.verb, parts.subject
    if verb == "be" and parts.phrases and (readings := list(_copula(parts))):
        return readings
    if verb == "have" and (reading := _possession(parts)):
        return [reading]
    found = frames.matches(verb, parts.phrases)
    if not subject.is_being:
        found = [
            each
            for each in found
            if each.frame.verb != "be" or (each.frame.attribute in ("name", "weight", "home") and verb != "live")
        ]
    found = [
        each
        for each in found
        if each.sort == "states"
        or parts.predicate.done
        or parts.predicate.passive
        or parts.predicate.progressive
        or parts.predicate.tense == "future"
    ]
    if found:
        return [_framed(parts, each, [other.phrase for other in found]) for each in found]
    return [Reading(subject, "is" if verb == "be" else verb, verb, subject.terms, parts.phrases)]


def _framed(parts: ClauseParts, match: FrameMatch, values: list[Phrase | None]) -> Reading:
    frame, subject = match.frame, parts.subject
    if (frame.personal and subject.name == GROUP and subject.phrase is None) or (
        frame.attribute == "partner" and subject.name == GROUP
    ):
        subject = person(SPEAKER, parts.speaker)
    rest = [each for each in parts.phrases if not any(each is value for value in values)]
    phrases = [replace(match.phrase, role=""), *rest] if match.phrase else []
    topic = subject.terms | {term_of(frame.attribute)} if frame.verb == "be" else subject.terms
    return Reading(subject, frame.attribute, frame.verb, topic, phrases, frame.single, _SORT_CUES[match.sort])


def _as(parts: ClauseParts, frame: Frame, value: Phrase, *others: Phrase) -> Reading:
    return _framed(parts, FrameMatch(frame, "states", value), [value, *others])


def _copula(parts: ClauseParts) -> Iterator[Reading]:
    subject, value = parts.subject, parts.phrases[0]
    owned = subject.owned or (subject.phrase if not subject.is_speaker else None)
    names_being = (
        value.kind == "name" and not value.role and not value.determiner and value.family not in _ADJECTIVE_FAMILIES
    )
    if (
        owned
        and owned.head == "name"
        and subject.owner
        and subject.owner.owner
        and subject.owner.owned
        and subject.owner.owned.head in BEINGS
        and len(owned.terms) == 1
    ):
        yield _property(subject.owner, subject.owner.owner, subject.owner.owned, parts.phrases)
    elif owned and (frame := BY_NOUN.get(owned.terms)) and (frame.accepts(value) or value.kind == "name"):
        yield _as(replace(parts, subject=subject.owner or person(SPEAKER, parts.speaker)), frame, value)
    elif subject.owner and subject.owned and (names_being or not subject.is_being):
        yield _property(subject, subject.owner, subject.owned, parts.phrases)
    elif (
        subject.is_speaker
        and value.role == "in"
        and value.kind in ("name", "bare")
        and "change" in parts.predicate.cues
        and FRAMES["home"].accepts(value)
    ):
        yield replace(_as(parts, FRAMES["home"], value), cues=("implied",))
    elif subject.is_speaker and value.role == "at" and value.kind == "name" and "change" in parts.predicate.cues:
        yield replace(_as(parts, FRAMES["employer"], value), cues=("implied",))
    elif subject.is_being and not value.role:
        yield from _description(parts, value)
    elif owned and not subject.is_being and _is_single(owned):
        yield Reading(subject, "is", "be", subject.terms, parts.phrases, single=True)


def _property(subject: Subject, owner: Subject, owned: Phrase, phrases: list[Phrase]) -> Reading:
    return Reading(owner, label(owned.tokens), "be", subject.terms, phrases, _is_single(owned))


def _is_single(noun: Phrase) -> bool:
    if (
        noun.head in NOUNS["several"]
        or noun.head in NOUNS["relations"] | NOUNS["animals"]
        or noun.tokens[0].word == "one of"
    ):
        return not noun.plural and bool(noun.terms & NOUNS["singling"]) and noun.tokens[0].word != "one of"
    return noun.head in NOUNS["properties"] | NOUNS["sole_relations"] or (
        not noun.plural and bool(noun.terms & NOUNS["singling"])
    )


def _description(parts: ClauseParts, value: Phrase) -> Iterator[Reading]:
    """What a person is: an age, a job, a diet."""
    tokens = value.tokens
    if (
        tokens[0].tag == "number"
        and tokens[0].term.isdigit()
        and int(tokens[0].term) < 1000
        and (len(tokens) == 1 or tokens[-1].word == "old")
    ):
        tokens[0].values = (("count", tokens[0].term),)
        yield _as(parts, FRAMES["age"], replace(phrase_of(tokens[:1]), span=value.span), value)
    elif parts.subject.name == SPEAKER and _is_own_name(value) and len(parts.phrases) == 1:
        yield _as(parts, FRAMES["name"], value)
    elif value.kind == "measure" and tokens[0].dimension == "weight":
        yield _as(parts, FRAMES["weight"], value)
    elif value.family == "diet":
        yield _as(parts, FRAMES["diet"], value)
    elif (
        value.family == "occupation"
        and not value.plural
        and not any(token.word in WORDS["amateur"] for token in tokens)
    ):
        place = parts.find("at", "for", "with")
        others = [place] if place and place.terms and (place.role == "at" or place.kind == "name") else []
        is_pastime = value.head in NOUNS["pastimes"] and not others and len(value.terms) == 1
        yield replace(_as(parts, FRAMES["job"], value, *others), cues=("implied",) * is_pastime)
        yield from (
            _as(parts, FRAMES["school" if value.head == "student" else "employer"], each, value) for each in others
        )
    elif tokens[0].word in _MARITAL and len(tokens) == 1:
        subject = person(SPEAKER, parts.speaker) if parts.subject.name == GROUP else parts.subject
        yield Reading(subject, "marital status", "be", subject.terms | {"marit", "status"}, [value], single=True)
    elif tokens[0].word == "together" and parts.predicate.negated:
        yield _framed(parts, FrameMatch(FRAMES["partner"], "endings", None), [])
    elif tokens[0].word in ("retired", "unemployed", "self-employed", "freelance") and len(tokens) == 1:
        yield _as(parts, FRAMES["job"], value)


def _is_own_name(value: Phrase) -> bool:
    is_plain = all(token.tag == "name" and token.word.isalpha() and not token.family for token in value.tokens)
    return (
        is_plain
        and len(value.tokens) < 4
        and value.tokens[0].word not in VERB_FORMS
        and not value.tokens[0].word.endswith(("ed", "ese", "ish"))
        and value.head not in POLES
        and not value.tokens[0].word.startswith("ok")
    )


def _possession(parts: ClauseParts) -> Reading | None:
    """ "Has green eyes" and "has a dog named Rex"."""
    subject, thing = parts.subject, parts.find("")
    if thing is None or parts.predicate.negated or "ended" in parts.predicate.cues:
        return None
    if thing.head in NOUNS["body"] and len(thing.tokens) > 1 and thing.tokens[-2].term in POLES:
        quality = phrase_of(thing.tokens[:-1])
        is_colour = COLOUR_SCALE in POLES[thing.tokens[-2].term]
        return Reading(subject, thing.tokens[-1].word, "be", subject.terms | {thing.head}, [quality], single=is_colour)
    cut = next((at for at, token in enumerate(thing.tokens) if token.word in (",", ":")), None)
    if cut and any(token.word == "new" for token in thing.tokens[:cut]):
        noun, value = phrase_of(thing.tokens[:cut]), phrase_of(thing.tokens[cut + 1 :])
        return Reading(
            subject, label(noun.tokens), "be", subject.terms | noun.terms, [value], _is_single(noun), ("change",)
        )
    naming = next(
        (each for each in parts.phrases if each.tokens[0].word in ("named", "called") and len(each.tokens) > 1), None
    )
    if naming and thing is not naming and thing.terms:
        return Reading(
            subject,
            label(thing.tokens),
            "be",
            subject.terms | thing.terms,
            [phrase_of(naming.tokens[1:])],
            _is_single(thing),
        )
    return None
