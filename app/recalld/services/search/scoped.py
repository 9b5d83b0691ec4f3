"""Puts a scoped memory before one without a scope that it disagrees with."""

from collections.abc import Sequence

from recalld.domain.question import Question
from recalld.domain.records import Record
from recalld.domain.results import Key, Results, SearchResult, best_first
from recalld.inference.embedding import BUILT_IN_MODELS
from recalld.services.memories.across_scopes import SAME_MATTER_THRESHOLD, may_stand_before
from recalld.services.search.searcher import Searcher
from recalld.text.terms import mentioned
from recalld.understanding import give_different_answers

_MOST_COMPARED = 10
_LONGEST_COMPARED = 400


def put_scoped_first(search: Searcher, question: Question, found: Results) -> Results:
    """Let a scoped memory answer wherever a general one that it disagrees with would have, and above it."""
    if not search.request.scopes:
        return found
    fitting = best_first(each for each in found.values() if each.fits and not (each.folded or each.ended))
    leaders = {
        each.key: each.keys_of(link.number for link in each.followers if link.scope)
        for each in fitting
        if not each.record.scope
    }
    memories = [each for each in fitting if each.record.kind == "memory"][:_MOST_COMPARED]
    for general, scoped in _answering_differently(search, question, memories):
        leaders[general].append(scoped)
    results = {**search.admit(set().union(*leaders.values()) - found.keys()), **found}
    for general, keys in leaders.items():
        for key in (key for key in keys if key in results and not results[key].refuted):
            results[key] = results[key].standing_in_for(found[general], "scope")._replace(folded=False)
            results[general] = results[general].below(results[key], "scope")
    return results


def _answering_differently(
    search: Searcher, question: Question, memories: Sequence[SearchResult]
) -> list[tuple[Key, Key]]:
    """Return the pairs of a general and a scoped memory that compete for this question, beyond those ruled on."""
    pairs = [(one, other) for one in memories for other in memories if other.record.scope and not one.record.scope]
    vectors = search.vectors(each.key for each in memories) if pairs else {}
    is_calibrated = search.runtime.embedder.name in BUILT_IN_MODELS
    return [
        (one.key, other.key)
        for one, other in pairs
        if _compete(question, one.record, other.record, is_calibrated * float(vectors[one.key] @ vectors[other.key]))
    ]


def _compete(question: Question, general: Record, scoped: Record, cosine: float) -> bool:
    if not may_stand_before(scoped, general):
        return False
    if general.key and scoped.key:
        return general.key == scoped.key
    if max(len(general.text), len(scoped.text)) > _LONGEST_COMPARED:
        return False
    singles_out_general = mentioned(question.terms, general.text) - mentioned(question.terms, scoped.text)
    is_same_matter = cosine >= SAME_MATTER_THRESHOLD and not singles_out_general
    return is_same_matter or give_different_answers(question, general, scoped)
