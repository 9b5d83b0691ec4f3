"""Sums up the conflicts between the statements of two memories."""

from collections.abc import Iterable
from typing import NamedTuple

from recalld.language.statements import Statement
from recalld.language.statements.lexicon import BEINGS
from recalld.records import Record
from recalld.truth.outcomes import Outcome

_LONG_AGO_YEARS = 3
# With a subject that the reader could not resolve, a clause only comments on the value before it.
_COMMENTING = frozenset({"it", "its", "that", "this", "he", "his", "she", "her", "they", "their"})


class Finding(NamedTuple):
    old: Statement
    new: Statement
    outcome: Outcome


def weighed(olds: list[Statement], conflicts: list[Finding], kept: Iterable[Statement], later: Record) -> Outcome:
    """A memory is retired only when nothing that it alone holds would go with it."""
    replaced = [each for each in conflicts if each.outcome.relation == "replace"]
    if not replaced:
        return conflicts[0].outcome
    if all(_is_long_ago(each.new, later) for each in replaced):
        return Outcome.DATED_BACK
    settled = {each.old.span for each in replaced} | {old.span for old in kept}
    frames = {(each.old.topic, each.old.verb) for each in replaced}
    others = (old for old in olds if old.span not in settled and not (old.negated and (old.topic, old.verb) in frames))
    if any(map(_holds_a_fact, others)) or any(_introduces_someone(old, replaced) for old in olds):
        return Outcome.PARTLY_DENIED
    return replaced[0].outcome


def _introduces_someone(old: Statement, replaced: list[Finding]) -> bool:
    """ "I live in Leeds with my husband Tom" also says who Tom is."""
    is_replaced = any(each.old is old for each in replaced)
    people = (each for each in old.phrases[is_replaced:] if each.kind == "name" and each.terms & BEINGS)
    return any(not person.terms <= replaced[0].new.terms for person in people)


def _holds_a_fact(statement: Statement) -> bool:
    """Not "I love it" or "great news"."""
    if "fragment" in statement.cues:
        return len(statement.terms) > 2 or not statement.value.isascii()
    has_value = any(phrase.kind != "pointer" for phrase in statement.phrases) or not statement.phrases
    return has_value and statement.subject.partition(" ")[0] not in _COMMENTING and "question" not in statement.cues


def _is_long_ago(statement: Statement, record: Record) -> bool:
    if len(statement.phrases) < 2 or not statement.cues & {"change", "ended"}:
        return False
    years = [record.local_time.year - int(year) for year in statement.measures.get("year", ())]
    moments = [moment.split() for moment in statement.measures.get("moment", ())]
    years += [
        int(moment[0]) for moment in moments if moment[-1] == "year" and moment[0].isdecimal() and len(moment[0]) < 4
    ]
    return any(age > _LONG_AGO_YEARS for age in years)
