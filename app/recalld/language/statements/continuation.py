"""Whether the words after a comma or a conjunction go on with a clause, or begin another."""

from recalld.language.statements.frames import has_entry
from recalld.language.statements.lexicon import NOUNLIKE, RELATIONAL, WORDS
from recalld.language.statements.segments import GOVERNING, Clause
from recalld.language.statements.tokens import AUXILIARY, MODIFIER, OPEN, Token


def continues(clause: Clause, segment: Clause) -> bool:
    """Whether a segment belongs to the clause before it: a list, an apposition, a condition, a relative clause."""
    first, last = segment.tokens[0], clause.tokens[-1]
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
    verb = segment.verb or 0
    return (
        segment.tokens[0].tag == "pronoun"
        and (clause.tokens[-1].tag == "name" or clause.tokens[-1].tag == "number")
        and len(segment.tokens) > verb + 2
    )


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
