"""Replies tell the truth when the service stops or a scrub finds the disk full."""

import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from recalld.errors import Stopping, StorageFull
from recalld.services.core import scrubbing
from recalld.services.core.runtime import open_runtime
from recalld.store import state
from tests.processes import serving
from tests.service import eventually

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n"
# Each write waits where its text says: inside the embedder, in code that nothing interrupts, or after its commit.
WAITING_WRITES = """
import sys, time
from recalld import shutdown
from recalld.services.events import service as events
shutdown.FINISH_SECONDS, shutdown.CANCEL_SECONDS, shutdown.EXIT_SECONDS = 1, 4, 6
store = events.store

def waiting(runtime, caller, request):
    place = request.messages[0].text
    stored = store(runtime, caller, request) if place == "committed" else None
    print("waiting", file=sys.stderr, flush=True)
    while place == "embedding":
        runtime.embedder.embed([place])
    time.sleep(600 if place == "stuck" else 0)
    runtime.pools.stopping.wait()
    time.sleep(0.5)
    return stored or store(runtime, caller, request)

events.store = waiting
"""


@pytest.fixture
def runtime(new_settings):
    with open_runtime(new_settings()) as opened:
        yield opened


def test_at_sigterm_exactly_the_writes_that_succeed_are_stored(environment, tmp_path):
    log, places = tmp_path / "log", ["committed", "embedding", "stuck", "late", "queued"]
    with serving(environment, log, prelude=WAITING_WRITES) as (process, client), ThreadPoolExecutor(5) as pool:
        sent = []
        for place in places:
            body = {"user_id": "u", "messages": [{"role": "user", "content": place}]}
            sent.append(pool.submit(client.post, "/v1/events", json=body))
            eventually(lambda: log.read_text().count("waiting") == min(len(sent), 4))
        # The last write gets no thread, so a round trip gives it time to arrive.
        client.post("/v1/queries", json={"user_id": "u", "text": "anything"})
        process.send_signal(signal.SIGTERM)
        assert [each.result().status_code for each in sent] == [201, 503, 503, 503, 503]
        assert process.wait(60) == 0
    with serving(environment, log) as (_, client):
        stored = client.get("/v1/events", params={"user_id": "u"}).json()["items"]
    assert [each["text"] for each in stored] == ["committed"]


@pytest.mark.parametrize("statement", [ENDLESS, "SELECT 1", None], ids=["in one", "between two", "after the last"])
def test_an_open_write_is_rolled_back_wherever_it_is_among_its_statements(runtime, statement):
    begun, stopped = threading.Event(), threading.Event()

    def write():
        with runtime.database.write() as conn:
            state.put(conn, "note", "unfinished")
            begun.set()
            while statement:
                conn.exec_driver_sql(statement).all()
            stopped.wait()

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        begun.wait()
        # Repeated, as the endless statement may not have begun.
        eventually(lambda: runtime.database.stop_writing() or stopped.set() or writing.done())
    assert isinstance(writing.exception(), Stopping)
    with pytest.raises(Stopping), runtime.database.write():
        pass
    with runtime.database.read() as conn:
        assert state.get(conn, "note") is None


@pytest.mark.parametrize("foreseen", [True, False])
def test_a_scrub_on_a_full_disk_says_so_frees_its_log_and_stays_due(only_sqlite, runtime, monkeypatch, foreseen):
    database, log = runtime.database, runtime.settings.data_dir / "recalld.db-wal"
    with database.write() as conn:
        state.put(conn, "padding", "x" * 2**20)
        scrubbing.request(conn)
    with database.connect() as conn:
        conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()

    def run_out_of_space(_conn, cursor, statement, parameters, *_):
        """In place of VACUUM, spill megabytes into the log and then fail."""
        if statement != "VACUUM":
            return statement, parameters
        cursor.execute("PRAGMA max_page_count = 3000")
        return "INSERT INTO state VALUES ('filler', randomblob(20000000))", parameters

    with monkeypatch.context() as patch:
        if foreseen:
            usage = shutil.disk_usage(log.parent)._replace(free=1000)
            patch.setattr(shutil, "disk_usage", lambda _: usage)
        else:
            event.listen(database.engine, "before_cursor_execute", run_out_of_space, retval=True)
        with pytest.raises(StorageFull, match="too full for the scrub"):
            scrubbing.scrub(runtime)
    assert log.stat().st_size == 0
    with database.read() as conn:
        assert scrubbing.is_due(conn)
