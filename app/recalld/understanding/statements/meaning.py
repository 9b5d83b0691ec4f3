"""Turns one clause into statements."""

from dataclasses import replace
from typing import cast

from recalld.domain.facts import SPEAKER
from recalld.domain.records import Span
from recalld.understanding.statements.attributes import Reading, read_attributes
from recalld.understanding.statements.frames import is_taste
from recalld.understanding.statements.implied import implied_predicate, implied_subject
from recalld.understanding.statements.lexicon import NOUNS, POLES, VERBS, term_of
from recalld.understanding.statements.measures import Measures, mark_measures
from recalld.understanding.statements.parts import ClauseParts
from recalld.understanding.statements.phrases import Phrase, phrase_of, split_phrases
from recalld.understanding.statements.predicates import Predicate, note_adverbs, read_predicate
from recalld.understanding.statements.rewording import reword
from recalld.understanding.statements.segments import Clause
from recalld.understanding.statements.statement import LISTENER, Cue, Statement, Tense
from recalld.understanding.statements.subjects import Subject, read_subject
from recalld.understanding.statements.tokens import MODIFIER, Token

_STAFF = term_of("staff")
_MODALS = {"must": "must", "should": "must", "ought to": "must", "can": "can", "may": "can"}


def parse(clause: Clause, speaker: str | None, shared: Subject | None, earlier: Subject | None) -> ClauseParts | None:
    """`shared` is the subject of the clause before, which a clause without one takes over."""
    at = clause.verb
    if at is None:
        predicate = implied_predicate(clause.tokens)
        if predicate is None:
            return None
        before: list[Token] = []
    else:
        predicate = Predicate(rest=clause.tokens[at + 1 :]) if clause.labelled else read_predicate(clause.tokens, at)
        before = clause.tokens[:at]
    predicate.cues |= clause.cues
    predicate.negated ^= any(token.tag == "negation" or token.word in ("no", "nobody") for token in before)
    _negate_object(predicate)
    if predicate.modal == "would" and any(token.word == "rather" for token in clause.tokens[:4]):
        predicate.verb, predicate.modal = "prefer" if predicate.verb in ("have", "get") else predicate.verb, ""
    note_adverbs(predicate, clause.lead + _own_words(clause.tokens))
    before = before[len(before) > 1 and before[0].word == "well" and before[1].tag == "possessive" :]
    if len(before) > 1 and before[-1].tag == "pronoun" and before[-2].word != "and":
        before = before[-1:]
    written = [token for token in before if token.tag not in MODIFIER and token.word != "no"]
    if written:
        subject = read_subject(written, speaker, earlier)
        if any(token.word == "new" and token.tag != "name" for token in written[:2]):
            predicate.cues.add("addition" if written[-1].term in NOUNS["animals"] | NOUNS["relations"] else "change")
    else:
        subject = implied_subject(clause, predicate, speaker, shared)
    if subject.is_speaker and clause.lead and clause.lead[0].word == "in" and clause.lead[-1].term in NOUNS["fictions"]:
        predicate.cues.add("supposition")
    return ClauseParts(subject, predicate, [], speaker)


def statements_of(clause: Clause, parts: ClauseParts, text: str, last_value: Phrase | None) -> list[Statement]:
    """`last_value` is what "it" stands for in "now I love it"."""
    predicate, written = parts.predicate, parts.subject.phrase
    lead = [token for token in clause.lead if token.tag not in MODIFIER]
    mark_measures(predicate.rest + lead)
    parts.phrases = split_phrases(predicate.rest) + split_phrases(lead)
    first = parts.phrases[0] if parts.phrases else None
    if first and last_value and first.tokens[0].word in ("it", "them") and is_taste(predicate.verb, first.role):
        parts.phrases[0] = replace(last_value, role=first.role)
    reword(parts)
    span = span_of(clause)
    subject_span = _subject_span(clause) if written is None or span[0] <= written.span[0] else None
    return [_statement(reading, parts, text, span, subject_span) for reading in read_attributes(parts)]


def span_of(clause: Clause) -> Span:
    tokens = clause.lead + clause.tokens
    first = next((token for token in tokens if token.tag != "filler"), tokens[0])
    return first.start, tokens[-1].end


def _subject_span(clause: Clause) -> Span | None:
    tokens = [token for token in clause.tokens[: clause.verb or 0] if token.tag not in MODIFIER]
    return (tokens[0].start, tokens[-1].end) if tokens else None


def _own_words(tokens: list[Token]) -> list[Token]:
    """Those before a subordinate clause, whose adverbs are its own."""
    return tokens[: next((at for at, token in enumerate(tokens) if at and token.tag == "subordinator"), None)]


def _negate_object(predicate: Predicate) -> None:
    """ "I eat no meat"."""
    if len(predicate.rest) > 1 and predicate.rest[0].word in ("no", "no more", "no longer"):
        predicate.negated, predicate.rest = not predicate.negated, predicate.rest[1:]


def _statement(reading: Reading, parts: ClauseParts, text: str, span: Span, subject_span: Span | None) -> Statement:
    predicate, phrases = parts.predicate, reading.phrases
    cues = {*predicate.cues, *reading.cues}
    tokens = [token for phrase in phrases for token in phrase.tokens]
    measures = _measures(tokens)
    tense = _tense(predicate, reading, measures, cues)
    _note_mood(predicate, reading.subject, cues)
    terms = reading.topic.union(*(phrase.terms for phrase in phrases))
    return Statement(
        span=span,
        subject=reading.subject.name,
        subject_span=subject_span,
        attribute=reading.attribute,
        value=text[slice(*phrases[0].span)] if phrases else "",
        single=reading.single,
        negated=predicate.negated or "ended" in cues,
        tense=cast(Tense, tense),
        cues=cast(frozenset[Cue], frozenset(cues | {"change"} if "replacement" in cues else cues)),
        verb=reading.verb,
        topic=reading.topic,
        holder=parts.subject.phrase,
        phrases=tuple(phrases),
        former=parts.former,
        status=_status(predicate, phrases),
        modal=_MODALS.get(predicate.modal, "") if reading.attribute != "languages" else "",
        measures=measures,
        terms=terms
        if reading.verb in VERBS["light"] or reading.verb in ("switch", "exist")
        else terms | {term_of(reading.verb)},
    )


def _status(predicate: Predicate, phrases: list[Phrase]) -> Phrase | None:
    if predicate.verb == "be":
        return phrases[0] if phrases and not phrases[0].role else None
    has_object = any(phrase.terms and not phrase.role for phrase in phrases)
    return phrase_of([predicate.word]) if predicate.word and predicate.word.term in POLES and not has_object else None


def _measures(tokens: list[Token]) -> Measures:
    found: dict[str, tuple[str, ...]] = {}
    for token in tokens:
        for dimension, value in token.values if token.dimension else ():
            found[dimension] = (*found.get(dimension, ()), value)
    return found


def _tense(predicate: Predicate, reading: Reading, measures: Measures, cues: set[str]) -> str:
    moments = " ".join(measures.get("moment", ()))
    if "ended" in cues or "change" in reading.cues or reading.attribute in ("birthplace", "birthday", "hometown"):
        is_ahead = predicate.tense == "future" or (not predicate.done and ("next" in moments or "tomorrow" in moments))
        return "future" if is_ahead else "past" if predicate.bygone else "present"
    if predicate.bygone:
        return "past"
    if (
        predicate.done
        and reading.verb not in VERBS["lasting"]
        and not (predicate.perfect and (predicate.passive or "count" in measures))
    ):
        cues.add("happening")
        return "past"
    if (predicate.tense == "present" and not predicate.perfect and reading.verb != "be") or len(reading.phrases) > 1:
        if (
            moments.startswith(("this", "to"))
            and "replacement" not in cues
            and "change" not in cues
            and not predicate.perfect
        ):
            cues.add("temporary")
        if ("next" in moments or "tomorrow" in moments) and predicate.progressive:
            return "future"
    return predicate.tense


def _note_mood(predicate: Predicate, subject: Subject, cues: set[str]) -> None:
    """ "May" gives leave to a class of people, and only guesses about one person."""
    is_class = subject.phrase is not None and (subject.phrase.tokens[-1].form == "s" or subject.phrase.head == _STAFF)
    is_guess = predicate.modal == "may" and (predicate.verb == "be" or not is_class)
    if is_guess or (predicate.modal == "should" and subject.name == SPEAKER):
        cues.add("supposition")
    if subject.name == LISTENER and predicate.modal in ("must", "should"):
        cues.add("instruction")
    if "instruction" in cues:
        cues.discard("request")


def fragment(clause: Clause, text: str) -> Statement:
    span, phrase = span_of(clause), phrase_of(clause.tokens)
    cues = cast(frozenset[Cue], frozenset({"fragment", *clause.cues}))
    return Statement(
        span=span,
        subject="",
        subject_span=None,
        attribute="",
        value=text[slice(*span)],
        cues=cues,
        verb="",
        phrases=(phrase,),
        measures=_measures(clause.tokens),
        terms=phrase.terms,
    )
