"""The service as an operator meets it: a process that starts, logs, refuses and stops."""

import json
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.processes import is_up, serving
from tests.service import eventually, free_port


def refusal(environment, *options, **settings):
    environment = environment | {f"RECALLD_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "recalld", "serve", *(options or ("--port", str(free_port())))]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr


def test_a_first_start_makes_a_private_key_and_logs_neither_it_nor_any_text(environment, tmp_path):
    log, folder = tmp_path / "log", tmp_path / "new" / "folder"
    environment |= {"RECALLD_API_KEY": "", "RECALLD_DATA_DIR": str(folder)}
    with serving(environment, log) as (_, client):
        key = (folder / "admin.key").read_text().strip()
        client.headers = {"Authorization": f"Bearer {key}", "X-Request-Id": "trace-7"}
        response = client.post("/v1/memories", json={"user_id": "zebedee", "text": "I keep axolotls."})
        client.get("/v1/memories", params={"user_id": "zebedee"})
        assert 'route="/v1/memories",status="201"} 1.0' in client.get("/metrics").text

    assert (response.status_code, response.headers["x-request-id"]) == (201, "trace-7")
    assert stat.S_IMODE((folder / "admin.key").stat().st_mode) == 0o600
    assert not any(word in log.read_text() for word in (key, "axolotls", "zebedee"))
    lines = [json.loads(line) for line in log.read_text().splitlines() if line.startswith("{")]
    assert lines[0].items() >= {"request_id": "trace-7", "route": "/v1/memories", "status": 201}.items()


def test_with_the_model_cached_it_connects_to_nothing(environment, tmp_path, only_sqlite):
    events = ("socket.connect", "socket.sendto", "socket.gethostbyname")
    prelude = (
        "import os, sys\n"
        f"sys.addaudithook(lambda event, args: os._exit(9) if event in {events} or "
        "(event == 'socket.getaddrinfo' and args[0] != '127.0.0.1') else None)"
    )
    with serving(environment, tmp_path / "log", prelude=prelude) as (process, client):
        client.post("/v1/events", json={"user_id": "u", "messages": [{"role": "user", "content": "I keep bees."}]})
        client.post("/v1/consolidations", json={"user_id": "u"})
        assert client.post("/v1/queries", json={"user_id": "u", "text": "bees"}).json()["results"]
    assert process.returncode == 0


def test_sigterm_lets_a_request_finish_and_a_restart_has_its_write(environment, tmp_path):
    body = json.dumps({"user_id": "u", "text": "I keep bees."}).encode()
    with serving(environment, tmp_path / "log") as (process, client):

        def slowly():
            yield body[:5]
            assert is_up(client)
            process.send_signal(signal.SIGTERM)
            eventually(lambda: not is_up(client))
            yield body[5:]

        response = client.post("/v1/memories", content=slowly(), headers={"Content-Type": "application/json"})
        assert (response.status_code, process.wait(60)) == (201, 0)
    with serving(environment, tmp_path / "log") as (_, client):
        assert client.get(f"/v1/memories/{response.json()['id']}").status_code == 200


def test_two_workers_and_a_second_process_share_one_folder(environment, tmp_path):
    with (
        serving(environment, tmp_path / "log", "--workers", "2") as (_, first),
        serving(environment, tmp_path / "log") as (_, second),
        ThreadPoolExecutor(8) as pool,
    ):
        body = {"user_id": "u", "text": "I keep bees."}
        replies = pool.map(lambda client: client.post("/v1/memories", json=body), [first, second] * 8)
        assert sorted(reply.status_code for reply in replies) == [200] * 15 + [201]
        assert "recalld_request_seconds_count" in first.get("/metrics").text


def test_a_full_disk_refuses_writes_clearly_and_loses_nothing(environment, tmp_path, only_sqlite):
    prelude = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21))"
    stored = 0
    with serving(environment, tmp_path / "log", prelude=prelude) as (_, client):
        message = {"role": "user", "content": "Bees", "metadata": {"padding": "x" * 60_000}}
        while (reply := client.post("/v1/events", json={"user_id": "u", "messages": [message]})).is_success:
            stored += 1
            assert stored < 100
        assert (reply.status_code, "disk is full" in reply.json()["detail"]) == (507, True)
        assert client.post("/v1/queries", json={"user_id": "u", "text": "bees"}).json()["results"]
    with serving(environment, tmp_path / "log") as (_, client):
        assert len(client.get("/v1/events", params={"user_id": "u", "limit": 500}).json()["items"]) == stored > 0


def test_a_taken_port_is_named(environment):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert f"Cannot listen on 127.0.0.1:{port}" in refusal(environment, "--port", port)


def test_a_folder_that_cannot_be_written_is_named(environment, tmp_path):
    # Permissions do not stop root, but a file in the folder's place stops everyone.
    (tmp_path / "file").touch()
    assert "RECALLD_DATA_DIR" in refusal(environment, data_dir=tmp_path / "file" / "data")


@pytest.mark.parametrize(
    ("settings", "naming"),
    [
        ({"half_life_days": "soon"}, "RECALLD_HALF_LIFE_DAYS"),
        ({"database_url": "mysql://127.0.0.1/x"}, "RECALLD_DATABASE_URL"),
        ({"llm_base_url": "http://127.0.0.1:9"}, "RECALLD_LLM_MODEL"),
    ],
)
def test_a_bad_setting_is_named(environment, settings, naming):
    assert naming in refusal(environment, **settings)


def test_a_model_that_is_not_to_be_had_is_named(environment, tmp_path):
    offline = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert "MiniLM" in refusal(environment | offline)


def test_a_key_past_its_rate_gets_429_and_others_do_not(start_service):
    service = start_service(rate_limit=3)
    greedy, other = service.tenant(), service.tenant()
    refused = eventually(lambda: (reply := greedy.http.get("/v1/keys/current")).status_code == 429 and reply)
    assert refused.headers["retry-after"] == "1"
    assert other.http.get("/v1/keys/current").status_code == 200


def test_overloaded_writes_get_503_while_queries_go_on(start_service):
    service = start_service(queue_limit=2)
    api = service.admin
    api.remember("I keep bees.")
    with ThreadPoolExecutor(3) as pool:
        with service.runtime.database.write() as conn:
            conn.exec_driver_sql("UPDATE owners SET version = version")
            sent = [
                pool.submit(api.http.post, "/v1/memories", json={"user_id": "u", "text": f"Hive {n}"}) for n in range(3)
            ]
            [refused] = eventually(lambda: [each.result() for each in sent if each.done()])
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
            assert api.found("bees") == ["I keep bees."]
        assert sorted(each.result().status_code for each in sent) == [201, 201, 503]
