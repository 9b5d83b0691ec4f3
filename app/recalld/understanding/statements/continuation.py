"""Whether the words after a comma or a conjunction go on with a clause, or begin another."""

from recalld.understanding.statements.frames import has_entry
from recalld.understanding.statements.lexicon import NOUNLIKE, RELATIONAL, TIMES, WORDS
from recalld.understanding.statements.segments import GOVERNING, Clause
from recalld.understanding.statements.tokens import AUXILIARY, MODIFIER, OPEN, Token

_TIMELY = frozenset({*TIMES, "last", "this", "every", "all"})


def continues(clause: Clause, segment: Clause) -> bool:
    """Whether a segment belongs to the clause before it: a list, an apposition, a condition, a relative clause."""
    first, last = segment.tokens[0], clause.tokens[-1]
    if _asks_back(segment):
        return False
    if segment.verb is None:
        return first.word == "not" or not (segment.joined_by((";", "but", "so")) or _is_own_note(clause, segment))
    if not segment.joint:
        is_finished = last.tag in MODIFIER or clause.joined_by(WORDS["conditional"]) or _is_run_on(clause, segment)
        return not is_finished and not _introduces(clause)
    if segment.joint[-1].word in WORDS["conditional"] | {"after", "before", "until"}:
        return len(segment.joint) == 1 or segment.joint[0].word == ","
    if first.word in ("who", "which", "where", "whose") and segment.joined_by((",",)):
        return last.tag in OPEN and first.word != "where"
    return segment.verb == 0 and not _is_second_predicate(clause, first, segment)


def _asks_back(segment: Clause) -> bool:
    """ ", you?", ", how about you?", "where are you from?"."""
    words = [token for token in segment.tokens if token.tag != "question" and token.word != "about"][:2]
    is_inverted = len(words) == 2 and words[0].tag in AUXILIARY and words[1].word in ("you", "your", "yours")
    is_bare = len(words) == 1 and words[0].word in ("you", "yours", "yourself")
    return is_inverted or (is_bare and not (segment.joined_by(("and", "or")) and len(segment.joint) == 1))


def _is_own_note(clause: Clause, segment: Clause) -> bool:
    """A statement without a verb: ", English please", ", now reading Emma", "and allergic to nuts"."""
    first, *rest = segment.tokens
    if first.word == "no more" or (rest and rest[-1].word in ("please", "instead") and segment.joined_by((",",))):
        return True
    if len(rest) < 2:
        return False
    shares_copula = first.word in RELATIONAL and any(token.tag == "be" for token in clause.tokens[:4])
    return (first.word == "now" and rest[0].form == "ing") or (shares_copula and rest[0].tag == "preposition")


def _introduces(clause: Clause) -> bool:
    last = clause.tokens[-1]
    return last.verb in GOVERNING or last.tag == "object" or last.word in ("glad", "sure", "happy", "sorry", "afraid")


def _is_run_on(clause: Clause, segment: Clause) -> bool:
    """A relative clause lacks its object ("the book I read"); a new sentence without its stop has one."""
    first, last, rest = segment.tokens[0], clause.tokens[-1], segment.tokens[(segment.verb or 0) + 1 :]
    ending = clause.tokens[(clause.verb or 0) + 1 :][-3:]
    if (
        first.word == "i"
        and (last.tag == "word" or last.word == "you")
        and all(each.tag != "determiner" for each in ending)
    ):
        return bool(rest) and rest[0].tag in (*OPEN, "determiner", "possessive") and rest[0].word not in _TIMELY
    return first.tag == "pronoun" and last.tag in ("name", "number") and len(rest) > 1


def _is_second_predicate(clause: Clause, first: Token, segment: Clause) -> bool:
    if first.tag in AUXILIARY or segment.joined_by((";", ":", "but", "so", "-", "—", "–")):
        return True
    if first.form == "ing":
        return False
    after = segment.tokens[1].tag if len(segment.tokens) > 1 else ""
    if after == "preposition" and has_entry(first.verb, segment.tokens[1].word):
        return True
    main = clause.tokens[clause.verb or 0]
    agrees = first.form == main.form or main.tag in AUXILIARY or first.form in ("past", "any")
    return (
        bool(after)
        and agrees
        and (
            first.verb not in NOUNLIKE
            or after not in ("word", "adverb")
            or first.form == "past"
            or first.verb in ("love", "like", "use", "play", "need")
        )
    )
