from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld.domain.records import DAY, Owner, Record
from recalld.domain.results import SearchResult
from recalld.ranking import weights
from recalld.services.search import age
from recalld.understanding.questions.asking import seeks_one, sort_of

FLOOR = 0.2
shares = st.floats(0, 1)


def result(relevance, weight, confidence, idle_days, kind="memory"):
    times = {"occurred_at": 0, "created_at": 0, "last_accessed_at": -idle_days * DAY}
    record = Record(kind=kind, text="", weight=weight, confidence=confidence, **times)
    return weights.weighed(SearchResult((1, 0), Owner(1, "tenant", "user", "u"), record, (0, 0)), relevance, FLOOR)


def aged(results):
    search = SimpleNamespace(
        runtime=SimpleNamespace(settings=SimpleNamespace(half_life_days=69)),
        today=0,
        cosines=lambda _question, _keys: {},
    )
    keyed = {(1, number): each._replace(key=(1, number)) for number, each in enumerate(results)}
    return list(age.prefer_fresh(search, SimpleNamespace(terms=[]), keyed).values())


@given(st.lists(st.builds(result, shares, shares, shares, st.floats(0, 5000)), max_size=15))
def test_nothing_learned_lifts_what_does_not_fit_above_what_does(results):
    results = aged(results)

    fitting, others = ([each.score for each in results if (each.relevance >= FLOOR) == fits] for fits in (True, False))
    assert min(fitting, default=1) >= max(others, default=0)
    assert all(0 <= each.score <= 1 for each in results)


@given(shares, st.floats(0, 5000))
def test_age_costs_an_event_nothing(relevance, idle_days):
    results = aged([result(relevance, 0.5, 1, idle_days, "event"), result(relevance, 0.5, 1, 0)])

    assert results[0].score == relevance


@pytest.mark.parametrize(
    ("question", "sort", "one"),
    [
        ("When’s the retro?", "time", True),
        ("What is the hotel's address?", "place", True),
        ("How much was the invoice?", "amount", True),
        ("meeting with Sam", None, True),
        ("Remind me of the door code", None, True),
        ("Which languages do I speak?", None, False),
        ("Who are my children?", "person", False),
        ("What music do I like?", None, False),
        ("Plan my dinner", None, False),
        ("Is the report finished?", None, False),
    ],
)
def test_a_question_is_read_for_what_it_asks(question, sort, one):
    assert (sort_of(question), seeks_one(question)) == (sort, one)
