"""Cuts a sentence into clauses, each with one verb group."""

from itertools import pairwise

from recalld.understanding.statements.continuation import continues
from recalld.understanding.statements.finite import find_verb
from recalld.understanding.statements.lexicon import CUES, NOUNLIKE, NOUNS, WORDS
from recalld.understanding.statements.segments import Clause, segments
from recalld.understanding.statements.tokens import MODIFIER, OPEN, Token

_LONGEST_LABEL = 6


def split_clauses(tokens: list[Token]) -> list[Clause]:
    clauses: list[Clause] = []
    waiting: list[Clause] = []
    for segment in segments(tokens):
        segment.verb = _verb_of(segment.tokens, tokens)
        if waiting and _is_label(waiting[-1], segment):
            clauses.append(_opened(waiting[:-1], _labelled(waiting[-1], segment)))
            waiting = []
        elif clauses and not waiting and continues(clauses[-1], segment):
            _extend(clauses[-1], segment)
        elif segment.verb is None:
            waiting.append(segment)
        else:
            clauses += filter(_describes_speaker, waiting)
            clauses.append(_opened(waiting, segment))
            waiting = []
    return clauses + _verbless(waiting)


def _verb_of(run: list[Token], sentence: list[Token]) -> int | None:
    verb = find_verb(run)
    if verb is None:
        return _contracted_is(run)
    before_colon = any(token.word == ":" and token.start == run[-1].end for token in sentence[:5])
    is_label = verb == 0 and 1 < len(run) < 4 and run[1].tag in OPEN and before_colon
    return None if is_label else verb


def _contracted_is(run: list[Token]) -> int | None:
    """Retags the "'s" of "standup's at nine"."""
    for at, (token, after) in enumerate(pairwise(run)):
        if token.tag == "genitive" and after.tag in ("preposition", "determiner", "number", *MODIFIER):
            token.word, token.tag, token.verb, token.form = "is", "be", "be", "s"
            return at
    return None


def _extend(clause: Clause, segment: Clause) -> None:
    if all(token.tag in MODIFIER for token in segment.tokens):
        clause.cues |= _cues([segment])
        clause.tokens += [token for token in segment.tokens if token.tag == "adverb"]
    else:
        clause.tokens += segment.joint + segment.tokens


def _is_label(label: Clause, segment: Clause) -> bool:
    if not segment.joined_by((":", "=", "-", "–", "—")) or len(label.tokens) > _LONGEST_LABEL or _is_aside(label):
        return False
    if not segment.joined_by((":", "=")):
        return segment.verb is None and label.tokens[-1].term in NOUNS["properties"]
    return segment.verb is None or (segment.verb == 0 and segment.tokens[0].verb in NOUNLIKE - {"use"})


def _labelled(label: Clause, value: Clause) -> Clause:
    return Clause(label.joint, label.tokens + value.joint[:1] + value.tokens, len(label.tokens), labelled=True)


def _is_aside(segment: Clause) -> bool:
    words = [token for token in segment.tokens if token.tag not in MODIFIER]
    if not words or segment.tokens[0].word in ("speaking of", "talking of"):
        return True
    if words[0].word in ("new", "updated", "revised") and len(words) > 1:
        return len(words) < 4 and words[-1].word in ("policy", "rule", "plan", "convention", "decision")
    return len(words) <= 2 and words[-1].word in WORDS["heading"] | WORDS["correcting"]


def _describes_speaker(segment: Clause) -> bool:
    """As in "As a nurse, ..."."""
    return len(segment.tokens) > 2 and segment.tokens[0].word == "as" and segment.tokens[1].word in ("a", "an")


def _opened(waiting: list[Clause], clause: Clause) -> Clause:
    """Give a clause the verbless words before it: more of its subject, a limiting phrase, or only their cues."""
    if not waiting:
        return clause
    clause.cues |= _cues([segment for segment in waiting if _is_aside(segment)])
    kept = [segment for segment in waiting if not _is_aside(segment) and not _describes_speaker(segment)]
    words = [token for segment in kept for token in segment.joint + segment.tokens][len(kept[0].joint) if kept else 0 :]
    in_subject = (
        clause.joined_by(("and", "&", "or"))
        or not clause.joint
        or (clause.verb == 0 and clause.tokens[0].form != "base")
    )
    if (
        words
        and in_subject
        and words[0].tag not in ("preposition", *MODIFIER)
        and clause.verb is not None
        and not (clause.joined_by((",",)) and clause.verb)
    ):
        return _with_subject(words, clause, kept[0].joint)
    if words and words[0].word in WORDS["starting"]:
        words[0].word, words[0].tag = "as of", "preposition"
    clause.lead = words
    clause.joint = waiting[0].joint + clause.joint
    return clause


def _with_subject(words: list[Token], clause: Clause, joint: list[Token]) -> Clause:
    tokens = words + clause.joint + clause.tokens
    verb = len(words) + len(clause.joint) + (clause.verb or 0)
    if not clause.joint:
        # The verb found was that of a relative clause: "the book I read is long".
        later = (at for at in range(verb + 2, len(tokens)) if tokens[at].tag == "be")
        verb = next(later, verb + 1 if verb + 1 < len(tokens) and tokens[verb + 1].word in ("is", "are") else verb)
    return Clause(joint, tokens, verb, cues=clause.cues)


def _verbless(waiting: list[Clause]) -> list[Clause]:
    kept = [segment for segment in waiting if not _is_aside(segment)]
    if not kept:
        return []
    tokens = [token for segment in kept for token in segment.joint + segment.tokens][len(kept[0].joint) :]
    return [Clause(kept[0].joint, tokens, cues=_cues([segment for segment in waiting if _is_aside(segment)]))]


def _cues(asides: list[Clause]) -> set[str]:
    words = [token.word for segment in asides for token in segment.tokens]
    return {CUES[word] for word in words if word in CUES} | {"change" for word in words if word in WORDS["correcting"]}
