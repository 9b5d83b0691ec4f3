from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from recalld.domain.records import Record
from recalld.domain.timeline import Assertion, Ruling, derive


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 8)), min_size=1, max_size=10), st.integers(0, 9))
def test_of_rival_values_the_one_asserted_last_holds(stated, asked_at):
    asserted = {}
    for arrival, (memory, at) in enumerate(stated):
        asserted.setdefault(memory, []).append(Assertion(memory, at, arrival))
    rulings = [Ruling(one, other, "replace", "", "inference", 0) for one, other in combinations(asserted, 2)]

    holding = []
    for memory, own in asserted.items():
        validity = derive(memory, asserted, [each for each in rulings if memory in (each.record, each.other)])
        times = {"occurred_at": min(each.at for each in own), "created_at": 0, "last_accessed_at": 0}
        record = Record(kind="memory", text="", superseded_at=validity.superseded_at, gaps=validity.gaps, **times)
        if record.held_at(asked_at):
            holding.append(memory)

    so_far = sorted((at, arrival, memory) for arrival, (memory, at) in enumerate(stated) if at <= asked_at)
    assert holding == [memory for _, _, memory in so_far[-1:]]
