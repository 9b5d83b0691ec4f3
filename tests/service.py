"""A real service on loopback, and a client that fails loudly."""

import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from secrets import token_hex

import httpx
import uvicorn

from recalld.main import create_app
from recalld.services.core.runtime import Runtime, open_runtime
from recalld.services.upkeep import job_kinds
from recalld.store import owners


class Api:
    """`post`, `get`, `patch` and `delete` return the JSON of a success. `http` gives whole responses."""

    def __init__(self, service, key, tenant):
        self.service, self.key, self.tenant, self.url = service, key, tenant, service.url
        # Loading the system's certificates is slow, and plain HTTP needs none.
        headers = {"Authorization": f"Bearer {key}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=300, verify=False, trust_env=False)
        service.clients.append(self.http)

    def post(self, path, **body):
        return succeeded(self.http.post(path, json=body))

    def patch(self, path, **body):
        return succeeded(self.http.patch(path, json=body))

    def get(self, path, **parameters):
        return succeeded(self.http.get(path, params=parameters))

    def delete(self, path, **parameters):
        return succeeded(self.http.delete(path, params=parameters))

    def every(self, path, **parameters):
        page = self.get(path, **parameters)
        yield from page["items"]
        while page["next_cursor"]:
            page = self.get(path, **parameters, cursor=page["next_cursor"])
            yield from page["items"]

    def remember(self, text, **fields):
        """These helpers act for the user `u`, unless they are given another owner."""
        return self.post("/v1/memories", text=text, **with_owner(fields))

    def say(self, *messages, **fields):
        messages = [{"role": "user", "content": each} if isinstance(each, str) else each for each in messages]
        return self.post("/v1/events", messages=messages, **with_owner(fields))["events"]

    def ask(self, text, **fields):
        return self.post("/v1/queries", text=text, **with_owner(fields))

    def found(self, text, **fields):
        return [result["text"] for result in self.ask(text, **fields)["results"]]

    def memory(self, memory):
        return self.get(f"/v1/memories/{memory['id']}")

    def memories(self, **parameters):
        return list(self.every("/v1/memories", **with_owner(parameters)))

    def finish_jobs(self):
        with self.service.runtime.database.read() as conn:
            found = owners.page(conn, self.tenant, only=None)
        for owner in found:
            job_kinds.finish_all(self.service.runtime, owner.number)

    def with_key(self, **grant):
        """A client of the same tenant, with a key that is bound or read-only."""
        return self.service.tenant(self.tenant, **grant)


@dataclass
class Service:
    runtime: Runtime
    url: str
    clients: list

    @property
    def admin(self):
        return Api(self, self.runtime.admin_key, "default")

    def tenant(self, name=None, **grant):
        name = name or f"tenant-{token_hex(4)}"
        return Api(self, self.admin.post("/v1/keys", tenant=name, **grant)["key"], name)

    def close_clients(self):
        while self.clients:
            self.clients.pop().close()


@contextmanager
def running(settings):
    with open_runtime(settings) as runtime, socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(create_app(runtime), log_config=None, ws="none", access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started or not thread.is_alive())
        service = Service(runtime, f"http://127.0.0.1:{listener.getsockname()[1]}", [])
        try:
            yield service
        finally:
            service.close_clients()
            server.should_exit = True
            thread.join()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result


def succeeded(response):
    assert response.is_success, f"{response.status_code}: {response.text}"
    return response.json() if response.content else None


def with_owner(fields):
    return fields if fields.keys() & {"user_id", "space_id", "space_ids"} else {"user_id": "u", **fields}


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
