"""A question in a language that the model does not know. It finds all such texts alike, so terms and dates decide."""

from collections.abc import Sequence

from recalld import understanding
from recalld.domain.question import Question
from recalld.domain.results import Results, SearchResult
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.searcher import Searcher
from recalld.text.terms import terms

# The share of a question's terms, weighed by their rarity, that a record must hold. Set on the development lives.
SHARED_TERMS_THRESHOLD = 0.25


def demote_guesses(search: Searcher, question: Question, found: Results) -> Results:
    """Take under the floor what has too few of the question's terms, unless it is of the period that it names."""
    scored = None if question.is_readable else search.scored(question, search.request.method)
    if not (scored and scored.features):
        return found
    pool, results = scored.found, dict(found)
    is_backed = pool.term_weights @ pool.present >= SHARED_TERMS_THRESHOLD
    for in_period in ("time.within_days", "time.mentioned"):
        is_backed |= scored.features.get(in_period, 0) >= 1
    for result, row in zip(found.values(), pool.rows_of(list(found)), strict=True):
        if not is_backed[row]:
            doubted = result._replace(relevance=result.relevance * RELEVANCE_FLOOR, fits=False)
            results[result.key] = doubted.rescored(result.score * RELEVANCE_FLOOR, "language")
    return results


def rivals(search: Searcher, question: Question, results: Sequence[SearchResult]) -> list[SearchResult]:
    """Return the first result with the later ones that fit too, if anything unread was said after it.

    It may stand alone: a change need not share a word with the question. Only a search for its very words is exempt.
    """
    first = results[0]
    is_judged = (
        first.taught or first.ended or first.record.key or (search.runtime.llm and first.record.kind == "memory")
    )
    if question.is_readable or question.past_periods or is_judged or not _is_statement(first):
        return []
    later = [each for each in results[1:] if _is_statement(each) and _comes_after(each, first)]
    fitting = [each for each in later if each.fits]
    may_have_changed = later and not set(question.terms) <= set(terms(first.record.text))
    return [first, *fitting] if fitting or may_have_changed else []


def _is_statement(result: SearchResult) -> bool:
    record = result.record
    return (record.kind == "memory" or record.role == "user") and not understanding.can_read(record.text)


def _comes_after(later: SearchResult, earlier: SearchResult) -> bool:
    one, other = later.record, earlier.record
    is_later = (one.occurred_at, one.number) > (other.occurred_at, other.number)
    return is_later and one.owner == other.owner and not later.ended
