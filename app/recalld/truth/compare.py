"""Decides what a later memory means for an earlier one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recalld.language.statements import Statement, read_statements
from recalld.records import Record
from recalld.truth.conflicts import relate
from recalld.truth.echoes import stated_spans
from recalld.truth.outcomes import Outcome, Relation
from recalld.truth.probes import terms_of_rivals
from recalld.truth.rivals import Similarity
from recalld.truth.withdrawals import ENDURING

__all__ = ["Claim", "Judgement", "Relation", "Similarity", "compare", "probe_terms", "stated_spans"]

_MOST_STATEMENTS = 32
_LONG_AGO_YEARS = 3
_CLOSE = 0.55
# With a subject that the reader could not resolve, a clause only comments on the value before it.
_COMMENTING = frozenset({"it", "its", "that", "this", "he", "his", "she", "her", "they", "their"})


@dataclass(frozen=True, slots=True)
class Judgement:
    relation: Relation
    reason: str


_BOTH_HOLD = Judgement("add", "Both can hold.")


@dataclass(slots=True)
class Claim:
    record: Record
    vector: NDArray[np.float32] | None
    _statements: list[Statement] | None = None

    @classmethod
    def of(cls, record: Record, vector: NDArray[np.float32] | None) -> "Claim":
        return cls(record, vector)

    @property
    def statements(self) -> list[Statement]:
        if self._statements is None:
            self._statements = read_statements(self.record.text, self.record.name or self.record.author)
        return self._statements


def compare(earlier: Claim, later: Claim, similarity: Similarity) -> Judgement:
    old, new = earlier.record, later.record
    if old.namespace != new.namespace or (old.key and new.key and old.key != new.key):
        return Judgement("add", "They differ in namespace or key.")
    same_key = new.key is not None and old.key == new.key
    if not same_key and any(
        old.metadata[name] != new.metadata[name] for name in old.metadata.keys() & new.metadata.keys()
    ):
        return Judgement("add", "Their metadata conflict.")
    judgement = _by_text(earlier, later, similarity)
    if same_key and judgement.relation != "repeat":
        return Judgement("replace", "A later memory has the same key.")
    if judgement.relation == "repeat" and not same_key and _on_other_days(earlier, later):
        return Judgement("add", "They tell of happenings on different days.")
    return judgement


def probe_terms(claim: Claim) -> list[str]:
    """Index terms under which rivals with a dissimilar vector would be found."""
    return terms_of_rivals(claim.statements[:_MOST_STATEMENTS])


def _by_text(earlier: Claim, later: Claim, similarity: Similarity) -> Judgement:
    olds, news = earlier.statements, later.statements
    if _plain(earlier.record.text) == _plain(later.record.text):
        is_same_speaker = (
            [each.subject for each in olds] == [each.subject for each in news]
            or earlier.record.text != later.record.text
            and earlier.record.name == later.record.name
        )
        return Judgement(*Outcome.SAME.value) if is_same_speaker else _BOTH_HOLD
    if len(olds) > _MOST_STATEMENTS or len(news) > _MOST_STATEMENTS:
        return _BOTH_HOLD
    found = [(old, new, outcome) for old in olds for new in news if (outcome := relate(old, new, similarity))]
    if not found:
        return (
            Judgement("dispute", "A later memory announces a change to something like it.")
            if _may_be_changed(earlier, later)
            else _BOTH_HOLD
        )
    kept = [(old, new) for old, new, outcome in found if outcome is Outcome.SAME]
    if len({id(old) for old, _ in kept}) == len(olds) and len({id(new) for _, new in kept}) == len(news):
        return Judgement(*Outcome.SAME.value)
    conflicts = [each for each in found if not any(each[0] is old for old, _ in kept)]
    return _weighed(olds, conflicts, [old for old, _ in kept], later.record) if conflicts else _BOTH_HOLD


def _weighed(
    olds: list[Statement], conflicts: list[tuple[Statement, Statement, Outcome]], kept: list[Statement], later: Record
) -> Judgement:
    """A memory is retired only when nothing that it alone holds would go with it."""
    replaced = [(old, new, outcome) for old, new, outcome in conflicts if outcome.relation == "replace"]
    if not replaced:
        return Judgement(*conflicts[0][2].value)
    if all(_is_long_ago(new, later) for _, new, _ in replaced):
        return Judgement("dispute", "A later memory tells of a change, but dates it years back.")
    settled = {old.span for old, _, _ in replaced} | {old.span for old in kept}
    frames = {(old.topic, old.verb) for old, _, _ in replaced}
    if any(
        old.span not in settled and _holds_a_fact(old) and not (old.negated and (old.topic, old.verb) in frames)
        for old in olds
    ):
        return Judgement(*Outcome.PARTLY_DENIED.value)
    return Judgement(*replaced[0][2].value)


def _may_be_changed(earlier: Claim, later: Claim) -> bool:
    """A change that could not be matched word by word, told of the same party and close in meaning."""
    changes = [
        each
        for each in later.statements
        if "change" in each.cues
        and each.asserted
        and not each.cues & {"addition", "temporary"}
        and each.tense == "present"
    ]
    if not changes or earlier.vector is None or later.vector is None or earlier.vector @ later.vector < _CLOSE:
        return False
    held = [each for each in earlier.statements if each.asserted and each.tense == "present" and not each.negated]
    return any(old.subject == new.subject and not _accumulate(old, new) for old in held for new in changes)


def _accumulate(old: Statement, new: Statement) -> bool:
    is_same_frame = (old.topic, old.verb) == (new.topic, new.verb)
    return is_same_frame or old.attribute in ENDURING or new.attribute in ENDURING or (old.single and new.single)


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


def _on_other_days(earlier: Claim, later: Claim) -> bool:
    """The same words tell of another happening when said on another day, unless they give its date."""
    if earlier.record.local_time.date() == later.record.local_time.date():
        return False
    return any(
        "moment" in each.measures or ("happening" in each.cues and not each.measures.keys() & {"date", "year"})
        for each in later.statements
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".!。")
