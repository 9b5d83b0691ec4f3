"""Tenants take turns: in the lanes, the embedder, the writer's lock and the background jobs."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from recalld.errors import Unavailable
from recalld.locks import FairLock
from recalld.schemas.events import NewEvents
from recalld.services.core import jobs as work
from recalld.services.core.access import Caller
from recalld.services.core.runtime import open_runtime
from recalld.services.core.runtime.fair_pool import SPARE_THREADS, FairPool
from recalld.services.documents import publishing
from recalld.services.events import jobs as event_jobs
from recalld.services.events import service as events
from recalld.services.upkeep import job_kinds
from recalld.store import graph, jobs, owners
from tests.proxied import Proxy, proxying
from tests.service import eventually


@pytest.fixture
def gate():
    """What work waits at, until the test opens it or ends."""
    opened = threading.Event()
    yield opened
    opened.set()


@pytest.fixture
def runtime(new_settings):
    """Without a scheduler, so that the test runs the jobs."""
    with open_runtime(new_settings()) as opened:
        yield opened


def say(runtime, tenant, user, texts):
    request = NewEvents(user_id=user, messages=[{"role": "user", "content": text} for text in texts])
    events.store(runtime, Caller(id="test", tenant=tenant), request)


def test_a_tenant_that_fills_a_pool_is_refused_while_another_is_served(gate):
    pool = FairPool("test", threads=2, queue_limit=4)
    held = [pool.submit("heavy", gate.wait) for _ in range(4)]
    with pytest.raises(Unavailable):
        pool.submit("heavy", gate.wait)
    assert pool.submit("light", lambda: "served").result(60) == "served"
    assert [each.running() for each in held] == [True, True, False, False]


def test_waiting_tenants_go_round_and_cancelled_work_never_runs(gate):
    first, order = threading.Event(), []
    with closing(FairPool("test", threads=1, queue_limit=100)) as pool:
        pool.submit("first", first.wait)
        for number in range(SPARE_THREADS):
            pool.submit(f"other-{number}", gate.wait)
        assert pool.submit("c", lambda: order.append("cancelled")).cancel()
        queued = [pool.submit(name, lambda name=name: order.append(name)) for name in "aaabb"]
        first.set()
        eventually(lambda: all(each.done() for each in queued))
        gate.set()
    assert order == list("ababa")


@pytest.mark.parametrize("path", ["http", "mcp", "proxy"])
def test_a_write_is_served_while_another_tenant_holds_its_threads(new_settings, monkeypatch, gate, path):
    if path == "mcp":
        pytest.importorskip("mcp", reason="It needs the mcp extra.")
    with proxying(new_settings) as (service, upstream), ThreadPoolExecutor(12) as pool:
        heavy, light, held = service.tenant(), service.tenant(), []
        chat, windows = Proxy(heavy, upstream), service.runtime.embedder.windows

        def hold(texts, *, query=False):
            if not query and any("heavy" in text for text in texts):
                held.append(texts)
                gate.wait()
            return windows(texts, query=query)

        def over_mcp(text):
            params = {"name": "remember", "arguments": {"text": text}}
            headers = {"Accept": "application/json, text/event-stream", "X-Recalld-User": "u"}
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            assert not heavy.http.post("/mcp", json=call, headers=headers).json()["result"].get("isError")

        monkeypatch.setattr(service.runtime.embedder, "windows", hold)
        send = {"http": heavy.say, "mcp": over_mcp, "proxy": chat.send}[path]
        sent = [pool.submit(send, f"A heavy load of {number} bricks") for number in range(12)]
        try:
            eventually(lambda: len(held) >= 4)
            assert light.say("A small write")
            assert len(held) == 4
        finally:
            gate.set()
        for each in sent:
            each.result()


def test_a_small_write_does_not_wait_for_the_embedders_pool(service, monkeypatch, gate):
    embedder, held = service.runtime.embedder, []
    run = embedder._run

    def hold(piece):
        if "rained" in piece.text:
            held.append(piece)
            gate.wait()
        return run(piece)

    monkeypatch.setattr(embedder, "_run", hold)
    with ThreadPoolExecutor(2) as pool:
        pool.submit(embedder.embed, ["It rained all day. " * 2000])
        try:
            eventually(lambda: len(held) == embedder._cores)
            assert len(pool.submit(embedder.embed, ["Hello", "Good morning"]).result(60)) == 2
        finally:
            gate.set()


def test_the_writers_lock_is_first_come_first_served():
    lock, order = FairLock(), []

    def write(name):
        with lock:
            order.append(name)

    with ThreadPoolExecutor(5) as pool:
        with lock:
            for number in range(5):
                pool.submit(write, number)
                eventually(lambda number=number: len(lock) == number + 2)
        write("again")
    assert order == [0, 1, 2, 3, 4, "again"]


def test_jobs_go_round_tenants_and_within_one_round_owners(runtime):
    for tenant, user, turns in [("big", "a", 75), ("big", "b", 50), ("small", "c", 50)]:
        say(runtime, tenant, user, [f"Note {number}" for number in range(turns)])
    order = []

    def note(runtime, owner, claimed):
        order.append(owner.user_id)
        return job_kinds.EVENTS.handler(runtime, owner, claimed)

    work.run_due(runtime, job_kinds.EVENTS._replace(handler=note))
    assert order[:7] == list("acbcaba")


def test_long_messages_take_a_turn_each_and_all_are_captured_and_linked(runtime, monkeypatch):
    monkeypatch.setattr(event_jobs, "_TURN_CHARACTERS", 10)
    monkeypatch.setattr(event_jobs, "_LINKING_SECONDS", 0)
    say(runtime, "shop", "u", ["I am allergic to walnuts.", "My sister is called Maya.", "I live in Oslo."])
    turns = []

    def note(runtime, owner, claimed):
        turns.append((len(claimed[0].payload["numbers"]), claimed[0].attempts))
        return job_kinds.EVENTS.handler(runtime, owner, claimed)

    work.run_due(runtime, job_kinds.EVENTS._replace(handler=note))
    assert turns == [(3, 1), (2, 1), (1, 1), (0, 1)]
    with runtime.database.read() as conn:
        [owner] = owners.page(conn, "shop", only=None)
        assert (jobs.backlog(conn), graph.count_unread(conn, owner.number, "rules")) == ((0, 0), 0)
        assert conn.exec_driver_sql("SELECT count(*) FROM records WHERE kind = 'memory'").scalar() == 3


def test_a_message_is_captured_while_another_tenants_turn_hangs(start_service, monkeypatch, gate):
    service, capture, held = start_service(), event_jobs.capture, []
    heavy, light = service.tenant(), service.tenant()

    def hold(runtime, owner, numbers):
        if owner.tenant == heavy.tenant:
            held.append(owner)
            gate.wait()
        return capture(runtime, owner, numbers)

    monkeypatch.setattr(event_jobs, "capture", hold)
    try:
        for user in "abcd":
            heavy.say("A note", user_id=user)
        eventually(lambda: held)
        light.say("I am allergic to penicillin.")
        eventually(light.memories)
    finally:
        gate.set()


def test_a_document_that_takes_many_turns_is_built_whole(api, monkeypatch):
    for name, value in {"INLINE_CHARACTERS": 0, "_BATCH": 1, "_TURN_SECONDS": 0}.items():
        monkeypatch.setattr(publishing, name, value)
    text = "\n\n".join(f"# Part {number}\n\nThe text of part {number}." for number in range(jobs.MAX_ATTEMPTS + 2))
    path = f"/v1/documents/{api.post('/v1/documents', user_id='u', name='parts.md', text=text)['id']}"
    eventually(lambda: api.get(path)["status"] == "ready")
    assert len(list(api.every(f"{path}/passages"))) == jobs.MAX_ATTEMPTS + 2
