"""Brings the many ways of saying one thing into one shape, before its attribute is named."""

from recalld.understanding.statements import frames
from recalld.understanding.statements.changes import ending, exchange, reassignment, state
from recalld.understanding.statements.lexicon import BEINGS, NOUNS, VERB_SYNONYMS, VERBS, WORDS, term_of
from recalld.understanding.statements.parts import ClauseParts
from recalld.understanding.statements.phrases import phrase_of

_LIGHT_BEFORE_NOUN = frozenset(
    {"be", "have", "get", "start", "begin", "take", "accept", "land", "find", "become", "develop", "lose"}
)
_TITLES = frozenset(map(term_of, ("home", "ceo", "cto", "cfo", "president", "king", "queen", "mayor", "head")))


def reword(parts: ClauseParts) -> None:
    parts.former = parts.take(*WORDS["former"]) or (
        parts.take("over", "to") if parts.predicate.verb == "prefer" and parts.find("") else None
    )
    if parts.former:
        parts.former = phrase_of(parts.former.tokens)
    for step in (
        _noun_as_verb,
        _been_to,
        _liked_doing,
        _naming,
        exchange,
        reassignment,
        state,
        ending,
        _used_as,
        _agent_first,
        _name_last,
    ):
        step(parts)
    if not frames.has_entry(parts.predicate.verb, ""):
        parts.predicate.verb = VERB_SYNONYMS.get(parts.predicate.verb, parts.predicate.verb)


def _noun_as_verb(parts: ClauseParts) -> None:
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
    if predicate.progressive and any(each.kind == "when" for each in parts.phrases):
        predicate.tense = "future"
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


def _been_to(parts: ClauseParts) -> None:
    """ "I've been to Peru" does not say where I am."""
    if parts.predicate.verb == "be" and parts.predicate.perfect and (place := parts.take("to")):
        parts.phrases.insert(0, phrase_of(place.tokens))
        parts.predicate.verb = "visit"


def _liked_doing(parts: ClauseParts) -> None:
    """ "I love to read" is a taste, as "I love reading" is."""
    first = parts.phrases[0] if parts.phrases else None
    if first and first.role == "to" and first.tokens[0].verb and parts.predicate.verb in ("like", "love", "hate"):
        parts.phrases[0] = phrase_of(first.tokens)


def _naming(parts: ClauseParts) -> None:
    """ "Call me Bob" and "my sister is called Maya"."""
    predicate = parts.predicate
    if predicate.verb not in VERBS["naming"]:
        return
    if (
        predicate.verb == "call"
        and len(parts.phrases) > 1
        and parts.phrases[0].tokens[0].word == "me"
        and parts.phrases[1].kind in ("name", "bare")
        and parts.phrases[1].tokens[0].word not in WORDS["not_names"]
        and parts.phrases[1].span[0] == parts.phrases[0].span[1] + 1
    ):
        parts.speak_of(parts.phrases.pop(0))
        predicate.cues.add("instruction")
    elif not predicate.passive:
        predicate.verb = {"call": "contact", "name": "mention"}.get(predicate.verb, predicate.verb)
    elif parts.subject.owned and parts.subject.owned.head in BEINGS and parts.find(""):
        parts.become("be")


def _used_as(parts: ClauseParts) -> None:
    """ "We use Postgres as our database" says what our database is."""
    value, post = parts.find(""), parts.find("as")
    if parts.predicate.verb == "use" and value and post and post.definite and post.terms and parts.subject.is_speaker:
        parts.phrases = [each for each in parts.phrases if each is not post]
        parts.speak_of(post)
        parts.become("be")


def _agent_first(parts: ClauseParts) -> None:
    if (
        parts.predicate.passive
        and parts.predicate.verb in VERBS["heading"]
        and parts.subject.phrase
        and (agent := parts.take("by"))
    ):
        parts.phrases.insert(0, parts.subject.phrase)
        parts.speak_of(agent)
        parts.predicate.passive = False


def _name_last(parts: ClauseParts) -> None:
    """ "Wilco is my favourite band" says what my favourite band is."""
    named, value = parts.subject.phrase, parts.find("")
    if parts.predicate.verb != "be" or value is None or named is None or parts.subject.owner or not named.terms:
        return
    is_described = value.definite or value.head in _TITLES or any(token.tag == "genitive" for token in value.tokens)
    if not is_described or (named.definite and not value.terms & NOUNS["singling"]):
        return
    others = [each for each in parts.phrases if each is not value]
    within = [each for each in others if value.determiner == "the" and each.role in ("at", "for", "on") and each.terms]
    parts.phrases = [named, *(each for each in others if each not in within)]
    parts.speak_of(phrase_of([token for each in (value, *within) for token in each.tokens]))
