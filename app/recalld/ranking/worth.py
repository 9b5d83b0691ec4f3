"""What a line is worth in a context: a small network over the ranker's view of a result, and what the result is."""

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np

from recalld.domain.claims import LASTING_TOPICS, TOPICS, topics_of
from recalld.domain.index import Floats, Indices
from recalld.domain.question import PURPOSES, Wanted
from recalld.domain.records import DAY
from recalld.domain.results import SearchResult
from recalld.ranking.candidates import Candidates
from recalld.ranking.ranker import Scored
from recalld.ranking.weights import log_odds
from recalld.text.terms import mentioned

_CUES = ("personal", "assistant", "past", "when")
_TYPES = ("instruction", "safety", "preference", "relationship", "plan", "happening")
_OF_RANKER = (
    *("terms.bm25", "terms.identifier", "terms.all_and_rare", "terms.only_assistant", "terms.unreadable"),
    *("words.related", "neighbours.words", "neighbours.terms_before", "session.terms", "record.long"),
    *("speaker.named_first", "time.mentioned", "time.within_days"),
)
_OF_RESULT = (
    *(
        "relevance",
        "score",
        "lead",
        "folded",
        "rank",
        "memory",
        "passage",
        "assistant",
        "captured",
        "stale",
        "stated",
        "followed",
    ),
    *("replaced", "age", "changes", "conditional", "past", "subject", "subject asked for", "named", "lasting", *_TYPES),
)
_OF_POOL = ("behind", "terms held", "asks", "first person", "among people", "chat's best")
_OF_QUESTION = ("best", "all", "records", "terms", "seeks one", "dated", *_CUES)
AIDED = (
    *("aided", "cosine", "cosine behind", "best cosine", "beside the cosine", "like an earlier", "like a later"),
    *("direction", "direction behind", "topics", "wanted", "best wanted", "shares a topic", *PURPOSES),
)
"""These are zero where no heads have read the question."""
FEATURES = (*_OF_RANKER, *_OF_RESULT, *_OF_POOL, *_OF_QUESTION, *AIDED)
_COLUMN = {topic: at for at, topic in enumerate(TOPICS)}


class WorthModel(NamedTuple):
    """One hidden layer. The last row of each array holds its biases."""

    hidden: Floats
    output: Floats

    def worth(self, features: Floats) -> Floats:
        """Return, from 0 to 1, how much a reply would miss each result."""
        odds = np.maximum(features @ self.hidden[:-1] + self.hidden[-1], 0) @ self.output[:-1] + self.output[-1]
        chances: Floats = (1 + np.tanh(odds / 2)) / 2
        return chances


def features(scored: Scored, results: Sequence[SearchResult]) -> Floats:
    """Return a row of `FEATURES` for each result."""
    found, question = scored.found, scored.found.question
    rows = found.rows_of([each.key for each in results])
    latest = float(found.headers["occurred_at"].max())
    own = np.array([_of_result(each, rank, latest, question.terms) for rank, each in enumerate(results)], np.float32)
    scores = np.array([each.score for each in results], np.float32)
    columns: dict[str, Floats | float] = {
        name: scored.features[name][rows] for name in _OF_RANKER if name in scored.features
    }
    columns |= zip(_OF_RESULT, own.T, strict=True)
    columns |= _of_pool(scored, rows) | _of_question(found, scores)
    if question.wanted:
        columns |= _aided(found, rows, question.wanted, results, scores)
    table = np.zeros((len(FEATURES), len(results)), np.float32)
    for row, name in zip(table, FEATURES, strict=True):
        row[:] = columns.get(name, 0)
    return table.T


def _of_result(result: SearchResult, rank: int, latest: float, asked: Sequence[str]) -> tuple[float, ...]:
    record, claims = result.record, result.record.claims or ()
    subjects = " ".join(claim.subject.text for claim in claims if claim.subject)
    return (
        *(max(log_odds(each), -12) for each in (result.relevance, result.score, result.lead)),
        result.folded,
        log1p(rank),
        record.kind == "memory",
        record.kind == "passage",
        record.role not in (None, "user"),
        record.captured and record.kind == "memory",
        *map(bool, (result.stale, result.stated, result.followers)),
        result.held_then,
        log1p(min(max(latest - record.occurred_at, 0) / DAY, 400) / 30),
        max((claim.changes for claim in claims), default=0),
        any(claim.is_conditional for claim in claims),
        any(claim.is_past for claim in claims),
        bool(subjects),
        bool(subjects and mentioned(asked, subjects)),
        any(claim.names for claim in claims),
        not LASTING_TOPICS.isdisjoint(topics_of(claims)),
        *(bool(claims) and claims[0].type == each for each in _TYPES),
    )


def _of_pool(scored: Scored, rows: Indices) -> dict[str, Floats | float]:
    found, behind = scored.found, np.maximum(scored.scores - scored.scores.max(), -12)
    values = (
        behind[rows],
        found.term_weights @ found.present[:, rows],
        found.flags["question"][rows],
        np.minimum(found.flags["first_person"][rows], 1),
        found.among_people[rows].astype(np.float32),
        found.threads.sessions.best(behind)[rows],
    )
    return dict(zip(_OF_POOL, values, strict=True))


def _of_question(found: Candidates, scores: Floats) -> dict[str, Floats | float]:
    question, intent = found.question, found.question.intent
    values = (
        max(log_odds(float(scores.max())), -12),
        log(float(scores[:10].sum()) + 1e-3),
        min(log(found.statistics.records), 8),
        log1p(min(len(question.terms), 20)),
        intent.seeks_one,
        bool(question.periods),
        *(cue in intent.cues for cue in _CUES),
    )
    return dict(zip(_OF_QUESTION, values, strict=True))


def _aided(
    found: Candidates, rows: Indices, wanted: Wanted, results: Sequence[SearchResult], scores: Floats
) -> dict[str, Floats | float]:
    vectors, cosines = found.vectors(rows), found.cosines[rows]
    topics = np.zeros((len(results), len(TOPICS)), np.float32)
    for row, result in zip(topics, results, strict=True):
        row[[_COLUMN[topic] for topic in topics_of(result.record.claims or ())]] = 1
    direction, of_topics = vectors @ (found.question.vector + wanted.direction), topics @ wanted.topics
    both = direction + of_topics
    # A change seldom has the words of the question, but it is like the earlier statement that does.
    leads = np.sqrt(scores / max(float(scores.max()), 1e-9))
    likeness, times = (vectors @ vectors.T) * leads, np.array([each.record.occurred_at for each in results])
    is_earlier = times[:, None] > times
    attributes = topics[:, _COLUMN["when"] + 1 : _COLUMN["type fact"]]
    shared = np.minimum(attributes @ attributes.T, 1) * leads * (times[:, None] != times)
    values: tuple[Floats | float, ...] = (
        1,
        cosines,
        cosines - cosines.max(),
        float(cosines.max()),
        found.wanted[rows],
        (likeness * is_earlier).max(axis=1),
        (likeness * is_earlier.T).max(axis=1),
        direction,
        direction - direction.max(),
        of_topics,
        both - both.max(),
        float(both.max()),
        shared.max(axis=1),
        *wanted.purposes,
    )
    return dict(zip(AIDED, values, strict=True))
