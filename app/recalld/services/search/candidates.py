"""Choose the records to rank: all of a small owner's, and a shortlist of a large one's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from recalld.domain.index import Pool, Statistics
from recalld.domain.question import Question
from recalld.domain.records import DAY, Filters, Owner
from recalld.ranking.candidates import Candidates, highest
from recalld.ranking.ranker import FITTED
from recalld.ranking.threads import OFFSETS
from recalld.store.database import Connection
from recalld.store.index import blocks, reading
from recalld.store.index.filters import Criteria, criteria_of

SMALL_OWNER_PARTS = 3000
_FOR_NAMES, _BY_TERMS, _BY_MEANING, _BY_TIME = 100, 1000, 600, 150
_MOST_WITH_NEIGHBOURS = 300
_MOST_LISTED = 12_000
_OF_EVERY_QUERY = frozenset({"owner", "scopes", "ends_after"})
_TOLD_WITHIN = 7 * DAY


def gather(
    conn: Connection, owners: Sequence[Owner], question: Question, filters: Filters, exact: bool = False
) -> Candidates | None:
    """Return the owners' candidates for a question, or None if the filters admit no record."""
    gathered = [_of_owner(conn, criteria_of(owner.number, filters), question, exact) for owner in owners]
    gathered = [(pool, statistics) for pool, statistics in gathered if len(pool)]
    if not gathered:
        return None
    joined = Pool.join([pool for pool, _ in gathered])
    if not any(statistics for _, statistics in gathered):
        return Candidates(joined, question)
    each = [statistics or Candidates(pool, question).statistics for pool, statistics in gathered]
    return Candidates(joined, question, sum(each[1:], each[0]))


def _of_owner(conn: Connection, criteria: Criteria, question: Question, exact: bool) -> tuple[Pool, Statistics | None]:
    if exact or reading.holds_at_most(conn, criteria["owner"], SMALL_OWNER_PARTS):
        return reading.read_pool(conn, criteria, len(question.vector)), None
    # A scope may be a small part of a large owner, whose other records must then cost nothing.
    few = visible = reading.in_scopes(conn, criteria, _MOST_LISTED)
    if visible is None or (len(visible) > SMALL_OWNER_PARTS and criteria.keys() - _OF_EVERY_QUERY):
        few = reading.admitted_if_few(conn, criteria, SMALL_OWNER_PARTS)
    if few is not None and len(few) <= SMALL_OWNER_PARTS:
        return reading.read_pool(conn, criteria | {"numbers": few.tolist()}, len(question.vector)), None
    postings = reading.read_postings(conn, criteria["owner"], question.keys)
    shortlist = _Shortlist(conn, criteria, question, postings.statistics, visible)
    shortlist.add_first(postings.ranked(postings.statistics.rarity), _FOR_NAMES)
    # The records found by their terms show which terms are speakers' names.
    is_name = np.isin(question.keys, [key for pool in shortlist.pools for key in pool.headers["speaker"].tolist()])
    subject = question.subject(is_name)
    shortlist.add_first(postings.ranked(question.term_weights(postings.statistics.rarity, is_name)), _BY_TERMS)
    shortlist.add_first(blocks.by_distance(conn, criteria["owner"], subject), _BY_MEANING)
    for period in question.past_periods:
        shortlist.add(reading.closest(conn, _narrowed(criteria, *period), subject, _BY_TIME))
    shortlist.add(reading.at_positions(conn, criteria["owner"], _gaps(shortlist.candidates())))
    return Pool.join(shortlist.pools), shortlist.statistics


@dataclass
class _Shortlist:
    conn: Connection
    criteria: Criteria
    question: Question
    statistics: Statistics
    visible: NDArray[np.int64] | None
    """The records in the scopes, where those are known."""
    pools: list[Pool] = field(default_factory=list)
    held: set[int] = field(default_factory=set)

    def add(self, numbers: Iterable[int]) -> int:
        """Add the records that the filters admit, and return how many those are."""
        wanted = set(numbers)
        pool = reading.read_pool(self.conn, self.criteria | {"numbers": wanted - self.held}, len(self.question.vector))
        self.pools.append(pool)
        self.held.update(pool.headers["number"].tolist())
        return len(wanted & self.held)

    def add_first(self, ranked: NDArray[np.int64], count: int) -> None:
        """Add about `count` records, from as far down the ranking as the filters make it necessary."""
        added, ranked = 0, ranked if self.visible is None else ranked[np.isin(ranked, self.visible)]
        for numbers in reading.growing_pages(ranked, count):
            if (added := added + self.add(numbers)) >= count // 2:
                return

    def candidates(self) -> Candidates:
        self.pools = [Pool.join(self.pools)]
        return Candidates(self.pools[0], self.question, self.statistics)


def _narrowed(criteria: Criteria, start: float, end: float) -> Criteria:
    since, until = max(start, criteria.get("since", start)), min(end + _TOLD_WITHIN, criteria.get("until", np.inf))
    return criteria | {"since": since, "until": until}


def _gaps(found: Candidates) -> set[int]:
    """Return the index positions around the best records that are not yet among the candidates."""
    positions = found.headers["place"]
    best = highest(FITTED.quick_scores(found), _MOST_WITH_NEIGHBOURS)
    return set((positions[best] + OFFSETS).ravel().tolist()).difference(positions.tolist())
