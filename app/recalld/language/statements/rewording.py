"""Brings the many ways of saying one thing into one shape, before its attribute is named."""

from dataclasses import dataclass, replace

from recalld.language.statements import frames
from recalld.language.statements.lexicon import BEINGS, NOUNS, POLES, VERB_SYNONYMS, VERBS, WORDS, term_of
from recalld.language.statements.phrases import Phrase, phrase_of
from recalld.language.statements.predicates import Predicate
from recalld.language.statements.subjects import Subject, read_subject

_LIGHT_BEFORE_NOUN = frozenset(
    {"be", "have", "get", "start", "begin", "take", "accept", "land", "find", "become", "develop", "lose"}
)
_BECOMING = frozenset({"become", "go", "turn", "get", "go back"})


@dataclass(slots=True)
class Parts:
    subject: Subject
    predicate: Predicate
    phrases: list[Phrase]
    speaker: str | None
    former: Phrase | None = None

    def take(self, *roles: str) -> Phrase | None:
        found = self.find(*roles)
        self.phrases = [phrase for phrase in self.phrases if phrase is not found]
        return found

    def find(self, *roles: str) -> Phrase | None:
        return next((each for each in self.phrases if each.role in roles and (each.role or each.kind != "when")), None)

    def speak_of(self, phrase: Phrase) -> None:
        for token in phrase.tokens:
            token.dimension = ""
        self.subject = read_subject(phrase.tokens, self.speaker, self.subject)

    def become(self, verb: str, *cues: str) -> None:
        """The clause tells what holds since something took place."""
        predicate = self.predicate
        if cues and predicate.negated:
            predicate.cues.add("supposition")
        predicate.cues.update(cues)
        if predicate.tense == "past" and cues:
            predicate.tense = "present"
        predicate.verb, predicate.perfect, predicate.passive = verb, False, False


def reword(parts: Parts) -> None:
    parts.former = parts.take(*WORDS["former"]) or (
        parts.take("over", "to") if parts.predicate.verb == "prefer" and parts.find("") else None
    )
    if parts.former:
        parts.former = phrase_of(parts.former.tokens)
    for step in (_noun_as_verb, _naming, _exchange, _reassignment, _state, _ending, _agent_first, _name_last):
        step(parts)
    if not frames.has_entry(parts.predicate.verb, ""):
        parts.predicate.verb = VERB_SYNONYMS.get(parts.predicate.verb, parts.predicate.verb)


def _noun_as_verb(parts: Parts) -> None:
    """ "Got a job at Acme", "is a fan of jazz", "has a nut allergy"."""
    predicate, thing = parts.predicate, parts.find("")
    if predicate.verb not in _LIGHT_BEFORE_NOUN or thing is None or not parts.subject.is_being:
        return
    words = [token.word for token in thing.tokens]
    if "of" in words[1:-1] and frames.has_entry(words[(at := words.index("of", 1)) - 1], "of"):
        noun, rest = words[at - 1], [phrase_of(thing.tokens[at + 1 :], "of")]
    elif words[-1] in ("allergy", "intolerance", "fan") and len(thing.terms) > 1 and not parts.find("to"):
        noun, rest = (
            words[-1],
            [
                phrase_of(
                    [each for each in thing.tokens[:-1] if each.tag != "determiner"],
                    "of" if words[-1] == "fan" else "to",
                )
            ],
        )
    elif any(frames.has_entry(words[-1], each.role) for each in parts.phrases if each.role) and words[-1] != "student":
        noun, rest = words[-1], []
    else:
        return
    parts.phrases = rest + [each for each in parts.phrases if each is not thing]
    parts.become(
        noun,
        *(
            ("ended",)
            if predicate.verb == "lose"
            else ("change",)
            if predicate.verb not in ("be", "have") and predicate.done
            else ()
        ),
    )


def _naming(parts: Parts) -> None:
    """ "Call me Bob" and "my sister is called Maya"."""
    predicate = parts.predicate
    if predicate.verb not in VERBS["naming"]:
        return
    if (
        predicate.verb == "call"
        and len(parts.phrases) > 1
        and parts.phrases[0].tokens[0].word == "me"
        and parts.phrases[1].kind in ("name", "bare")
        and parts.phrases[1].span[0] == parts.phrases[0].span[1] + 1
    ):
        parts.speak_of(parts.phrases.pop(0))
        predicate.cues.add("instruction")
    elif not predicate.passive:
        predicate.verb = {"call": "contact", "name": "mention"}.get(predicate.verb, predicate.verb)
    elif parts.subject.owned and parts.subject.owned.head in BEINGS and parts.find(""):
        parts.become("be")


def _exchange(parts: Parts) -> None:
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
        and (old or subject.phrase)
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


def _reassignment(parts: Parts) -> None:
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


def _state(parts: Parts) -> None:
    """ "Has become a mage", "went vegan", "has shipped", "died"."""
    predicate, value = parts.predicate, parts.find("")
    if (
        predicate.perfect
        and predicate.negated
        and not predicate.passive
        and parts.find("since")
        and predicate.verb in VERBS["habits"]
    ):
        predicate.cues.add("ended")
    if not predicate.done or predicate.negated:
        return
    if (
        predicate.verb in _BECOMING
        and value
        and (
            predicate.verb == "become"
            or value.family == "diet"
            or (value.kind in ("bare", "quality") and value.head in POLES)
        )
    ):
        parts.become("be", "change")
    elif predicate.verb == "take over" and (post := parts.take("as")):
        parts.phrases = [replace(post, role="", determiner="the")]
        parts.become("be", "change")
    elif (
        predicate.verb in ("paint", "repaint", "dye")
        and value
        and value.definite
        and len(value.tokens) > 2
        and value.tokens[-1].term in POLES
    ):
        parts.phrases = [phrase_of(value.tokens[-1:])]
        parts.speak_of(phrase_of(value.tokens[:-1]))
        parts.become("be", "change")
    elif predicate.verb == "get" and predicate.perfect:
        parts.become("have")
    elif (
        predicate.verb == "get"
        and value
        and "rate" not in (token.dimension for token in value.tokens)
        and value.determiner in ("a", "an")
        and value.head in NOUNS["animals"]
    ):
        parts.become("have", "addition")


def _ending(parts: Parts) -> None:
    predicate = parts.predicate
    if not (
        predicate.done
        or predicate.passive
        or parts.subject.name == "you"
        or predicate.modal == "must"
        or (predicate.progressive and predicate.verb != "sell")
    ):
        return
    if predicate.verb not in VERBS["ending"] | VERBS["ceasing"] or any(
        each.sort == "endings" for each in frames.matches(predicate.verb, parts.phrases)
    ):
        return
    if (
        (thing := parts.find("", "on", "from"))
        and thing.terms
        and predicate.verb in VERBS["ending"]
        and not predicate.passive
    ):
        parts.become("have", "ended")
    elif (
        predicate.verb in VERBS["ceasing"]
        and not parts.subject.is_speaker
        and predicate.done | (predicate.verb != "sell" and not parts.find("after", "in"))
    ):
        parts.phrases = []
        parts.become("exist", "ended")


def _agent_first(parts: Parts) -> None:
    if (
        parts.predicate.passive
        and parts.predicate.verb in VERBS["heading"]
        and parts.subject.phrase
        and (agent := parts.take("by"))
    ):
        parts.phrases.insert(0, parts.subject.phrase)
        parts.speak_of(agent)
        parts.predicate.passive = False


def _name_last(parts: Parts) -> None:
    """ "Wilco is my favourite band" says what my favourite band is."""
    subject, value = parts.subject, parts.find("")
    if parts.predicate.verb != "be" or value is None or subject.phrase is None or subject.owner or subject.is_speaker:
        return
    described = value.definite or any(token.tag == "genitive" for token in value.tokens) or value.head in _TITLES
    if (described and not subject.phrase.definite | (subject.phrase.kind == "pointer")) or (
        described and value.terms & NOUNS["singling"] and subject.phrase.terms
    ):
        within = [
            each for each in parts.phrases if each is not value and each.role in ("at", "for", "on") and each.terms
        ]
        parts.phrases = [subject.phrase] + [each for each in parts.phrases if each is not value and each not in within]
        parts.speak_of(
            phrase_of(value.tokens + [token for each in within for token in each.tokens])
            if within and value.determiner == "the"
            else value
        )
        parts.phrases += within if value.determiner != "the" else []


_TITLES = frozenset(map(term_of, ("home", "ceo", "cto", "cfo", "president", "king", "queen", "mayor", "head")))
