"""Finds what was said later on the matter of a line, so that nothing stale stands alone in a context."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from recalld.domain.question import Question
from recalld.domain.results import Key, SearchResult
from recalld.services.search.choosing import Rated
from recalld.services.search.searcher import Searcher

_MOST_LATER, _MOST_STEPS = 2, 2
# Set on BEAM's fit half: the cosine from which a later turn is on the matter of an earlier one, and the share of the
# earlier one's worth that it must have for this question.
SAME_MATTER_THRESHOLD, WORTH_SHARE_THRESHOLD = 0.7, 0.3


class LaterStatements:
    """What succeeds, disputes or follows a result. Where no memory links two turns, their likeness does."""

    def __init__(self, search: Searcher, question: Question | None = None, rated: Sequence[Rated] = ()) -> None:
        self._search = search
        self._loaded: dict[Key, SearchResult | None] = {each.result.key: each.result for each in rated}
        self._alike = _later_alike(search, question, rated) if question else {}

    def of(self, result: SearchResult) -> list[SearchResult]:
        """Return the latest few statements that still hold, oldest first."""
        found: dict[Key, SearchResult] = {}
        latest = [result]
        for _ in range(_MOST_STEPS):
            latest = self._load([key for each in latest for key in self._linked(each) if key not in found])
            found |= {each.key: each for each in latest}
        if alike := self._alike.get(result.key):
            found[alike.key] = alike
        found.pop(result.key, None)
        return sorted(found.values(), key=lambda each: (each.record.occurred_at, each.key))[-_MOST_LATER:]

    def _linked(self, result: SearchResult) -> list[Key]:
        """A follower that was itself replaced leads on to what holds now."""
        latest = sorted(result.followers, key=lambda link: link.occurred_at)[-_MOST_LATER:]
        holding = result.keys_of(link.number for link in latest if link.superseded_at is None)
        replaced = result.keys_of(link.number for link in result.followers if link.superseded_at is not None)
        # A question about a past period wants what held then, and no more.
        replaced += [result.key] if result.held_then and self._search.history else []
        return [*holding, *self._search.current(replaced).values()] if replaced else holding

    def _load(self, keys: Sequence[Key]) -> list[SearchResult]:
        if missing := [key for key in keys if key not in self._loaded]:
            self._loaded |= dict.fromkeys(missing) | self._search.admit(missing)
        return [result for key in keys if (result := self._loaded[key]) and not result.ended]


def _later_alike(search: Searcher, question: Question, rated: Sequence[Rated]) -> dict[Key, SearchResult]:
    """Map what a person said to the worthiest thing like it that they said later."""
    said = [each for each in rated if each.result.record.role == "user" or each.result.record.captured]
    scored = search.scored(question, search.request.method)
    # The threshold is for the built-in models, and what people say in a story does not go stale.
    if not scored or not question.wanted or any(owner.narrative for owner in search.owners.values()):
        return {}
    if len(said := list(compress(said, scored.found.holds([each.result.key for each in said])))) < 2:
        return {}
    records, worths = [each.result.record for each in said], np.array([each.worth for each in said])
    vectors = scored.found.vectors(scored.found.rows_of([each.result.key for each in said]))
    times = np.array([each.occurred_at for each in records])
    speakers = np.array([hash((each.owner, each.name, each.author, each.scope)) for each in records])
    is_turn = np.array([each.kind == "event" for each in records])
    is_later = (times[:, None] < times) & (speakers[:, None] == speakers) & (is_turn[:, None] | is_turn)
    is_alike = (vectors @ vectors.T >= SAME_MATTER_THRESHOLD) & (worths >= WORTH_SHARE_THRESHOLD * worths[:, None])
    candidates = np.where(is_later & is_alike, worths, 0)
    return {
        each.result.key: said[int(row.argmax())].result for each, row in zip(said, candidates, strict=True) if row.any()
    }
