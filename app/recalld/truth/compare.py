"""Decides what a later memory means for an earlier one."""

import re

from recalld.truth.features import features_of
from recalld.truth.model import chance_of_change
from recalld.truth.outcomes import Outcome
from recalld.truth.pairs import Claim, Pair
from recalld.truth.restraints import cannot_conflict, reason_to_keep

# The chances of a change from which a memory is replaced or disputed, without a rule's finding and with one.
_SURE, _LIKELY = 0.82, 0.3
_AGREES, _POSSIBLE = 0.55, 0.15
_RELATED = 0.25
_SYMBOLS = re.compile("[\u2100-\u2bff\U0001f000-\U0001faff]")
_CODES = re.compile(r"\b(?=\w{0,64}[a-z])(?=\w{1,64}[A-Z])\w+")


def compare(earlier: Claim, later: Claim, cosine: float | None = None, *, near: bool = True) -> Outcome:
    """Unless they are `near`, among each other's closest memories, only a rule can find a conflict."""
    old, new = earlier.record, later.record
    if old.namespace != new.namespace or (old.key and new.key and old.key != new.key):
        return Outcome.BOTH_HOLD
    if new.key is not None and old.key == new.key:
        return Outcome.SAME if _by_text(Pair.of(earlier, later), near=False) is Outcome.SAME else Outcome.SAME_KEY
    if any(old.metadata[name] != new.metadata[name] for name in old.metadata.keys() & new.metadata.keys()):
        return Outcome.BOTH_HOLD
    outcome = _by_text(Pair.of(earlier, later, cosine), near)
    return Outcome.BOTH_HOLD if outcome is Outcome.SAME and _on_other_days(earlier, later) else outcome


def is_worth_asking(pair: Pair) -> bool:
    """Whether the model has anything to decide."""
    if pair.findings:
        return bool(pair.conflicts)
    is_related = pair.cosine is None or pair.cosine >= _RELATED
    return is_related and bool(pair.olds and pair.news) and not cannot_conflict(pair)


def outcome_at(chance: float, pair: Pair) -> Outcome:
    """The model alone must be sure. It need only agree with a rule, and can but veto that of a single value."""
    ruled = next((each.outcome for each in pair.conflicts if each.outcome.relation == "replace"), None)
    if chance >= (_POSSIBLE if ruled is Outcome.NEW_VALUE else _AGREES if ruled else _SURE):
        return reason_to_keep(pair) or ruled or Outcome.CHANGED
    if pair.conflicts and not ruled:
        return pair.conflicts[0].outcome
    return Outcome.UNSURE if chance >= (_POSSIBLE if ruled else _LIKELY) else Outcome.BOTH_HOLD


def _by_text(pair: Pair, near: bool) -> Outcome:
    earlier, later = pair.earlier, pair.later
    if _plain(earlier.record.text) == _plain(later.record.text):
        return _repeat(earlier, later) if _has_same_subjects(pair) else Outcome.BOTH_HOLD
    if pair.findings and _says_the_same(pair):
        return _repeat(earlier, later)
    if (near or pair.findings) and is_worth_asking(pair):
        return outcome_at(chance_of_change(features_of(pair)), pair)
    return Outcome.BOTH_HOLD


def _says_the_same(pair: Pair) -> bool:
    same = [each for each in pair.findings if each.outcome is Outcome.SAME]
    olds, news = {id(each.old) for each in same}, {id(each.new) for each in same}
    return len(olds) == len(pair.olds) and len(news) == len(pair.news)


def _has_same_subjects(pair: Pair) -> bool:
    """The same words are another fact when another speaker says them with "I"."""
    return all(old.subject == new.subject for old, new in zip(pair.olds, pair.news, strict=False))


def _repeat(earlier: Claim, later: Claim) -> Outcome:
    """A repeat is not stored, so what the reader passes over must agree too: symbols, and the case of codes."""
    marks = [(_SYMBOLS.findall(each.record.text), _CODES.findall(each.record.text)) for each in (earlier, later)]
    differ = any(ours and theirs and sorted(ours) != sorted(theirs) for ours, theirs in zip(*marks, strict=True))
    return Outcome.UNSURE if differ else Outcome.SAME


def _on_other_days(earlier: Claim, later: Claim) -> bool:
    """The same words tell of another happening when said on another day, unless they give its date."""
    if earlier.record.local_time.date() == later.record.local_time.date():
        return False
    return any(
        "moment" in each.measures or ("happening" in each.cues and not each.measures.keys() & {"date", "year"})
        for each in later.read()
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split()).rstrip(".!。")
