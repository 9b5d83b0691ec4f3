"""Choose the records to rank: all of a small owner's, and a shortlist of a large one's."""

from collections.abc import Sequence

import numpy as np

from recalld.ranking.candidates import REACH, Candidates, Statistics
from recalld.ranking.entries import Pool
from recalld.ranking.question import Question
from recalld.ranking.ranker import FITTED
from recalld.records import DAY, Filters, Owner
from recalld.store.database import Connection
from recalld.store.index import reading
from recalld.store.index.filters import Scope, scope_of

SMALL_OWNER_PARTS = 3000
_BY_TERMS, _BY_MEANING, _BY_TIME = 300, 300, 150
_GIVEN_NEIGHBOURS = 80
_TOLD_WITHIN = 7 * DAY


def gather(
    conn: Connection, owners: Sequence[Owner], question: Question, filters: Filters, exact: bool = False
) -> Candidates | None:
    """None if the filters admit no record."""
    gathered = [_of_owner(conn, scope_of(owner.number, filters), question, exact) for owner in owners]
    gathered = [(pool, statistics) for pool, statistics in gathered if len(pool)]
    if not gathered:
        return None
    joined = Pool.join([pool for pool, _ in gathered])
    if not any(statistics for _, statistics in gathered):
        return Candidates(joined, question)
    each = [statistics or Candidates(pool, question).statistics for pool, statistics in gathered]
    return Candidates(joined, question, sum(each[1:], each[0]))


def _of_owner(conn: Connection, scope: Scope, question: Question, exact: bool) -> tuple[Pool, Statistics | None]:
    if exact or reading.holds_at_most(conn, scope, SMALL_OWNER_PARTS):
        return reading.read_pool(conn, scope, len(question.vector)), None
    postings = reading.read_postings(conn, scope["owner"], question.keys)
    statistics = Statistics(postings.records, postings.frequencies)
    by_terms = reading.admitted(conn, scope, postings.ranked, _BY_TERMS)
    pool = reading.read_pool(conn, {"owner": scope["owner"], "numbers": by_terms}, len(question.vector))
    # The records found by their terms show which terms are speakers' names.
    subject = Candidates(pool, question, statistics).subject if by_terms else question.vector
    numbers = reading.shortlist(conn, scope, subject, _BY_MEANING)
    for period in question.past_periods:
        numbers += reading.shortlist(conn, _narrowed(scope, *period), subject, _BY_TIME)
    pool = _with(conn, pool, scope | {"numbers": set(numbers).difference(by_terms)})
    return _with(conn, pool, scope | {"places": _gaps(Candidates(pool, question, statistics))}), statistics


def _narrowed(scope: Scope, start: float, end: float) -> Scope:
    since, until = max(start, scope.get("since", start)), min(end + _TOLD_WITHIN, scope.get("until", np.inf))
    return scope | {"since": since, "until": until}


def _with(conn: Connection, pool: Pool, scope: Scope) -> Pool:
    return Pool.join([pool, reading.read_pool(conn, scope, pool.vectors.shape[1])])


def _gaps(found: Candidates) -> set[int]:
    """The places around the best records that the pool still lacks."""
    places = found.headers["place"]
    best = np.argsort(-FITTED.quick_scores(found), kind="stable")[:_GIVEN_NEIGHBOURS]
    return set((places[best, None] + np.arange(-REACH, REACH + 1)).ravel().tolist()).difference(places.tolist())
