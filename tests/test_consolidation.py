from datetime import UTC, datetime

import pytest

from recalld.domain.records import OwnerName, Record
from recalld.domain.timeline import Assertion
from recalld.services.core.ledger import transact
from recalld.services.upkeep import service as upkeep
from recalld.store import assertions, owners
from tests.service import days_ago

CHANGES = ("captured", "promoted", "merged", "settled", "grouped", "dormant")


def consolidate(api, **owner):
    report = api.post("/v1/consolidations", **owner or {"user_id": "u"})
    return {name: report[name] for name in CHANGES if report[name]}


def statuses(api):
    return [memory["status"] for memory in api.memories()]


def add_unjudged(api, text):
    """A repeat that the check on writing missed."""

    def work(ledger):
        owner = ledger.lock(owners.named(ledger.conn, api.tenant, OwnerName("user", "u")).number).number
        times = dict.fromkeys(("occurred_at", "created_at", "last_accessed_at"), when)
        memory = Record(owner=owner, kind="memory", namespace="profile", text=text, **times)
        ledger.add([memory])
        assertions.add(ledger.conn, owner, [Assertion(memory.number, when, when)])

    when = datetime.now(UTC).timestamp()
    transact(api.service.runtime, work)


def test_a_candidate_is_promoted_by_another_session_but_not_by_its_own(api):
    api.say("I play the oboe.", "I play the oboe.", session_id="a")
    consolidate(api)
    assert statuses(api) == ["candidate"]
    api.say("As I said, I play the oboe.", session_id="b")
    consolidate(api)
    assert statuses(api) == ["active"]
    assert len(api.memories()[0]["source_ids"]) == 3


def test_a_candidate_is_promoted_when_the_user_confirms_it(api):
    api.say("I live in Turin.", {"role": "assistant", "content": "You live in Turin, right?"}, "Yes.", session_id="a")
    consolidate(api)
    assert statuses(api) == ["active"]


@pytest.mark.parametrize(("signal", "status"), [(1, "active"), (0, "candidate")])
def test_only_positive_feedback_promotes(api, signal, status):
    api.say("I play the oboe.")
    consolidate(api)
    api.post("/v1/feedback", id=api.memories()[0]["id"], signal=signal)
    consolidate(api)
    assert statuses(api) == [status]


def test_an_unsupported_candidate_goes_dormant_but_a_home_stays(api):
    api.say({"role": "user", "content": "I play the oboe. I live in Turin.", "occurred_at": days_ago(60)})
    assert consolidate(api)["dormant"] == 1
    assert api.get("/v1/profile", user_id="u")["facts"] == {"home": ["Turin"]}


def test_a_repeat_is_merged_and_every_source_kept(api):
    (event,) = api.say("I play the oboe.")
    api.finish_jobs()
    add_unjudged(api, "I play the oboe.")
    assert consolidate(api)["merged"] == 1
    (kept,) = api.memories()
    assert (kept["status"], kept["source_ids"]) == ("active", [event["id"]])
    assert consolidate(api) == {}


def test_look_alikes_are_not_merged_and_a_second_run_changes_nothing(api):
    for text in ("Order 8812 shipped.", "Order 8813 shipped.", "I love Thai food.", "I love Indian food.", "I knit."):
        api.remember(text)
    assert consolidate(api) == {"grouped": 5}
    before = api.get("/v1/summaries", user_id="u", level="l2")
    assert [len(topic.splitlines()) for topic in before["text"].split("\n\n")] == [2, 2, 1]
    assert (consolidate(api), api.get("/v1/summaries", user_id="u", level="l2")) == ({}, before)


def test_a_topic_outlives_its_first_memory(api):
    first, *_ = [api.remember(f"I love {cuisine} food.") for cuisine in ("Thai", "Indian", "Korean")]
    consolidate(api)
    api.delete(f"/v1/memories/{first['id']}")
    assert api.post("/v1/consolidations", user_id="u")["topics"] == 1


def test_the_scheduler_consolidates_too(start_service):
    api = start_service().tenant()
    api.remember("I knit.")
    upkeep.run(api.service.runtime)
    assert consolidate(api) == {}


def test_consolidation_needs_an_owner_and_the_right_to_write(api):
    api.remember("I knit.")
    assert api.http.post("/v1/consolidations", json={}).status_code == 422
    assert api.with_key(read_only=True).http.post("/v1/consolidations", json={"user_id": "u"}).status_code == 403
    assert consolidate(api, user_id="nobody") == {}
