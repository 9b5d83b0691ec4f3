"""Keeps the words of a forgotten fact out of a query's results. A context shows no outdated words at all."""

from collections.abc import Collection
from dataclasses import replace

from recalld.domain.question import Question
from recalld.domain.records import blanked
from recalld.domain.results import Key, Link, Results, SearchResult, without_spans
from recalld.services.search.folding import is_slight
from recalld.services.search.searcher import Searcher


def withhold(search: Searcher, _question: Question, found: Results) -> Results:
    """Blank the forgotten words of each turn. Leave it out if they are what matched, or if it is the request."""
    if search.request.include_ended:
        return found
    forgotten = search.forgotten(key for each in found.values() for key in each.keys_of(s.number for s in each.stale))
    shown = (_as_shown(each, forgotten) for each in found.values() if not each.asks_to_forget)
    return {each.key: each for each in shown if each}


def _as_shown(result: SearchResult, forgotten: Collection[Key]) -> SearchResult | None:
    hidden = [link for link in result.stale if (result.key[0], link.number) in forgotten and not _retold(result, link)]
    if not hidden:
        return result
    record = result.record
    if result.refuted or is_slight(without_spans(record.text, hidden)):
        return None
    return result._replace(record=replace(record, text=blanked(record.text, ((s.start, s.end) for s in hidden))))


def _retold(result: SearchResult, stale: Link) -> bool:
    """Whether the same words state a memory that holds, as when a forgotten fact is told again."""
    return any(link.start <= stale.start and stale.end <= link.end for link in result.stated)
