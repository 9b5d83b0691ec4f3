"""Decides what a later memory means for an earlier one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from recalld.language.statements import Statement, read_statements
from recalld.records import Record, Span

Relation = Literal["repeat", "replace", "dispute", "add"]
Similarity = Callable[[str, str], float]
"""The cosine of two short phrases."""


@dataclass(frozen=True, slots=True)
class Judgement:
    relation: Relation
    reason: str


@dataclass(frozen=True, slots=True)
class Claim:
    record: Record
    vector: NDArray[np.float32] | None

    @classmethod
    def of(cls, record: Record, vector: NDArray[np.float32] | None) -> "Claim":
        return cls(record, vector)

    @property
    def statements(self) -> list[Statement]:
        return read_statements(self.record.text, self.record.name)


def compare(earlier: Claim, later: Claim, similarity: Similarity) -> Judgement:
    if (earlier.record.namespace, earlier.record.key) != (later.record.namespace, later.record.key):
        return Judgement("add", "They differ in namespace or key.")
    if earlier.record.text.casefold() == later.record.text.casefold():
        return Judgement("repeat", "It says the same again.")
    if later.record.key is not None:
        return Judgement("replace", "A later memory has the same key.")
    held = {(old.subject, old.attribute) for old in earlier.statements if old.single}
    if any((new.subject, new.attribute) in held for new in later.statements):
        return Judgement("replace", "A later memory gives a new value where only one can hold.")
    return Judgement("add", "Both can hold.")


def probe_terms(claim: Claim) -> list[str]:
    return ["live", "move"] if any(each.attribute == "home" for each in claim.statements) else []


def stated_spans(event_text: str, memory_text: str, speaker: str | None = None, role: str = "user") -> list[Span]:
    stated = {(each.attribute, each.value.casefold()) for each in read_statements(memory_text, speaker)}
    found = read_statements(event_text, speaker)
    return [each.span for each in found if (each.attribute, each.value.casefold()) in stated]
