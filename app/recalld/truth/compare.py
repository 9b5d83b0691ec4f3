"""Decides what a later memory means for an earlier one."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recalld.language.statements import Statement, read_statements
from recalld.records import Record
from recalld.truth.conflicts import may_change, relate
from recalld.truth.echoes import stated_spans
from recalld.truth.outcomes import Outcome, Relation
from recalld.truth.probes import terms_of_rivals
from recalld.truth.rivals import Similarity
from recalld.truth.weighing import Finding, weighed

__all__ = ["Claim", "Judgement", "Relation", "Similarity", "compare", "probe_terms", "stated_spans"]

_MOST_STATEMENTS = 32
_LONGEST_FACT = 1000
"""A longer memory is a note, which no single new fact retires. Reading a dozen for each write would be slow."""
_CLOSE = 0.45
_SYMBOLS = re.compile("[\u2100-\u2bff\U0001f000-\U0001faff]")
_CODES = re.compile(r"\b(?=\w{0,64}[a-z])(?=\w{1,64}[A-Z])\w+")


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
    def speaker(self) -> str | None:
        return self.record.name or self.record.author

    @property
    def statements(self) -> list[Statement]:
        if self._statements is None:
            text = self.record.text
            self._statements = read_statements(text, self.speaker) if len(text) <= _LONGEST_FACT else []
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
    if _plain(earlier.record.text) == _plain(later.record.text):
        return _repeat(earlier, later) if _is_same_speaker(earlier, later) else _BOTH_HOLD
    olds, news = earlier.statements, later.statements
    if max(len(olds), len(news)) > _MOST_STATEMENTS:
        return _BOTH_HOLD
    found = [Finding(old, new, outcome) for old in olds for new in news if (outcome := relate(old, new, similarity))]
    if not found:
        return _judged(Outcome.LIKE_A_CHANGE) if _may_be_changed(earlier, later) else _BOTH_HOLD
    same = [each for each in found if each.outcome is Outcome.SAME]
    kept = {id(each.old): each.old for each in same}
    if len(kept) == len(olds) and len({id(each.new) for each in same}) == len(news):
        return _repeat(earlier, later)
    conflicts = [each for each in found if id(each.old) not in kept]
    return _judged(weighed(olds, conflicts, kept.values(), later.record)) if conflicts else _BOTH_HOLD


def _judged(outcome: Outcome) -> Judgement:
    return Judgement(outcome.relation, outcome.reason)


def _is_same_speaker(earlier: Claim, later: Claim) -> bool:
    """Or the words do not depend on who says them."""
    return earlier.speaker == later.speaker or all(
        old.subject == new.subject for old, new in zip(earlier.statements, later.statements, strict=False)
    )


def _repeat(earlier: Claim, later: Claim) -> Judgement:
    """A repeat is not stored, so what the reader passes over must agree too: symbols, and the case of codes."""
    marks = [(_SYMBOLS.findall(each.record.text), _CODES.findall(each.record.text)) for each in (earlier, later)]
    differ = any(ours and theirs and sorted(ours) != sorted(theirs) for ours, theirs in zip(*marks, strict=True))
    return _judged(Outcome.UNSURE if differ else Outcome.SAME)


def _may_be_changed(earlier: Claim, later: Claim) -> bool:
    """A change that could not be matched word by word, told of the same party and close in meaning."""
    if earlier.vector is None or later.vector is None or earlier.vector @ later.vector < _CLOSE:
        return False
    return any(may_change(old, new) for new in later.statements for old in earlier.statements)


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
