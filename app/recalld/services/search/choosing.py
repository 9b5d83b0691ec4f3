"""Chooses the records of a context, by their worth for the tokens that they cost."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from recalld.domain.claims import TOPICS
from recalld.domain.index import Floats
from recalld.domain.question import PURPOSES, Purpose, Question, Wanted
from recalld.domain.results import Key, SearchResult
from recalld.ranking import worth
from recalld.ranking.candidates import highest
from recalld.schemas.context import ContextRequest
from recalld.services.search import recall, steps
from recalld.services.search.recall import Hit
from recalld.services.search.searcher import Searcher
from recalld.services.search.second_hop import ANSWERED_THRESHOLD

USUAL_BUDGET, USUAL_LINE = 500, 25
# The worth from which a usual line goes into a usual budget. The likelier purposes decide. Set on the development
# lives. It is lowest for a task, where a missed fact spoils the reply and the right one is hardest to tell.
THRESHOLDS_BY_PURPOSE: dict[Purpose, float] = {"fact": 0.12, "task": 0.04, "general": 0.5}
BROAD_THRESHOLD, UNAIDED_THRESHOLD = 0.08, 0.15
_THRESHOLDS = np.array([THRESHOLDS_BY_PURPOSE.get(each, BROAD_THRESHOLD) for each in PURPOSES])
# A question to a knowledge base reads like one on general knowledge.
_MOST_FOR_A_PASSAGE = 0.2
# Set on BEAM's fit half: how fast that threshold falls with the budget, and rises with a line's length.
BUDGET_EXPONENT, LENGTH_EXPONENT = 0.7, 0.35
_LEAST_DEPTH, _MOST_DEPTH = 10, 400
_MEMORIES_BY_DIRECTION, _TURNS_BY_DIRECTION, _BY_TOPIC, _MOST_TOPICS = 12, 5, 6, 3
_MOST_LEADS = 4
_TOPIC_THRESHOLD = 0.04
_LEAST_OF_SCORE = 0.35
_SAME_DAY_DISCOUNT, _SAME_TURN_DISCOUNT = 0.7, 0.3


class Rated(NamedTuple):
    """A result with its worth from 0 to 1."""

    result: SearchResult
    worth: float


def wants_history(question: Question) -> bool:
    """Whether what was replaced answers a message too. One that names a period wants only what held then."""
    return question.purpose == "timeline" or (question.intent.looks_back and not question.periods)


def candidates(search: Searcher, question: Question, request: ContextRequest) -> list[SearchResult]:
    """Rank as deep as the budget could hold, and add the records that may answer in other words.

    A memory comes beside the turn that states it, since either may make the better line.
    """
    depth = min(max(request.max_tokens // USUAL_LINE, _LEAST_DEPTH), _MOST_DEPTH)
    also = _wanted_records(search, question, question.wanted) if question.wanted else ()
    ranked = steps.ranked(search, question, depth, also, with_folded=True)
    results = {each.key: each for each in ranked if not each.folded or each.record.kind == "memory"}
    turns = [
        each for each in sorted(ranked, key=lambda each: -each.relevance)[:_MOST_LEADS] if each.stated or each.stale
    ]
    current = search.current(key for each in turns for key in each.keys_of(link.number for link in each.stale))
    leads: dict[Key, float] = {}
    for turn in reversed(turns):
        stale = (current.get(key) for key in turn.keys_of(link.number for link in turn.stale))
        leads |= dict.fromkeys(
            [*turn.keys_of(link.number for link in turn.stated), *filter(None, stale)], turn.relevance
        )
    if not request.min_relevance:
        results |= search.admit(leads.keys() - results.keys())
    return [each._replace(lead=leads[key]) if key in leads else each for key, each in results.items()]


def described(
    search: Searcher, question: Question, results: Sequence[SearchResult]
) -> tuple[list[SearchResult], Floats]:
    """Return the results that the model can rate, and their features."""
    scored = search.scored(question, search.request.method)
    if not (scored and scored.features):
        return [], np.zeros(0, np.float32)
    known = list(compress(results, scored.found.holds([each.key for each in results])))
    return known, worth.features(scored, known) if known else np.zeros(0, np.float32)


def rated(search: Searcher, question: Question, results: Sequence[SearchResult]) -> list[Rated]:
    """Return the results that may have a line, each with its worth."""
    known, features = described(search, question, results)
    chances = search.runtime.tuning.worth.worth(features).tolist() if known else []
    by_key = dict(zip((each.key for each in known), chances, strict=True))
    return [
        Rated(each, _worth(each, by_key.get(each.key), question))
        for each in results
        if not (each.refuted or each.ended) and (question.is_readable or each.fits)
    ]


def worth_a_line(results: Sequence[Rated], budget: int, wanted: Wanted | None) -> list[Rated]:
    """Return the results that are worth their tokens, best value first."""
    purpose, threshold = None, UNAIDED_THRESHOLD
    if wanted:
        purpose, threshold = wanted.purpose, float(np.average(_THRESHOLDS, weights=np.square(wanted.purposes)))
    roominess = (max(budget, USUAL_BUDGET) / USUAL_BUDGET) ** BUDGET_EXPONENT
    values = []
    for each in results:
        value = each.worth / (_likely_tokens(each) / USUAL_LINE) ** LENGTH_EXPONENT
        least = min(threshold, _MOST_FOR_A_PASSAGE) if each.result.record.kind == "passage" else threshold
        # Small talk has few words, and is like many turns. There the ranker must agree.
        if value * roominess >= least and (each.result.fits or purpose != "general"):
            values.append((value, each))
    values.sort(key=lambda each: -each[0])
    # A second line from one turn, or for a timeline from one day, tells less than the first.
    group, discount = (_day_of, _SAME_DAY_DISCOUNT) if purpose == "timeline" else (_turn_of, _SAME_TURN_DISCOUNT)
    seen: Counter[Hashable] = Counter()
    for at, (value, each) in enumerate(values):
        values[at] = value * discount ** seen[key := group(each.result)], each
        seen[key] += 1
    return [each for _, each in sorted(values, key=lambda each: -each[0])]


def _day_of(result: SearchResult) -> Hashable:
    return result.record.local_time.date()


def _turn_of(result: SearchResult) -> Hashable:
    return (result.key[0], result.sources[0].number) if result.sources else result.key


def _worth(result: SearchResult, chance: float | None, question: Question) -> float:
    """What a person taught, or an operator laid down, stands above the model. A plain search has only its score."""
    record = result.record
    if result.fits and (result.taught or (record.namespace == "policy" and result.score >= ANSWERED_THRESHOLD)):
        return 1
    if chance is None:
        return result.score
    # The model has mostly seen what users say in chat, and knows nothing of the step that raises a row of a table.
    is_asked_for = record.role == "assistant" and "assistant" in question.intent.cues
    is_from_chat = record.kind == "event" or record.captured
    return max(chance, result.score * (_LEAST_OF_SCORE if is_from_chat and not is_asked_for else 1))


def _likely_tokens(rated: Rated) -> float:
    """A long record is cut, and a line's labels cost about half of a usual line."""
    return USUAL_LINE / 2 + min(len(rated.result.record.text) / 4, 2 * USUAL_LINE)


def _wanted_records(search: Searcher, question: Question, wanted: Wanted) -> list[Hit]:
    """Return the memories that the heads point to, and a few turns, since capture misses some facts."""
    request = search.request
    if not ((scored := search.scored(question, request.method)) and scored.features):
        return []
    found = scored.found
    flags, closeness = found.flags, found.cosines + found.wanted
    is_said = flags["memory"] + flags["passage"] + flags["assistant"] + flags["machine"] == 0
    topics = [TOPICS[at] for at in np.argsort(-wanted.topics)[:_MOST_TOPICS] if wanted.topics[at] >= _TOPIC_THRESHOLD]
    keys = search.on_topics(topics, _BY_TOPIC) if flags["memory"].any() else []
    rows = found.rows_of(list(compress(keys, found.holds(keys))))
    for among, count in (
        (flags["memory"].nonzero()[0], _MEMORIES_BY_DIRECTION),
        (is_said.nonzero()[0], _TURNS_BY_DIRECTION),
    ):
        rows = np.union1d(rows, among[highest(closeness[among], count)[:count]]) if len(among) else rows
    return recall.as_hits(scored, rows, request.method, search.runtime.tuning.ranker, request.explain)
