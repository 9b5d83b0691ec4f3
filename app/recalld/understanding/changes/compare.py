"""Decides what a later memory means for an earlier one."""

from recalld.domain.facts import Comparison
from recalld.domain.records import Record
from recalld.understanding.changes.coexistence import cannot_conflict
from recalld.understanding.changes.features import features_of
from recalld.understanding.changes.model import chance_of_change
from recalld.understanding.changes.pairs import ComparedMemory, Pair
from recalld.understanding.changes.repeats import as_repeat, is_another_happening
from recalld.understanding.changes.restraints import reason_to_keep

# The chances of a change from which a memory is replaced or disputed, without a rule's finding and with one.
_SURE, _LIKELY = 0.82, 0.3
_AGREES, _POSSIBLE = 0.55, 0.15
_RELATED = 0.25


def compare(old: Record, new: Record, cosine: float | None = None, *, near: bool = True) -> Comparison:
    """Return what the new memory means for the old.

    Unless they are `near`, among each other's closest memories, only a rule can find a conflict."""
    if old.namespace != new.namespace or (old.key and new.key and old.key != new.key):
        return Comparison.BOTH_HOLD
    pair = Pair.of(ComparedMemory(old), ComparedMemory(new), cosine)
    if new.key is not None and old.key == new.key:
        return Comparison.SAME if as_repeat(pair) is Comparison.SAME else Comparison.SAME_KEY
    if any(old.metadata[name] != new.metadata[name] for name in old.metadata.keys() & new.metadata.keys()):
        return Comparison.BOTH_HOLD
    if repeat := as_repeat(pair):
        return Comparison.BOTH_HOLD if is_another_happening(pair) else repeat
    if (near or pair.findings) and is_worth_asking(pair):
        return outcome_at(chance_of_change(features_of(pair)), pair)
    return Comparison.BOTH_HOLD


def is_worth_asking(pair: Pair) -> bool:
    """Whether the model has anything to decide."""
    if pair.findings:
        return bool(pair.conflicts)
    is_related = pair.cosine is None or pair.cosine >= _RELATED
    return is_related and bool(pair.olds and pair.news) and not cannot_conflict(pair)


def outcome_at(chance: float, pair: Pair) -> Comparison:
    """Alone the model must be sure. With a rule it need only agree, or for a single attribute not object."""
    ruled = next((each.outcome for each in pair.conflicts if each.outcome.relation == "replace"), None)
    if chance >= (_POSSIBLE if ruled is Comparison.NEW_VALUE else _AGREES if ruled else _SURE):
        return reason_to_keep(pair) or ruled or Comparison.CHANGED
    if pair.conflicts and not ruled:
        return pair.conflicts[0].outcome
    return Comparison.UNSURE if chance >= (_POSSIBLE if ruled else _LIKELY) else Comparison.BOTH_HOLD
