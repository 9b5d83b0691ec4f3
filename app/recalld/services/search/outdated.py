"""Keeps what held at the time asked about above what did not."""

from collections.abc import Mapping, Sequence

from recalld.domain.question import Question
from recalld.domain.records import has_ended
from recalld.domain.results import Key, Link, Results, SearchResult, without_spans
from recalld.services.search.folding import is_slight
from recalld.services.search.recall import RELEVANCE_FLOOR
from recalld.services.search.searcher import Searcher
from recalld.text.terms import mentioned

# How far in cosine a stale fact may be behind an event's closest one, without and with words of the question.
# Set by hand, wider where shared words already point to the fact.
_GAP_THRESHOLD, _GAP_WITH_WORDS_THRESHOLD = 0.04, 0.15
# The share of a stale fact's cosine that its successor needs to take its score.
# "I live in Leeds with Tom" says who Tom is, and "We moved to Bristol", which replaced it, does not. Set by hand.
_SUCCESSOR_COSINE_THRESHOLD = 0.5


def keep_history(search: Searcher, _question: Question, found: Results) -> Results:
    """Where the past is asked about, let a turn keep its replaced facts. What holds instead then follows it.

    What was corrected, forgotten or has expired stays out, even if it had been replaced before.
    """
    if not search.history:
        return found
    stale = {key: each for key, each in found.items() if each.stale and not each.ended}
    current = search.current(key for each in stale.values() for key in each.keys_of(link.number for link in each.stale))
    history = current.keys() - search.taken_back(current)
    results = dict(found)
    for key, each in stale.items():
        replaced = [
            link
            for link in each.stale
            if link.superseded_at and (key[0], link.number) in history and not has_ended(link.expires_at, search.now)
        ]
        rest = [link for link in each.stale if link not in replaced]
        results[key] = each._replace(stale=rest, followers=[*each.followers, *replaced])
    return results


def add_current_facts(search: Searcher, question: Question, found: Results) -> Results:
    """Add the current fact for each outdated result. It takes the score if the stale words are what matched."""
    retired = {
        key: each.keys_of([*each.replaced_by, *(link.number for link in each.stale)])
        for key, each in found.items()
        if each.outdated
    }
    if not retired:
        return found
    current = search.current({key for keys in retired.values() for key in keys})
    results = {**found, **{key: _without_renewed(found[key], current) for key in retired}}
    outdated = [results[key] for key in retired if results[key].outdated]
    matched = _what_matched(search, question, outdated, current)
    successors = {key: {current[each] for each in starts if each in current} for key, starts in matched.items()}
    results |= search.admit(set().union(*successors.values()) - results.keys())
    for key, keys in successors.items():
        results |= _handed_over(results[key], [results[each] for each in keys if each in results])
    for key in (each.key for each in outdated):
        facts = [current[each] for each in retired[key] if current.get(each) in results]
        above = [fact for fact in facts if (fact in successors[key] if key in successors else results[fact].fits)]
        results[key] = results[key]._replace(stays_below=above)
    return results


def keep_successors_waiting(_search: Searcher, _question: Question, found: Results) -> Results:
    """Put a memory that is dated ahead below the one that it will replace."""
    results = dict(found)
    for key, each in found.items():
        successor = key[0], each.record.superseded_by or 0
        if successor in results and not (each.ended or each.held_then):
            results[key] = results[key].standing_in_for(results[successor], "current")
            results[successor] = results[successor].below(results[key], "current")
    return results


def put_what_held_first(search: Searcher, _question: Question, found: Results) -> Results:
    """Put a fact that began after the time asked about below the one that held then."""
    if not search.then:
        return found
    results = dict(found)
    for earlier, later in search.current(key for key, each in found.items() if each.held_then).items():
        if later in results and results[later].record.occurred_at > max(search.then):
            results[earlier] = results[earlier].standing_in_for(results[later], "current")
            score = min(results[later].score, results[earlier].score * RELEVANCE_FLOOR)
            results[later] = results[later].refuted_to(score, "current")
    return results


def keep_below_current_facts(_search: Searcher, _question: Question, found: Results) -> Results:
    """Put each outdated result below the facts that hold instead."""
    results = dict(found)
    for key, each in found.items():
        for fact in each.stays_below:
            results[key] = results[key].below(results[fact], "outdated")
    return results


def _without_renewed(result: SearchResult, current: Mapping[Key, Key]) -> SearchResult:
    """Unmark the stale spans whose current fact the same event states.

    Words are not stale in an event that also states what holds instead, as when someone moves back.
    """
    stated = result.keys_of(link.number for link in result.stated)
    return result._replace(
        stale=[link for link in result.stale if current.get((result.key[0], link.number)) not in stated]
    )


def _what_matched(
    search: Searcher, question: Question, outdated: Sequence[SearchResult], current: Mapping[Key, Key]
) -> dict[Key, list[Key]]:
    """Map each result that matched by its stale words to the records that lead to the current fact."""
    partly = [each for each in outdated if not each.ended]
    facts = (key for each in partly for key in each.keys_of(link.number for link in (*each.stale, *each.stated)))
    cosines = search.cosines(question, {*facts, *(each.key for each in partly), *(current.values() if partly else ())})
    matched = {}
    for event in partly:
        stale = event.keys_of(link.number for link in _stale_that_matched(event, question.terms, cosines))
        if answered := [
            key for key in stale if cosines[current.get(key, key)] >= _SUCCESSOR_COSINE_THRESHOLD * cosines[key]
        ]:
            matched[event.key] = answered
    return matched | {each.key: each.keys_of(each.replaced_by) for each in outdated if each.ended}


def _stale_that_matched(event: SearchResult, terms: Sequence[str], cosines: Mapping[Key, float]) -> list[Link]:
    text, facts = event.record.text, [*event.stale, *event.stated]
    rest = without_spans(text, facts)
    shared = [len(mentioned(terms, text[link.start : link.end])) for link in facts]
    most = max(shared)
    if len(mentioned(terms, rest)) > most:
        return []
    close = {
        link.number: cosines[event.key[0], link.number]
        for link, count in zip(facts, shared, strict=True)
        if count == most
    }
    least = max(close.values()) - (_GAP_WITH_WORDS_THRESHOLD if most else _GAP_THRESHOLD)
    if not most and not is_slight(rest):
        least = max(least, cosines[event.key])
    return [link for link in event.stale if close.get(link.number, -2) >= least]


def _handed_over(outdated: SearchResult, current: Sequence[SearchResult]) -> dict[Key, SearchResult]:
    """Give an outdated result's score to its current facts.

    The stale words are what matched, so the current fact is the answer, whatever its own words are.
    """
    changed = {fact.key: fact.standing_in_for(outdated, "current") for fact in current}
    # An ended memory is here only because the caller asked for such.
    if outdated.record.kind != "memory":
        changed[outdated.key] = outdated.refuted_to(outdated.score * (1 if current else RELEVANCE_FLOOR), "outdated")
    return changed
