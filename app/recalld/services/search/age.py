"""Lets a fresh memory pass a faded one. An old event or passage is as good evidence as a new one."""

from collections.abc import Iterator, Mapping, Sequence

from recalld import understanding
from recalld.domain.question import Question
from recalld.domain.results import Key, Results, SearchResult
from recalld.domain.strength import idle_half_lives
from recalld.ranking.weights import age_penalty, log_odds
from recalld.services.search.searcher import Searcher
from recalld.text.terms import mentioned

_MOST_CONTENDERS = 8
# A fresh taste needs all of a faded one's cosine at first, and this share of it after so many half-lives. Set by hand.
_TASTE_COSINE_THRESHOLD, _HALF_LIVES_TO_FADE = 0.6, 4


def prefer_fresh(search: Searcher, question: Question, found: Results) -> Results:
    """Put a faded memory just below a fresher one that is about as relevant."""
    memories = [
        each
        for each in found.values()
        if each.record.kind == "memory" and not (each.taught or each.ended or each.folded)
    ]
    ages = {
        each.key: idle_half_lives(each.record, each.owner, search.today, search.runtime.settings.half_life_days)
        for each in sorted(memories, key=lambda each: -each.score)[:_MOST_CONTENDERS]
    }
    if len(ages) < 2:
        return found
    return _fresh_above_faded(_with_drifted_tastes(search, question, found, ages), ages, question.terms)


def _with_drifted_tastes(search: Searcher, question: Question, found: Results, ages: Mapping[Key, float]) -> Results:
    """Let a fresh taste take the score of a faded rival.

    Tastes drift without anyone saying so: "loves blue" last year, "buys black" now. The ranker prefers whichever is
    worded like the question, so two such memories are compared by their meaning alone.
    """
    results, pairs = dict(found), list(_taste_pairs(found, ages, question.terms))
    cosines = search.cosines(question, {key for pair in pairs for key in pair})
    for faded, fresh in pairs:
        slack = (1 - _TASTE_COSINE_THRESHOLD) * min((ages[faded] - ages[fresh]) / _HALF_LIVES_TO_FADE, 1)
        if cosines[fresh] >= (1 - slack) * cosines[faded]:
            results[fresh] = results[fresh].standing_in_for(results[faded], "strength")
    return results


def _taste_pairs(results: Results, ages: Mapping[Key, float], asked: Sequence[str]) -> Iterator[tuple[Key, Key]]:
    for faded in (results[key] for key in ages if results[key].fits):
        for fresh in (results[key] for key in ages if ages[faded.key] - ages[key] > 1):
            if fresh.score < faded.score and understanding.are_rival_tastes(faded.record, fresh.record, asked):
                yield faded.key, fresh.key


def _fresh_above_faded(found: Results, ages: Mapping[Key, float], terms: Sequence[str]) -> Results:
    results, by_age = dict(found), sorted(ages, key=ages.__getitem__)
    odds = {key: log_odds(found[key].score) for key in ages}
    words = {key: mentioned(terms, found[key].record.text) for key in ages}
    for position, faded in enumerate(by_age):
        for fresh in by_age[:position]:
            # Age counts for less against a memory that has words of the question which the other lacks.
            reach = age_penalty(ages[faded] - ages[fresh]) * (1 if words[faded] <= words[fresh] else 0.5)
            if 0 <= odds[faded] - odds[fresh] < reach and _may_pass(results[fresh], results[faded]):
                results[faded] = results[faded].below(results[fresh], "strength")
    return results


def _may_pass(fresh: SearchResult, faded: SearchResult) -> bool:
    """Whether the fresh memory may outrank the faded one.

    What a user said of themselves does not give way to what they said of a sister or a neighbour.
    """
    return not faded.fits or (fresh.fits and not understanding.is_own_against_anothers(faded.record, fresh.record))
