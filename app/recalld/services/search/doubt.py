"""Orders memories that compete to be the answer, and says when none of them clearly wins."""

from collections.abc import Sequence
from dataclasses import replace

from recalld import understanding
from recalld.domain.question import Question
from recalld.domain.records import Record
from recalld.domain.results import Results, SearchResult, best_first
from recalld.ranking.weights import log_odds, prior
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.searcher import Searcher
from recalld.text.terms import mentioned

_MOST_RIVALS = 10
_MOST_READ_CHARACTERS = 400
# The leads in log-odds, by relevance and by feedback, from which a memory has no rival.
# Set by hand.
_RELEVANCE_LEAD_THRESHOLD, _PRIOR_LEAD_THRESHOLD = 2.0, 0.25


def rule_out_others(_search: Searcher, question: Question, found: Results) -> Results:
    """Refute what is about another relative, person or numbered thing than the question names."""
    open_results = [each for each in found.values() if not each.taught]
    others = []
    if is_about_another := understanding.about_another(question):
        others += [each for each in open_results if is_about_another(each.record)]
    if question.intent.relatives:
        memories = (each for each in open_results if each.fits and each.record.kind == "memory")
        others += [each for each in memories if understanding.is_about_somebody_else(question.intent, each.record)]
    return {**found, **{each.key: each.refuted_to(each.score * RELEVANCE_FLOOR, "person") for each in others}}


def add_rivals(search: Searcher, _question: Question, found: Results) -> Results:
    """Add the latest of the memories that dispute a fitting result, and that the search did not find."""
    times = {
        (key[0], link.number): link.occurred_at for key, each in found.items() if each.fits for link in each.disputes
    }
    missing = sorted(times.keys() - found.keys(), key=lambda key: (times[key], key))[-_MOST_RIVALS:]
    return {**found, **search.admit(missing)} if missing else found


def put_later_first(_search: Searcher, question: Question, found: Results) -> Results:
    """Let two memories in dispute answer together, the later first. If the question names the earlier, it leads."""
    in_dispute = {key: each for key, each in found.items() if each.disputes and not (each.taught or each.folded)}
    fitting = (each for each in best_first(in_dispute.values()) if each.fits)
    pairs = [(one.key, other) for one in fitting for other in one.disputed if other in in_dispute]
    together = [(one, other) for one, other in pairs if not _is_singled_out(found[one], found[other], question.terms)]
    results, position = dict(found), {key: (each.record.occurred_at, key[1]) for key, each in in_dispute.items()}
    for one, other in together:
        results[other] = results[other].standing_in_for(results[one], "dispute")
    for earlier, later in sorted(set(pairs).difference(together)):
        if position[earlier] < position[later] and not results[later].fits:
            results[later] = (
                results[later].standing_in_for(results[earlier], "dispute").below(results[earlier], "dispute")
            )
    in_time = (sorted(pair, key=position.__getitem__) for pair in together)
    for earlier, later in sorted(in_time, key=lambda pair: position[pair[1]], reverse=True):
        results[earlier] = results[earlier].below(results[later], "dispute")
    return results


def rivals(results: Sequence[SearchResult], question: Question) -> list[SearchResult]:
    """Return the first result with the memories that it does not clearly beat, or nothing if there are none."""
    first = results[0]
    if first.record.kind != "memory" or first.taught or first.ended:
        return []
    disputed = first.disputed
    close = (each for each in results[1:_MOST_RIVALS] if _may_compete(each, first))
    found = [each for each in close if each.key in disputed or _gives_another_answer(each, first, question)]
    return [first, *found] if found else []


def _gives_another_answer(other: SearchResult, first: SearchResult, question: Question) -> bool:
    if not (question.intent.seeks_one and _is_about_as_likely(other, first)):
        return False
    return understanding.give_different_answers(question, _matched_part(first), _matched_part(other))


def _matched_part(result: SearchResult) -> Record:
    return replace(result.record, text=result.record.text[result.span[0] :][:_MOST_READ_CHARACTERS])


def _is_singled_out(one: SearchResult, other: SearchResult, asked: Sequence[str]) -> bool:
    """Whether the question names the value of one. "Do I use Vue?" does; "Where do I live?" only shares its verb."""
    own = mentioned(asked, one.record.text) - mentioned(asked, other.record.text)
    if not own or (other.fits and _is_about_as_likely(other, one)):
        return False
    claims = one.record.claims or ()
    values = [value.text for claim in claims for value in claim.values]
    return not values or any(mentioned(own, value) for value in values)


def _may_compete(result: SearchResult, first: SearchResult) -> bool:
    """Whether a result can be a rival of the first.

    Age orders rivals but does not decide between them. Feedback, confidence and a policy's authority can.
    """
    if result.record.kind != "memory" or result.ended or not result.fits:
        return False
    if result.key == (first.record.owner, first.record.superseded_by):
        return False
    if first.record.scope and not result.record.scope:
        return False
    if first.record.namespace == "policy" and result.record.namespace != "policy":
        return False
    return prior(first.record) - prior(result.record) < _PRIOR_LEAD_THRESHOLD


def _is_about_as_likely(result: SearchResult, first: SearchResult) -> bool:
    return log_odds(first.relevance) - log_odds(result.relevance) < _RELEVANCE_LEAD_THRESHOLD
