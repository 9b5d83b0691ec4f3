import asyncio
import subprocess
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

import httpx
import pytest

from bench.upstream import Reply, Upstream
from recalld import AsyncClient, Client, errors
from recalld.client import Unreachable, connections
from recalld.client.operations import _Operations
from recalld.schemas.events import Message
from recalld.schemas.memories import NewMemory
from tests.service import free_port

BUSY = b'{"title": "Service Unavailable", "status": 503, "detail": "Retry shortly."}'


@pytest.fixture
def client(api):
    with Client(api.url, api.key) as client:
        yield client


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(connections, "time", SimpleNamespace(sleep=seconds.append))
    return seconds


def test_store_query_and_feedback(client):
    stored = client.store(user_id="u", text="I live in Oslo.", occurred_at=datetime(2024, 5, 1, tzinfo=UTC))
    answer = client.query(user_id="u", text="Where do I live?")
    assert (answer.results[0].id, answer.results[0].occurred_at.year) == (stored.id, 2024)
    rated = client.feedback(id=stored.id, query_id=answer.id, correction="I live in Bergen.")
    assert (rated.status, rated.correction.text) == ("superseded", "I live in Bergen.")
    assert "Bergen" in client.context(user_id="u", text="Where do I live?").text


def test_the_async_client_has_the_same_methods(api):
    async def use():
        async with AsyncClient(api.url, api.key) as client:
            await asyncio.gather(*(client.store(user_id="u", text=f"Order {n} shipped.") for n in range(3)))
            with pytest.raises(errors.NotFound):
                await client.get_memory("unknown")
            async with client.stream("GET", "/healthz") as response:
                assert b"ok" in await response.aread()
            return [memory.text async for memory in client.list_memories(user_id="u", limit=2)]

    assert sorted(asyncio.run(use())) == [f"Order {n} shipped." for n in range(3)]


def test_shapes_may_stand_for_dictionaries_and_a_listing_covers_every_page(client):
    client.store_memories(memories=[NewMemory(user_id="u", text="I like tea.", pinned=True)])
    client.store_memories(memories=[NewMemory(user_id="u", text="I like tea.")])
    assert [memory.pinned for memory in client.list_memories(user_id="u")] == [True]
    messages = [Message(role="user", content="One"), {"role": "assistant", "content": "Two"}] * 2
    client.store_events(user_id="u", messages=messages)
    assert [event.text for event in client.list_events(user_id="u", limit=3)] == ["One", "Two"] * 2


def test_every_method_is_a_route_of_the_api(api):
    paths = api.get("/openapi.json")["paths"]
    routes = [getattr(each, "route", each) for name, each in vars(_Operations).items() if not name.startswith("_")]
    assert routes
    assert [
        route.path for route in routes if route.method.lower() not in paths.get(route.path.format("{id}"), {})
    ] == []


def test_a_refusal_is_raised_with_the_services_words(client):
    with pytest.raises(errors.Invalid, match="txet: unknown field"):
        client.store(user_id="u", txet="I live in Oslo.")
    with pytest.raises(TypeError, match="only keywords"):
        client.store("I live in Oslo.", user_id="u")
    with pytest.raises(errors.Invalid, match="JSON"):
        client.store(user_id="u", text="half an emoji: \ud83d")


@pytest.mark.parametrize("id", ["", "..", "../events", "?user_id=u&session_id=s"])
def test_an_id_stays_an_id(client, id):
    client.store_events(user_id="u", session_id="s", messages=[{"role": "user", "content": "Hi"}])
    with pytest.raises((errors.Invalid, errors.NotFound), match=r"\bid\b"):
        client.erase_event(id)
    assert len(list(client.list_events(user_id="u"))) == 1


def test_a_write_whose_reply_is_lost_is_sent_again_and_stored_once(api, waits):
    class Lossy(Upstream):
        def answer(self, request):
            self.received.append(request)
            response = api.http.post(request.path, content=request.raw, headers=request.headers)
            if len(self.received) == 1:
                raise ConnectionResetError
            return Reply(response.content, response.status_code)

    with Lossy() as relay, Client(relay.url.removesuffix("/v1"), api.key) as client:
        stored = client.store_events(user_id="u", messages=[{"role": "user", "content": "Hi"}])
        assert len(relay.received) == 2
        assert [event["id"] for event in api.every("/v1/events", user_id="u")] == [stored.events[0].id]
        relay.received.clear()
        with pytest.raises(Unreachable, match="may have been carried out"):
            client.erase_event(stored.events[0].id)
        assert len(relay.received) == 1


def test_it_waits_as_long_as_a_busy_service_asks_and_then_gives_up(waits):
    with Upstream() as busy, Client(busy.url, "key", retries=2) as client:
        busy.script = [Reply(BUSY, 503, {"Retry-After": "4"})] * 3 + [Reply(b"<html>", 500)]
        with pytest.raises(errors.Unavailable, match="Retry shortly"):
            client.store(user_id="u", text="Hi")
        assert [int(seconds) for seconds in waits] == [4, 4]
        with pytest.raises(errors.RecalldError, match="500 Internal Server Error, but not as recalld does"):
            client.store(user_id="u", text="Hi")
        assert len(busy.received) == 4


def test_a_service_that_is_down_is_named(waits):
    url = f"http://127.0.0.1:{free_port()}"
    with Client(url, "key") as client, pytest.raises(Unreachable, match=f"{url}.*recalld serve"):
        client.get_stats()


def test_the_key_file_is_found_and_goes_to_the_configured_url_alone(api, tmp_path, monkeypatch):
    monkeypatch.setenv("RECALLD_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("RECALLD_URL", api.url)
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.delenv("no_proxy", raising=False)
    with pytest.raises(errors.Unauthorized, match="no key in"):
        Client()
    (tmp_path / "admin.key").write_text(f"{api.key}\r\n")
    for url in (None, f"{api.url}/"):
        with Client(url) as client:
            assert client.get_current_key().tenant == api.tenant
    with pytest.raises(errors.Unauthorized, match="goes only to"):
        Client(str(httpx.URL(api.url).copy_with(port=free_port())))


def test_the_client_imports_nothing_of_the_service_and_the_service_nothing_of_the_extras():
    def loaded(statement):
        program = f"import sys; {statement}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", program], text=True).split())

    assert not loaded("from recalld import Client") & {"numpy", "sqlalchemy", "fastapi", "pydantic_settings"}
    assert not loaded("from recalld.main import create_app; create_app()") & {"mcp", "httpx", "langchain_core"}
