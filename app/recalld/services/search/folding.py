"""Gives a memory and the event that states it one result."""

from collections.abc import Sequence

from recalld.domain.question import Question
from recalld.domain.results import Results, SearchResult, without_spans
from recalld.ranking.weights import log_odds
from recalld.services.search.searcher import Searcher
from recalld.text.terms import mentioned

# In characters. Set by hand: about a greeting.
_SLIGHT_LENGTH_THRESHOLD = 24
# The lead in log-odds by which an event beats its own memory. Set by hand.
_EVENT_LEAD_THRESHOLD = 1.5


def fold(_search: Searcher, question: Question, found: Results) -> Results:
    """Let a memory stand for an event that states it, unless it is the rest of the event that matched."""
    results = dict(found)
    for event in [each for each in found.values() if each.stated]:
        keys = set(event.keys_of(link.number for link in event.stated))
        if not (memories := [results[key] for key in keys if key in results and not results[key].ended]):
            continue
        best = max(memories, key=lambda memory: memory.score)
        if _event_stays(event, best, memories, question.terms):
            results[event.key] = event.standing_in_for(best, "folded")
            results |= {memory.key: memory._replace(folded=True) for memory in memories}
        else:
            results[best.key] = best if event.refuted else best.standing_in_for(event, "folded")
            results[event.key] = event._replace(folded=True)
    return results


def most_folded(results: Results) -> int:
    """Return how many results folding can take out at most."""
    return sum((each.record.owner, link.number) in results for each in results.values() for link in each.stated)


def is_slight(rest: str) -> bool:
    """Whether next to nothing is left of an event whose facts have been taken out."""
    return len(rest) - rest.count("\n") < _SLIGHT_LENGTH_THRESHOLD


def _event_stays(
    event: SearchResult, best: SearchResult, memories: Sequence[SearchResult], terms: Sequence[str]
) -> bool:
    if event.refuted or any(memory.taught for memory in memories):
        return False
    if event.taught:
        return True
    numbers = {memory.record.number for memory in memories}
    rest = without_spans(event.record.text, (link for link in event.stated if link.number in numbers))
    if mentioned(terms, rest) - mentioned(terms, " ".join(memory.record.text for memory in memories)):
        return event.score > best.score
    return not is_slight(rest) and log_odds(event.relevance) - log_odds(best.relevance) > _EVENT_LEAD_THRESHOLD
