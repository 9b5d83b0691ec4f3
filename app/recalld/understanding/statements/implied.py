"""What a clause leaves out: the subject of a note or an order, and the verb of a note."""

from recalld.domain.facts import SPEAKER
from recalld.understanding.statements.lexicon import NOT_PROGRESSIVE, RELATIONAL, VERBS, WORDS, term_of
from recalld.understanding.statements.phrases import split_phrases
from recalld.understanding.statements.predicates import Predicate, read_predicate
from recalld.understanding.statements.segments import Clause
from recalld.understanding.statements.statement import LISTENER
from recalld.understanding.statements.subjects import Subject, person
from recalld.understanding.statements.tokens import Token

_ABOUT_ONESELF = frozenset({"occupation", "diet", "religion"})
_ANSWER_WORDS = frozenset(map(term_of, ("answer", "reply", "response", "explanation", "example")))


def implied_predicate(tokens: list[Token]) -> Predicate | None:
    """For a note without a verb: "Allergic to nuts", "Vegan", "No more sugar", "Down to 84 kg"."""
    words = [token for token in tokens if token.tag not in ("adverb", "filler")]
    if not words:
        return None
    first, negated = words[0], words[0].tag == "negation"
    words = words[negated:]
    if not words:
        return None
    if words[0].word in RELATIONAL - {"good", "bad", "proud"} and len(words) > 2 and words[1].tag == "preposition":
        return Predicate(words[0].word, words[1:], negated=negated)
    if words[0].form == "ing" and words[0].verb and words[0].word not in NOT_PROGRESSIVE and len(words) > 1:
        predicate = read_predicate(words, 0)
        predicate.negated = negated
        return predicate
    if first.word in ("no more", "no longer"):
        return Predicate("have" if first.word == "no more" else "be", words, negated=True)
    head = split_phrases(words)[:1]
    if first.word in ("up to", "down to", "as") or (
        head and head[0].family in _ABOUT_ONESELF and len(head[0].tokens) < 4 and not head[0].role
    ):
        return Predicate("be", words[first.word == "as" :], negated=negated)
    return None


def implied_subject(clause: Clause, predicate: Predicate, speaker: str | None, shared: Subject | None) -> Subject:
    is_asked = any(token.word in ("please", "always", "never") for token in clause.tokens[: clause.verb or 0])
    if shared is not None and shared.name != LISTENER and not is_asked and not clause.joined_by(("so", ":", ";")):
        return shared
    if clause.verb is None or not _is_order(clause.tokens[clause.verb], predicate, is_asked):
        return person(SPEAKER, speaker)
    predicate.cues.discard("request")
    predicate.cues.add("instruction" if _stands(clause, predicate) else "request")
    return Subject(LISTENER)


def _is_order(first: Token, predicate: Predicate, is_asked: bool) -> bool:
    """ "Love figs" and "quit my job" are notes about oneself."""
    is_base = first.form in ("base", "any", "") and first.tag != "modal" and first.word not in ("am", "are")
    is_note = predicate.verb in VERBS["lasting"] - {"be"} or predicate.perfect or first.word == "quit"
    return is_base and (is_asked or not is_note)


def _stands(clause: Clause, predicate: Predicate) -> bool:
    if predicate.verb in VERBS["conversational"]:
        return False
    words = clause.lead + clause.tokens
    is_general = any(
        each.word in WORDS["standing"] or (each.term in _ANSWER_WORDS and each.form == "s") for each in words
    )
    is_about_answers = predicate.verb in VERBS["addressing"] and not _points(predicate)
    return is_general or is_about_answers or predicate.negated or "ended" in predicate.cues


def _points(predicate: Predicate) -> bool:
    return any(token.word in ("this", "these", "following", "that", "it") for token in predicate.rest)
