"""A search by a condition that may span owners and scopes."""

from recalld.errors import Invalid
from recalld.schemas.queries import Query
from recalld.services.core.access import Caller, Coverage, covered_owners
from recalld.services.core.runtime import Runtime
from recalld.services.search import service
from recalld.services.search.searcher import Searcher
from recalld.services.search.steps import ranked
from recalld.store import across_owners

MOST_OWNERS = 500


def scores(runtime: Runtime, caller: Caller, query: Query, coverage: Coverage) -> dict[str, float]:
    """Return the ids and scores of the best memories that are covered, best first. The query names no owner."""
    question = service.ask(runtime, query, query.text)
    with runtime.database.read() as conn:
        owners = covered_owners(conn, caller, coverage)
        if coverage.user_ids is None:
            holders = set(across_owners.holders(conn, [each.number for each in owners], ["memory"], coverage.condition))
            owners = [owner for owner in owners if owner.number in holders]
        if len(owners) > MOST_OWNERS:
            raise Invalid(
                f"filters: a search covers at most {MOST_OWNERS} users, and this has {len(owners)}. Name some."
            )
        search = Searcher(runtime, conn, caller, query, question, (owners, coverage.condition))
        results = service.decide(search, question, ranked(search, question, query.limit)).results
    return {result.record.id: result.score for result in results[: query.limit]}
