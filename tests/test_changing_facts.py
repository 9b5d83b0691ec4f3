from itertools import pairwise, permutations

import pytest


def statuses(api, *memories):
    return [api.memory(memory)["status"] for memory in memories]


def periods(api, memory):
    found = api.get(f"/v1/memories/{memory['id']}/history")["periods"]
    return [(each["text"], each["valid_from"][:4], (each["valid_until"] or "")[:4]) for each in found]


@pytest.fixture
def novel(api):
    api.patch("/v1/owners", space_id="novel", narrative=True)
    return {"space_id": "novel"}


def test_a_stale_fact_is_history_and_answers_as_of(api):
    oslo = api.remember("I live in Oslo", occurred_at="2021-01-01")
    lyon = api.remember("Just moved to Lyon", occurred_at="2024-01-01")

    assert api.memory(oslo).items() >= {"superseded_by": lyon["id"], "valid_until": lyon["occurred_at"]}.items()
    assert api.found("where do I live?") == ["Just moved to Lyon"]
    assert api.found("where do I live?", as_of="2022-06-01") == ["I live in Oslo"]
    [change] = [
        each for each in api.get(f"/v1/memories/{lyon['id']}/history")["items"] if each["action"] == "superseded"
    ]
    assert (change["memory_id"], change["other_id"], bool(change["reason"])) == (oslo["id"], lyon["id"], True)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_going_back_gives_three_periods_in_any_order_of_arrival(api, order):
    moves = [("I live in Oslo", "2020-01-01"), ("I live in Lyon", "2022-01-01"), ("I live in Oslo", "2024-01-01")]
    for position in order:
        api.remember(moves[position][0], occurred_at=moves[position][1])

    [current] = api.memories()
    assert periods(api, current) == [
        ("I live in Oslo", "2020", "2022"),
        ("I live in Lyon", "2022", "2024"),
        ("I live in Oslo", "2024", ""),
    ]
    for text, start in moves:
        assert api.found("where do I live?", as_of=start.replace("-01-", "-06-")) == [text]


def test_a_late_repeat_moves_a_period_only_from_outside_it(api):
    oslo = api.remember("I live in Oslo", occurred_at="2020-01-01")
    api.remember("I live in Lyon", occurred_at="2024-01-01")
    api.remember("I live in Oslo", occurred_at="2022-01-01")
    assert periods(api, oslo) == [("I live in Oslo", "2020", "2024"), ("I live in Lyon", "2024", "")]
    api.remember("I live in Lyon", occurred_at="2023-01-01")
    assert periods(api, oslo) == [("I live in Oslo", "2020", "2023"), ("I live in Lyon", "2023", "")]


def test_a_late_import_does_not_displace_the_current_fact(api):
    lyon = api.remember("I live in Lyon", occurred_at="2026-01-01")
    oslo = api.remember("I live in Oslo", occurred_at="2021-01-01")
    assert (oslo["status"], oslo["superseded_by"], statuses(api, lyon)) == ("superseded", lyon["id"], ["active"])


def test_the_same_key_always_replaces(api):
    values = [api.remember(text, key="shipping") for text in ("12 Mill Lane", "上海市南京路 5 号", "ask the porter")]
    assert [api.memory(old)["superseded_by"] for old in values[:-1]] == [new["id"] for _, new in pairwise(values)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"namespace": "policy"}, {"namespace": "session"}),
        ({"namespace": "session", "session_id": "a"}, {"namespace": "session", "session_id": "b"}),
        ({"namespace": "session", "session_id": "a", "key": "k"}, {"namespace": "session", "key": "k"}),
        ({"key": "billing"}, {"key": "shipping"}),
        ({"metadata": {"character": "a"}}, {"metadata": {"character": "b"}}),
        ({"user_id": "a"}, {"user_id": "b"}),
    ],
)
def test_another_scope_replaces_nothing(api, first, second):
    both = api.remember("I live in Oslo", **first), api.remember("I live in Lyon", **second)
    assert statuses(api, *both) == ["active", "active"]


def test_erasing_the_middle_of_a_line_closes_it_and_erasing_the_end_brings_one_back(api):
    oslo, lyon, rome = (api.remember(f"I live in {city}") for city in ("Oslo", "Lyon", "Rome"))

    assert api.delete(f"/v1/memories/{lyon['id']}")["restored_ids"] == []
    assert api.memory(oslo)["superseded_by"] == rome["id"]
    assert api.delete(f"/v1/memories/{rome['id']}")["restored_ids"] == [oslo["id"]]
    assert api.found("where do I live?") == ["I live in Oslo"]


def test_editing_a_replacement_away_brings_back_what_it_replaced(api):
    oslo, lyon = api.remember("I live in Oslo"), api.remember("I live in Lyon")
    api.patch(f"/v1/memories/{lyon['id']}", text="I like the food in Lyon")
    assert statuses(api, oslo, lyon) == ["active", "active"]


def test_editing_a_time_reorders_the_line(api):
    oslo, lyon = api.remember("I live in Oslo", occurred_at="2022-01-01"), api.remember("I live in Lyon")
    api.patch(f"/v1/memories/{lyon['id']}", occurred_at="2019-01-01")
    assert statuses(api, oslo, lyon) == ["active", "superseded"]


def test_a_replacement_inherits_the_pin(api):
    api.remember("I live in Oslo", pinned=True)
    assert api.remember("I live in Lyon")["pinned"]


def test_an_undone_replacement_stays_undone(api):
    oslo, lyon = api.remember("I live in Oslo"), api.remember("I live in Lyon")

    assert api.post(f"/v1/memories/{oslo['id']}/undo")["status"] == "active"
    api.remember("I live in Lyon")
    api.patch(f"/v1/memories/{lyon['id']}", metadata={"checked": True})

    assert statuses(api, oslo, lyon) == ["active", "active"]
    assert api.http.post(f"/v1/memories/{oslo['id']}/undo").status_code == 409


def test_undoing_under_a_key_takes_the_slot_back(api):
    values = [api.remember(text, key="plan") for text in ("Basic", "Plus", "Family")]
    api.post(f"/v1/memories/{values[0]['id']}/undo")
    assert statuses(api, *values) == ["active", "superseded", "superseded"]


def test_forgetting_can_be_undone(api):
    memory = api.remember("I collect stamps")
    assert api.post(f"/v1/memories/{memory['id']}/forget")["status"] == "superseded"
    assert api.found("stamps") == []
    assert api.post(f"/v1/memories/{memory['id']}/undo")["status"] == "active"
    assert api.found("stamps") == ["I collect stamps"]


def test_in_a_narrative_a_conflict_is_a_dispute_and_nothing_fades(api, novel):
    first = api.remember("Queen Ysolde is 40.", occurred_at="2020-01-01", **novel)
    second = api.remember("Queen Ysolde is 52.", **novel)

    assert (second["disputed_with"], api.memory(first)["disputed_with"]) == ([first["id"]], [second["id"]])
    assert (api.memory(first)["strength"], statuses(api, first, second)) == (0.5, ["active", "active"])
    assert len(api.memories(disputed=True, **novel)) == 2


@pytest.mark.parametrize(("winner", "expected"), [(0, ["active", "superseded"]), (1, ["superseded", "active"])])
def test_a_person_settles_a_dispute_either_way(api, novel, winner, expected):
    both = [api.remember(f"Queen Ysolde is {age}.", **novel) for age in (40, 52)]
    assert api.post(f"/v1/memories/{both[winner]['id']}/settle", keep_both=False)["disputed_with"] == []
    assert statuses(api, *both) == expected


def test_a_person_may_rule_that_both_hold(api, novel):
    both = [api.remember(f"Queen Ysolde is {age}.", **novel) for age in (40, 52)]
    api.post(f"/v1/memories/{both[0]['id']}/settle", keep_both=True)
    assert (statuses(api, *both), api.memories(disputed=True, **novel)) == (["active", "active"], [])


def test_a_late_retry_of_a_decision_changes_nothing(api):
    memory = api.remember("I keep bees.")
    for action in ("forget", "undo", "forget", "undo", "forget"):
        reply = api.http.post(f"/v1/memories/{memory['id']}/{action}", headers={"Idempotency-Key": action})
        assert reply.status_code == 200
    assert api.memory(memory)["status"] == "active"
