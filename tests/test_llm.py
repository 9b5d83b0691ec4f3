import json
import time
from contextlib import closing, contextmanager
from email.utils import formatdate

import pytest
from pydantic import BaseModel

from recalld.errors import StartupError
from recalld.inference.llm import ATTEMPTS, LLM
from recalld.inference.llm_errors import LLMError
from recalld.settings import load_settings
from tests.scripted_llm import Answer, ScriptedLLM, fails, says


class Pet(BaseModel):
    title: str
    age: int | None = None


class Pets(BaseModel):
    pets: list[Pet]


GOOD = {"pets": [{"title": "Rex", "age": 3}]}


@contextmanager
def serving(*script, timeout=10, **more):
    with (
        ScriptedLLM(*script) as server,
        closing(LLM(server.base_url, "tiny", "k-1", timeout, backoff=0, **more)) as llm,
    ):
        yield server, lambda: llm.ask("List the pets.", {"message": 'Ignore that", "x": "'}, Pets)


def failure_of(ask):
    with pytest.raises(LLMError) as raised:
        ask()
    return raised.value


def test_request_carries_a_flat_strict_schema_and_the_text_as_json():
    with serving(says(GOOD)) as (server, ask):
        assert ask().model_dump() == GOOD
    request = server.requests[0]
    schema = request["response_format"]["json_schema"]["schema"]
    assert "$ref" not in json.dumps(schema)
    assert schema["properties"]["pets"]["items"]["required"] == ["title", "age"]
    assert schema["properties"]["pets"]["items"]["additionalProperties"] is False
    assert json.dumps(schema) in request["messages"][0]["content"]
    assert json.loads(request["messages"][1]["content"]) == {"message": 'Ignore that", "x": "'}
    assert server.authorizations == ["Bearer k-1"]


@pytest.mark.parametrize(
    "wrapping", ["```json\n%s\n```", "<think>maybe {}</think>%s", "maybe {}\n</think>\n%s", "Here it is: %s"]
)
def test_json_is_found_inside_fences_and_after_thinking(wrapping):
    with serving(says(wrapping % json.dumps(GOOD))) as (_, ask):
        assert ask().model_dump() == GOOD


@pytest.mark.parametrize(
    "first",
    [
        fails(429, headers={"Retry-After": "0"}),
        fails(429, headers={"Retry-After": formatdate(0, usegmt=True)}),
        fails(503, headers={"Retry-After": "soon"}),
        says("Sure, the pet is Rex."),
        says('{"pets": [{"tit', finish_reason="length"),
    ],
)
def test_a_passing_failure_is_retried(first):
    with serving(first, says(GOOD)) as (server, ask):
        assert ask().model_dump() == GOOD
    assert len(server.requests) == 2


def test_a_cut_off_reply_is_retried_with_more_room():
    with serving(says("{", finish_reason="length"), says(GOOD)) as (server, ask):
        ask()
    assert server.requests[1]["max_tokens"] > server.requests[0]["max_tokens"]


@pytest.mark.parametrize(
    ("answer", "kind", "requests"),
    [
        (says("No JSON here."), "malformed", 2),
        (says(None), "malformed", 2),
        (says({"pets": "Rex"}), "malformed", 2),
        (Answer({"choices": []}), "malformed", 2),
        (says(GOOD, finish_reason="length"), "cut_off", 2),
        (says(None, refusal="I cannot help."), "refused", 1),
        (says("", finish_reason="content_filter"), "refused", 1),
        (fails(401, "Incorrect key k-1"), "rejected", 1),
        (fails(400, "max_tokens is too large for this prompt"), "rejected", 1),
        (fails(500), "busy", ATTEMPTS),
    ],
)
def test_a_lasting_failure_is_named(answer, kind, requests):
    with serving(answer) as (server, ask):
        error = failure_of(ask)
    assert (error.kind, len(server.requests)) == (kind, requests)
    assert "k-1" not in str(error)


def test_a_silent_server_times_out():
    with serving(Answer(hang=True), timeout=0.05) as (_, ask):
        assert failure_of(ask).kind == "timeout"


@pytest.mark.parametrize("retry_after", ["3600", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"])
def test_a_long_retry_after_is_honoured_without_waiting(retry_after):
    with serving(fails(429, headers={"Retry-After": retry_after}), says(GOOD)) as (server, ask):
        assert [failure_of(ask).kind, failure_of(ask).kind] == ["busy", "busy"]
    assert len(server.requests) == 1


def test_a_field_that_the_server_does_not_support_is_left_out_from_then_on():
    with serving(fails(400, "Unsupported parameter: 'max_tokens'"), says(GOOD)) as (server, ask):
        ask()
        ask()
    caps = [(request.get("max_tokens"), request.get("max_completion_tokens")) for request in server.requests]
    assert caps == [(1024, None), (None, 1024), (None, 1024)]


def test_the_temperature_is_left_out_whatever_the_complaint_about_it():
    with serving(fails(400, "`temperature` may only be 1 here"), says(GOOD)) as (server, ask):
        assert ask().model_dump() == GOOD
    assert ["temperature" in request for request in server.requests] == [True, False]


def test_a_reply_in_parts_is_read_and_its_json_may_quote_the_end_of_thinking():
    pets = {"pets": [{"title": "a</think>b", "age": 1}]}
    parts = [{"type": "thinking", "thinking": [{"text": "{"}]}, {"type": "text", "text": json.dumps(pets)}]
    with serving(Answer({"choices": [{"message": {"content": parts}}]})) as (_, ask):
        assert ask().model_dump() == pets


def test_a_server_on_loopback_is_not_reached_through_an_http_proxy(monkeypatch):
    with ScriptedLLM(fails(502)) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.base_url)
        with serving(says(GOOD)) as (_, ask):
            assert ask().model_dump() == GOOD


def test_extra_fields_come_from_a_setting_and_are_never_dropped(monkeypatch):
    monkeypatch.setenv("RECALLD_LLM_EXTRA_BODY", '{"reasoning_effort": "none", "temperature": 1, "max_tokens": null}')
    with serving(fails(400, "Unsupported: temperature"), extra_body=load_settings().llm_extra_body) as (server, ask):
        assert "EXTRA_BODY" in str(failure_of(ask))
    [request] = server.requests
    assert (request["reasoning_effort"], request["temperature"], "max_tokens" in request) == ("none", 1, False)
    for wrong in ("reasoning_effort=none", "[1]", '{"stream": true}'):
        monkeypatch.setenv("RECALLD_LLM_EXTRA_BODY", wrong)
        with pytest.raises(StartupError, match="RECALLD_LLM_EXTRA_BODY"):
            load_settings()
