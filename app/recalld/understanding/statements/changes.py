"""Rewords a clause that tells of a change as what holds after it."""

from dataclasses import replace

from recalld.understanding.statements import frames
from recalld.understanding.statements.lexicon import NOUNS, POLES, RIVAL_FAMILIES, VERBS
from recalld.understanding.statements.parts import ClauseParts
from recalld.understanding.statements.phrases import Phrase, phrase_of
from recalld.understanding.statements.subjects import Subject

_BECOMING = frozenset({"become", "go", "turn", "get", "go back"})


def exchange(parts: ClauseParts) -> None:
    """ "Replaced X with Y", "Y has replaced X", "ditched X for Y"."""
    predicate = parts.predicate
    if predicate.verb not in VERBS["exchanging"] or not (
        predicate.done or predicate.passive or predicate.verb == "replace"
    ):
        return
    subject, old = parts.subject, parts.find("")
    new = parts.find("for", *(("with", "by") if predicate.verb in ("replace", "swap") else ()))
    if (
        new
        and new.terms
        and (old or (subject.phrase and predicate.passive))
        and (predicate.verb in ("replace", "swap") or new.kind == "name" or new.family)
    ):
        parts.former = parts.take("") or subject.phrase
        parts.take(new.role)
    elif predicate.verb == "replace" and old and subject.phrase and not subject.is_speaker:
        parts.former, new = parts.take(""), subject.phrase
    else:
        return
    parts.subject = subject if subject.is_speaker else Subject("we")
    parts.phrases.insert(0, replace(new, role=""))
    parts.become("switch", "change", "replacement")


def reassignment(parts: ClauseParts) -> None:
    """ "We pushed the retro to Mondays" says that the retro is on Mondays."""
    predicate, value = parts.predicate, parts.find("to", "up to", "down to", "back to", "over to")
    if predicate.verb in ("rewrite", "rebuild", "reimplement") and value is None:
        value = parts.find("in", "with", "using")
    is_adjusted = predicate.verb == "be" and value is not None and value.role != "to" and not value.terms - {value.head}
    if (
        value is None
        or not (predicate.verb in VERBS["reassigning"] or is_adjusted)
        or (predicate.verb == "set" and not predicate.done)
    ):
        return
    if not (
        predicate.done
        or predicate.progressive
        or predicate.passive
        or is_adjusted
        or predicate.tense == "future"
        or parts.subject.name == "you"
    ):
        return
    parts.former, target = parts.take("from") or parts.former, parts.take("")
    parts.take(value.role)
    parts.phrases.insert(0, replace(value, role="to"))
    if target and target.terms:
        parts.speak_of(target)
    framed = (
        frames.matches(predicate.verb, parts.phrases[:1])
        if parts.subject.is_being or predicate.verb.startswith("re")
        else []
    )
    if framed and not (target and target.terms and framed[0].frame.attribute != "name"):
        predicate.tense = "future" if predicate.progressive and framed[0].frame.attribute == "home" else predicate.tense
        return
    parts.phrases[0] = replace(value, role="")
    parts.become("switch" if parts.subject.is_speaker else "be", "change", "replacement")


def state(parts: ClauseParts) -> None:
    """ "Has become a mage", "went vegan", "took over as chair", "dyed my hair red", "got a cat"."""
    predicate, value = parts.predicate, parts.find("")
    if not predicate.done or predicate.negated:
        return
    if predicate.verb == "take over" and (post := parts.take("as")):
        parts.phrases = [replace(post, role="", determiner="the")]
        parts.become("be", "change")
    elif value is None:
        return
    elif predicate.verb == "become" or (predicate.verb in _BECOMING and _is_state(value)):
        parts.become("be", "change")
    elif predicate.verb in ("paint", "repaint", "dye") and len(value.tokens) > 2 and value.head in POLES:
        parts.phrases = [phrase_of(value.tokens[-1:])]
        parts.speak_of(phrase_of(value.tokens[:-1]))
        parts.become("be", "change")
    elif predicate.verb in VERBS["adopting"] and (value.family in RIVAL_FAMILIES or parts.find("as")):
        parts.become("use", "change")
    elif predicate.verb in ("hit", "reach") and value.tokens[0].dimension == "count":
        parts.become("have", "change")
    elif predicate.verb == "get" and predicate.perfect:
        parts.become("have")
    elif predicate.verb == "get" and value.determiner in ("a", "an") and value.head in NOUNS["animals"]:
        parts.become("have", "addition")


def _is_state(value: Phrase) -> bool:
    return value.family == "diet" or (value.kind in ("bare", "quality") and value.head in POLES)


def ending(parts: ClauseParts) -> None:
    """ "Sold my bike", "the offsite was cancelled", "haven't smoked since May"."""
    predicate, verb = parts.predicate, parts.predicate.verb
    if predicate.perfect and predicate.negated and verb in VERBS["habits"] and parts.find("since"):
        predicate.cues.add("ended")
    if verb == "be" and not predicate.negated and predicate.tense == "present":
        _being_off(parts)
    if verb not in VERBS["ending"] and verb not in VERBS["ceasing"]:
        return
    is_ordered = parts.subject.name == "you" or predicate.modal == "must"
    takes_effect = predicate.done or predicate.passive or is_ordered or (predicate.progressive and verb != "sell")
    if not takes_effect or any(each.sort == "endings" for each in frames.matches(verb, parts.phrases)):
        return
    thing, is_routine = (
        parts.find("", "on", "from"),
        not predicate.done and (verb == "sell" or parts.find("after", "in")),
    )
    if thing and thing.terms and verb in VERBS["ending"] and not predicate.passive:
        # "Sold 40 loaves" and "dropped my phone" give nothing up.
        is_counted = any(token.dimension in ("count", "ordinal") for token in thing.tokens)
        if not is_counted and (verb, thing.determiner) != ("drop", "my"):
            parts.become("have", "ended")
    elif (
        verb in VERBS["ceasing"]
        and not parts.subject.is_speaker
        and not is_routine
        and (predicate.passive or not thing)
    ):
        parts.phrases = []
        parts.become("exist", "ended")


def _being_off(parts: ClauseParts) -> None:
    """ "We're off Trello", "the meeting is off"."""
    words = [token for token in parts.predicate.rest if token.tag != "adverb"]
    if not words or words[0].word not in ("off", "over") or any(token.dimension for token in words):
        return
    if len(words) == 1 and not parts.subject.is_being:
        parts.phrases = []
        parts.become("exist", "ended")
    elif words[0].word == "off" and words[1:] and words[1].tag in ("name", "possessive"):
        parts.phrases = [phrase_of(words[1:])]
        parts.become("have", "ended")
