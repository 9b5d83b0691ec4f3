"""Notes where a scoped memory disagrees with one that has no scope, so that a query can put it first.

Both go on holding. It is judged at the write, because a query does not wait for the network.
"""

from dataclasses import replace
from functools import partial

from recalld.domain.records import GENERAL, SESSION_NAMESPACE, Filters, Record
from recalld.domain.timeline import Ruling
from recalld.inference.embedding import BUILT_IN_MODELS, Vectors
from recalld.services.memories.changeset import Changeset
from recalld.store import index, records
from recalld.understanding import compare, shortlist

_NEAREST = 8
_MOST_WITH_KEY = 1000
SAME_MATTER_THRESHOLD = 0.55
"""The cosine from which two memories are about one matter. Set by hand, for the default embedding model."""
_REASON = "In its own scope, a memory that disagrees stands first."


def rule(changeset: Changeset, memory: Record, vector: Vectors) -> None:
    """Rule on the memories on the other side that this one disagrees with."""
    if memory.namespace == SESSION_NAMESPACE or not (cosines := _candidates(changeset, memory, vector)):
        return
    others = [each for each in changeset.records(cosines).values() if _may_disagree(memory, each)]
    is_calibrated = changeset.runtime.embedder.name in BUILT_IN_MODELS
    close = {number for number, cosine in cosines.items() if is_calibrated and cosine >= SAME_MATTER_THRESHOLD}
    likely = shortlist(
        memory,
        [(each, cosines[each.number]) for each in others if not (each.key and memory.key)],
        is_calibrated=is_calibrated,
    ).likely
    pairs = (
        (other, memory) if memory.scope else (memory, other)
        for other in others
        if other.number in likely or (memory.key and other.key == memory.key)
    )
    changeset.rule(
        [
            Ruling(general.number, scoped.number, "follow", _REASON, "inference", changeset.now)
            for general, scoped in pairs
            if (close & {general.number, scoped.number} and _instructs(general) and _instructs(scoped))
            or _disagree(changeset, general, scoped)
        ]
    )


def may_stand_before(scoped: Record, general: Record) -> bool:
    """Whether a scoped memory may outrank a general one. Only a policy stands before a policy."""
    return general.namespace != "policy" or scoped.namespace == "policy"


def _candidates(changeset: Changeset, memory: Record, vector: Vectors) -> dict[int, float]:
    found = dict(changeset.new.nearest_across(memory, vector, _NEAREST))
    if changeset.has_stored_memories and (scopes := GENERAL if memory.scope else tuple(changeset.stored_scopes)):
        conn, owner = changeset.conn, changeset.owner.number
        filters = Filters(kinds=("memory",), scopes=scopes, ends_after=memory.occurred_at)
        keyed = records.in_slot(conn, owner, scopes, memory, None, _MOST_WITH_KEY) if memory.key else []
        found |= dict.fromkeys(keyed, 0.0) | dict(index.nearest(conn, owner, vector, filters, _NEAREST))
    return found


def _may_disagree(one: Record, other: Record) -> bool:
    """A chat's note concerns that chat alone."""
    general, scoped = (other, one) if one.scope else (one, other)
    if one.key and other.key and one.namespace != other.namespace:
        return False
    return other.namespace != SESSION_NAMESPACE and may_stand_before(scoped, general)


def _instructs(memory: Record) -> bool:
    """Of two instructions on one matter the scoped one must be read first, whether or not they conflict."""
    return any(claim.type == "instruction" for claim in memory.claims or ())


def _disagree(changeset: Changeset, general: Record, scoped: Record) -> bool:
    """Whether the scoped memory would bear on the other, had it been said later in the same place."""
    old, new = (replace(each, namespace=None, metadata={}) for each in (general, scoped))
    key = "across scopes", *((each.text, each.key, each.name, each.author) for each in (old, new))
    outcome = changeset.cache.result(key, partial(compare, old, new))
    return outcome is not None and outcome.relation in ("replace", "dispute", "follow")
