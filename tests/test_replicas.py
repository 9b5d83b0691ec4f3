"""Several processes on one database. They are replicas on PostgreSQL, and share a folder on SQLite."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count

import httpx
import psycopg
import pytest

from recalld.errors import RecalldError, Unavailable
from recalld.services.core.runtime import MODEL_STATE, open_runtime, open_store
from recalld.store import state
from recalld.store.dialects import postgresql
from tests.processes import is_up, serving
from tests.service import eventually, succeeded


@pytest.fixture
def start_replicas(environment, tmp_path):
    with ExitStack() as stack:

        def start(**settings):
            def one(_):
                return stack.enter_context(serving(environment | settings, tmp_path / "log"))

            # Both migrate the empty database at the same moment.
            with ThreadPoolExecutor(2) as pool:
                return list(pool.map(one, range(2)))

        yield start


def say(client, text, **message):
    return client.post("/v1/events", json={"user_id": "u", "messages": [{"role": "user", "content": text, **message}]})


def listed(client, path, **parameters):
    return succeeded(client.get(path, params={"user_id": "u", "limit": 500, **parameters}))["items"]


def write_until(clients, trouble, acknowledged):
    """Write through every client, cause the trouble midway, and note what was acknowledged."""
    numbers = count()

    def write(client):
        for _ in range(60):
            text = f"Note {next(numbers)}"
            with suppress(httpx.TransportError):
                reply = say(client, text)
                assert reply.status_code in (201, 503)
                if reply.is_success:
                    acknowledged.append(text)

    with ThreadPoolExecutor(len(clients) * 2) as pool:
        writers = [pool.submit(write, client) for client in clients * 2]
        eventually(lambda: len(acknowledged) > 20)
        trouble()
        for writer in writers:
            writer.result()


def test_replicas_act_as_one_and_outlive_a_killed_one(start_replicas):
    (doomed, first), (_, second) = start_replicas()

    def set_plan(number):
        body = {"user_id": "u", "key": "plan", "text": f"Plan {number}", "occurred_at": f"{2000 + number}-01-01"}
        return succeeded((first, second)[number % 2].post("/v1/memories", json=body))

    with ThreadPoolExecutor(8) as pool:
        plans = list(pool.map(set_plan, range(12)))
    successors = [memory["superseded_by"] for memory in listed(first, "/v1/memories", status="all")][::-1]
    assert successors == [plan["id"] for plan in plans[1:]] + [None]

    succeeded(say(first, "I am allergic to walnuts."))
    answer = succeeded(second.post("/v1/queries", json={"user_id": "u", "text": "walnuts"}))
    succeeded(
        first.post("/v1/feedback", json={"id": answer["results"][0]["id"], "signal": 1, "query_id": answer["id"]})
    )
    assert "walnuts" in answer["results"][0]["text"]

    acknowledged = []
    write_until([first, second], doomed.kill, acknowledged)
    succeeded(second.post("/v1/consolidations", json={"user_id": "u"}))
    assert {event["text"] for event in listed(second, "/v1/events")} >= set(acknowledged)
    [allergy] = [memory for memory in listed(second, "/v1/memories") if "walnuts" in memory["text"]]
    history = succeeded(second.get(f"/v1/memories/{allergy['id']}/history"))["items"]
    assert "repeated" not in [item["action"] for item in history]


def test_a_crash_of_postgresql_loses_nothing_and_the_replicas_recover(only_postgresql, start_replicas):
    from bench.postgres import scratch_postgres

    with scratch_postgres() as server:
        clients = [client for _, client in start_replicas(RECALLD_DATABASE_URL=server.url)]
        acknowledged = []
        write_until(clients, lambda: server.control("restart", "immediate"), acknowledged)
        for client in clients:
            eventually(lambda client=client: is_up(client) and say(client, "Back again").is_success)
            assert {event["text"] for event in listed(client, "/v1/events")} >= set(acknowledged)


def test_a_service_holds_the_database_again_after_postgresql_restarts(only_postgresql, new_settings):
    from bench.postgres import scratch_postgres

    with scratch_postgres() as server, open_runtime(settings := new_settings(database_url=server.url)):
        server.control("restart", "immediate")
        with psycopg.connect(server.url, autocommit=True) as conn:
            eventually(lambda: conn.execute("SELECT 1 FROM pg_locks WHERE locktype = 'advisory'").fetchall())
        with open_store(settings) as other, other.in_use(alone=True) as unused:
            assert not unused


def test_a_service_waits_out_a_reindex_that_took_its_place(only_postgresql, new_settings, monkeypatch):
    settings, take, reindexing = new_settings(), postgresql._take, threading.Event()

    def is_refused():
        with suppress(Unavailable), runtime.database.read():
            return False
        return True

    def lose_the_race(conn, *lock):
        if conn.engine is runtime.database.engine:
            reindexing.wait(60)
            attempts.append(lock)
        return take(conn, *lock)

    with open_runtime(settings) as runtime, open_store(settings) as other:
        attempts = []
        monkeypatch.setattr(postgresql, "_take", lose_the_race)
        with other.connect() as conn:
            conn.exec_driver_sql(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_locks JOIN pg_database ON database = oid "
                "WHERE locktype = 'advisory' AND datname = current_database()"
            )
        with other.in_use(alone=True) as unused, other.write() as conn:
            assert unused
            reindexing.set()
            eventually(is_refused)
            state.put(conn, MODEL_STATE, "another model")
        attempts.clear()
        eventually(lambda: len(attempts) > 1)
        assert is_refused()
        with other.write() as conn:
            state.put(conn, MODEL_STATE, runtime.embedder.name)
        eventually(lambda: not is_refused())


def test_one_task_is_held_by_one_process_at_a_time(start_service, tmp_path):
    first, second = (start_service(data_dir=tmp_path).runtime.database for _ in range(2))
    with first.alone("some-task"), second.alone("some-task", wait=False) as held:
        assert not held
    with second.alone("some-task", wait=False) as held:
        assert held


@pytest.mark.parametrize(
    ("set_up", "cause"),
    [
        (["ALTER DATABASE {name} SET default_transaction_read_only = on"], "read-only"),
        (["ALTER DATABASE {name} SET role = pg_monitor"], "the database's owner"),
        (["CREATE SCHEMA aside", "CREATE EXTENSION vector SCHEMA aside"], "lacks pgvector"),
    ],
)
def test_a_postgresql_that_is_not_set_up_stops_the_start_with_the_cause(only_postgresql, new_settings, set_up, cause):
    settings = new_settings()
    with psycopg.connect(settings.database_url.get_secret_value(), autocommit=True) as conn:
        for statement in set_up:
            conn.execute(statement.format(name=conn.info.dbname))
    with pytest.raises(RecalldError, match=cause), open_store(settings):
        pass
