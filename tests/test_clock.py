"""Background work goes on after the clock has been wrong."""

import time
from datetime import datetime, timedelta
from threading import Event

import pytest
from apscheduler.schedulers import base

from recalld import scheduler
from recalld.domain.records import DAY, OwnerName
from recalld.services.core import jobs as work
from recalld.services.core.runtime import open_runtime
from recalld.services.upkeep import service as upkeep
from recalld.store import exchanges, jobs, owners

pytestmark = pytest.mark.parametrize("error", [365 * DAY, -365 * DAY], ids=["ahead", "behind"])


@pytest.fixture
def runtime(new_settings):
    with open_runtime(new_settings()) as opened:
        yield opened


@pytest.fixture
def owner(runtime):
    with runtime.database.write() as conn:
        return owners.lock_or_create(conn, "shop", OwnerName("user", "u")).number


def test_upkeep_runs_again_and_then_keeps_its_period(runtime, monkeypatch, error):
    passes, now = [], time.time
    monkeypatch.setattr(upkeep, "run", passes.append)
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: now() + error)
        upkeep.run_if_due(runtime)
    upkeep.run_if_due(runtime)
    upkeep.run_if_due(runtime)
    assert len(passes) == 2


@pytest.mark.parametrize("leased", [False, True])
def test_a_job_that_was_queued_or_leased_runs(runtime, owner, error, leased):
    ran, then = [], time.time() + error
    with runtime.database.write() as conn:
        jobs.add(conn, owner, "test", {}, then)
        if leased:
            assert jobs.claim(conn, owner, "test", "a dead worker", then, 1)
    work.run_due(runtime, work.JobKind("test", lambda _runtime, _owner, claimed: ran.extend(claimed), 1))
    assert len(ran) == 1


def test_a_proxied_exchange_does_not_stay_the_latest(runtime, owner, error):
    now = time.time()
    with runtime.database.write() as conn:
        exchanges.save(conn, owner, exchanges.Exchange(scope="", depth=0, trail=[], asked="old", at=now + error))
        exchanges.expire(conn, now)
        exchanges.save(conn, owner, exchanges.Exchange(scope="", depth=0, trail=[], asked="new", at=now + 1))
        assert exchanges.latest(conn, owner, "").asked == "new"


def test_the_timer_goes_on_when_the_clock_is_set_right(runtime, monkeypatch, error):
    class Clock(datetime):
        off = error

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(seconds=cls.off)

    ticked = Event()
    for module in (base, scheduler):
        monkeypatch.setattr(module, "datetime", Clock)
    monkeypatch.setattr(work, "run_due", lambda *_, **__: ticked.set())
    with scheduler.scheduled(runtime):
        assert ticked.wait(60)
        Clock.off = 0
        for _ in range(10):
            ticked.clear()
            assert ticked.wait(60)
