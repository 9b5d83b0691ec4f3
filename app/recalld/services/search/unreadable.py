"""A question in a language that the model does not know. It finds all such texts alike, so terms and dates decide."""

from collections.abc import Sequence

from recalld import understanding
from recalld.domain.question import Question
from recalld.domain.records import Record
from recalld.domain.results import Results, SearchResult
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.searcher import Searcher
from recalld.text.terms import normal_form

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
    """Return the first result with the later statements that fit too, if anything was stated after it.

    It may stand alone: a change need not share a word with the question. Only a search for its very words is exempt.
    """
    first, record = results[0], results[0].record
    is_judged = first.taught or first.ended or record.key or (search.runtime.llm and record.kind == "memory")
    if question.is_readable or question.past_periods or is_judged or record.kind == "passage":
        return []
    if understanding.can_read(record.text):
        return []
    later = [each for each in results[1:] if not each.ended and _is_later_statement(each.record, record)]
    if fitting := [each for each in later if each.fits]:
        return [first, *fitting]
    is_lookup = normal_form(question.text) in normal_form(record.text)
    return [first] if not is_lookup and (later or _has_later_candidate(search, question, record)) else []


def _is_later_statement(one: Record, other: Record) -> bool:
    is_later = (one.occurred_at, one.number) > (other.occurred_at, other.number)
    return is_later and one.owner == other.owner and (one.kind == "memory" or one.role == "user")


def _has_later_candidate(search: Searcher, question: Question, record: Record) -> bool:
    """The results are only the few best candidates, and a change in other words is seldom among them."""
    if not (scored := search.scored(question, search.request.method)):
        return False
    pool = scored.found
    is_statement = pool.flags["assistant"] + pool.flags["machine"] + pool.flags["passage"] == 0
    return bool(
        (is_statement & (pool.owners == record.owner) & (pool.headers["occurred_at"] > record.occurred_at)).any()
    )
