import time

from prometheus_client.parser import text_string_to_metric_families

from recalld.store import jobs, owners
from tests.scripted_llm import Answer, ScriptedLLM, fails
from tests.service import eventually


def metric(api, name, **labels):
    families = text_string_to_metric_families(api.http.get("/metrics").text)
    [value] = [
        each.value for family in families for each in family.samples if (each.name, each.labels) == (name, labels)
    ]
    return value


def test_the_capture_backlog_its_age_and_the_llm_are_measured(start_service):
    with ScriptedLLM(Answer(hang=True), fails(401)) as llm:
        api = start_service(llm_base_url=llm.base_url, llm_model="tiny").admin
        calls = metric(api, "recalld_llm_request_seconds_count")
        rejections = metric(api, "recalld_llm_failures_total", kind="rejected")
        started = time.time()
        api.say("I keep bees.", "I live in Oslo.", "I have two cats.")
        eventually(lambda: llm.requests)

        assert metric(api, "recalld_capture_backlog_messages") == 3
        assert 0 < metric(api, "recalld_capture_backlog_age_seconds") <= time.time() - started

        llm.closing.set()
        api.finish_jobs()
        assert [metric(api, f"recalld_capture_backlog_{name}") for name in ("messages", "age_seconds")] == [0, 0]
        assert metric(api, "recalld_llm_request_seconds_count") > calls
        assert metric(api, "recalld_llm_failures_total", kind="rejected") > rejections


def test_a_failed_attempt_at_a_job_is_counted_by_its_kind(api, service):
    before = metric(service.admin, "recalld_job_failures_total", kind="events")
    api.remember("I keep bees.")
    with service.runtime.database.write() as conn:
        [owner] = owners.page(conn, api.tenant, only=None)
        jobs.add(conn, owner.number, "events", {}, time.time())
    eventually(lambda: metric(service.admin, "recalld_job_failures_total", kind="events") > before)
    assert api.delete("/v1/owners", user_id="u")["memories"] == 1
