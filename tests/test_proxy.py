import json
import threading
from base64 import urlsafe_b64encode

import openai
import pytest

from bench.upstream import DONE, Reply, completion, event
from tests.proxied import CALL, PEANUTS, QUESTION, UPSTREAM_KEY, Proxy, alternating, openai_client
from tests.service import eventually, free_port


@pytest.mark.parametrize("stream", [False, True])
def test_what_is_said_in_one_chat_is_in_the_next_ones_prompt(proxy, stream):
    proxy.send(PEANUTS, reply="Je m'en souviendrai, ça va.", stream=stream)
    assert [(each["role"], each["text"]) for each in proxy.events()] == [
        ("user", PEANUTS),
        ("assistant", "Je m'en souviendrai, ça va."),
    ]
    proxy.send(QUESTION, stream=stream)
    assert "peanuts" in proxy.context
    proxy.send(QUESTION, user="somebody else")
    assert proxy.context == ""


@pytest.mark.parametrize("role", ["system", "developer"])
@pytest.mark.parametrize("content", ["Be brief.", [{"type": "text", "text": "Be brief."}]])
def test_pins_follow_the_callers_own_instructions_which_are_not_recorded(proxy, role, content):
    proxy.api.remember(PEANUTS, pinned=True)
    proxy.create([{"role": role, "content": content}, *alternating(QUESTION)])
    first, *rest = proxy.sent["messages"]
    assert (first["role"], rest) == (role, alternating(QUESTION))
    assert json.dumps(first).index("Be brief.") < json.dumps(first).index("peanuts")
    assert proxy.texts() == [QUESTION, "Noted."]


def test_a_prompt_differs_from_the_last_only_from_the_previous_question_on(proxy):
    proxy.api.remember(PEANUTS, pinned=True)
    facts = {"What bike do I have?": "Brompton", "Where does my sister live?": "Tromsø", "What do I play?": "oboe"}
    for text in ("My bike is a red Brompton.", "My sister lives in Tromsø.", "I play the oboe."):
        proxy.api.remember(text)
    history, before = [], []
    for question, answer in facts.items():
        proxy.send(*history, question)
        system, *earlier, last = proxy.sent["messages"]
        assert ([system, *earlier][: len(before)], earlier) == (before, alternating(*history, question)[:-1])
        assert ("peanuts" in system["content"], "peanuts" in last["content"]) == (True, False)
        assert (answer in last["content"], last["content"].endswith(f"\n\n{question}")) == (True, True)
        history, before = [*history, question, "Noted."], [system, *earlier]
    assert proxy.texts() == history


def test_unknown_fields_pass_both_ways_and_none_of_our_headers_go_upstream(proxy):
    proxy.api.remember(PEANUTS, pinned=True)
    reply = completion({"content": "Peanuts."}, vendor={"cost": 0.25})
    reply.headers = {"X-RateLimit-Remaining-Requests": "7", "Set-Cookie": "who=u"}
    proxy.upstream.script.append(reply)
    body = {"model": "m", "messages": alternating(QUESTION), "top_k": 3, "vendor": {"é": [1e-7, None]}}
    ours = {"X-Recalld-User": "u", "X-Recalld-Session": "s", "X-OpenWebUI-User-Email": "u@example.com", "Cookie": "a=b"}
    response = proxy.api.http.post("/v1/chat/completions", json=body, headers=ours)
    assert response.content == reply.body
    assert response.headers["X-RateLimit-Remaining-Requests"] == "7"
    assert "Set-Cookie" not in response.headers
    assert {**proxy.sent, "messages": proxy.sent["messages"][1:]} == body
    proxy.send("Hello")
    for request in proxy.upstream.received[-2:]:
        assert request.headers.keys() == {"host", "content-type", "content-length", "user-agent", "authorization"}
        assert request.headers["authorization"] == f"Bearer {UPSTREAM_KEY}"


def test_a_stream_passes_byte_for_byte_however_it_is_cut(proxy):
    whole = b": ping\r\n\r\n" + event({"content": "Grüße, "}) + event({"content": "世界"}, "stop") + DONE + b": bye"
    proxy.upstream.script.append(Reply([whole[start : start + 7] for start in range(0, len(whole), 7)]))
    body = {"user": "u", "messages": alternating("Hi"), "stream": True}
    assert proxy.api.http.post("/v1/chat/completions", json=body).content == whole
    assert proxy.texts() == ["Hi", "Grüße, 世界"]


def test_the_first_token_comes_before_the_upstream_ends_and_an_abort_keeps_only_the_users_message(proxy):
    left, stopped = threading.Event(), threading.Event()

    def endless():
        try:
            yield event({"content": "Once"})
            while not left.wait(60) or not stopped.wait(0.01):
                yield event({"content": " more"})
        finally:
            stopped.set()

    proxy.upstream.script.append(Reply(endless()))
    with proxy.create(alternating("Tell a story."), stream=True) as stream:
        assert next(stream).choices[0].delta.content == "Once"
    left.set()
    assert stopped.wait(60)
    assert eventually(proxy.texts) == ["Tell a story."]
    proxy.send("Tell a story.", "Once", "Shorter, please.")
    assert proxy.chats() == [["Tell a story.", "Shorter, please.", "Noted."]]


def test_a_stream_that_breaks_off_is_an_error_and_its_half_is_not_recorded(proxy):
    def breaking():
        yield event({"content": "Half a"})
        raise ConnectionResetError

    with pytest.raises(openai.APIError, match="no whole reply"):
        proxy.send("Hi", reply=Reply(breaking()), stream=True)
    assert proxy.texts() == ["Hi"]


def test_a_round_of_tool_calls_is_one_turn(proxy):
    tools = [{"type": "function", "function": {"name": "weather", "parameters": {}}}]
    asking = completion({"content": None, "tool_calls": [CALL]}, "tool_calls")
    message = proxy.send("Is it warm in Lyon?", reply=asking, tools=tools).choices[0].message
    assert message.tool_calls[0].model_dump() == CALL
    result = {"role": "tool", "tool_call_id": "call_1", "content": "My name is Tool. 31 degrees."}
    history = [*alternating("Is it warm in Lyon?"), message.model_dump(exclude_none=True), result]
    proxy.upstream.script.append("Yes.")
    proxy.create(history, tools=tools)
    assert (proxy.sent["messages"], proxy.sent["tools"]) == (history, tools)
    proxy.create([*history, *alternating("Yes.", "Thanks")])
    assert proxy.chats() == [["Is it warm in Lyon?", "Yes.", "Thanks", "Noted."]]


@pytest.mark.parametrize("stream", [False, True])
def test_an_upstream_error_passes_unchanged_and_records_nothing(proxy, stream):
    body = b'{"error": {"message": "Slow down", "code": "rate_limit_exceeded"}}'
    with pytest.raises(openai.RateLimitError) as refusal:
        proxy.send("Hi", reply=Reply(body, 429, {"Retry-After": "9"}), stream=stream)
    assert (refusal.value.response.content, refusal.value.response.headers["Retry-After"]) == (body, "9")
    assert proxy.texts() == []


def test_models_are_the_upstreams(proxy):
    assert [model.id for model in proxy.openai.models.list()] == ["m"]
    assert proxy.openai.models.retrieve("m").id == "m"
    with pytest.raises(openai.NotFoundError, match="lists no model"):
        proxy.openai.models.retrieve("org/other")


def test_embeddings_pass_through(proxy):
    proxy.upstream.script.append(Reply(b'{"data": [{"embedding": [0.5], "index": 0}]}'))
    assert proxy.openai.embeddings.create(model="e", input=PEANUTS).data[0].embedding == [0.5]
    assert (proxy.upstream.received[-1].path, proxy.sent["input"]) == ("/v1/embeddings", PEANUTS)
    assert proxy.api.get("/v1/owners")["items"] == []


def test_any_other_path_or_method_is_refused_in_openais_form(proxy):
    for call in (lambda: proxy.openai.moderations.create(input="x"), lambda: proxy.openai.responses.retrieve("r")):
        with pytest.raises(openai.NotFoundError) as refusal:
            call()
        assert "it serves chat/completions, responses" in refusal.value.body["message"]
    assert "method" in proxy.api.http.get("/v1/chat/completions").json()["error"]["message"]


def test_a_web_page_and_an_azure_client_are_served(proxy):
    page = {"Origin": "https://chat.example"}
    asking = {**page, "Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    preflight = proxy.api.http.options("/v1/chat/completions", headers=asking | {"Authorization": ""})
    assert (preflight.status_code, preflight.headers["Access-Control-Allow-Headers"]) == (200, "authorization")
    body = {"user": "u", "messages": alternating("Hi")}
    for key, status in ((proxy.api.key, 200), ("wrong", 401)):
        headers = page | {"Authorization": f"Bearer {key}"}
        response = proxy.api.http.post("/v1/chat/completions?api-version=2024-10-21", json=body, headers=headers)
        assert (response.status_code, response.headers["Access-Control-Allow-Origin"]) == (status, "*")
    assert "Access-Control-Allow-Origin" not in proxy.api.http.get("/v1/owners", headers=page).headers


def test_a_user_may_be_named_in_latin_1_or_by_open_webuis_token(proxy):
    token = f"e30.{urlsafe_b64encode(json.dumps({'sub': 'webui'}).encode()).decode().rstrip('=')}.signature"
    for headers in ({"X-Recalld-User": "José".encode("latin-1")}, {"X-OpenWebUI-User-Jwt": token}):
        proxy.api.http.post("/v1/chat/completions", json={"messages": alternating("Hi")}, headers=headers)
    assert [proxy.texts(user) for user in ("José", "webui")] == [["Hi", "Noted."]] * 2


@pytest.mark.parametrize(
    ("reply", "kept"),
    [("They want {x}.\n</think>\n\nA cat.", "A cat."), ("Close it with `</think>`.", "Close it with `</think>`.")],
)
def test_reasoning_whose_opening_tag_was_in_the_prompt_is_not_recorded(proxy, reply, kept):
    proxy.send("Hi", reply=reply)
    assert proxy.texts() == ["Hi", kept]


def test_the_user_is_the_keys_then_the_headers_then_the_bodys(proxy):
    proxy.send("One", headers={"X-OpenWebUI-User-Id": "webui"})
    body = {"user": "u", "messages": alternating("Two")}
    headers = {"X-Recalld-User": "zoë".encode(), "X-OpenWebUI-User-Id": "webui"}
    proxy.api.http.post("/v1/chat/completions", json=body, headers=headers)
    Proxy(proxy.api.with_key(user_id="bound"), proxy.upstream).send("Three", headers={"X-Recalld-User": "webui"})
    first_texts = {user: proxy.texts(user)[::2] for user in ("webui", "zoë", "bound", "u")}
    assert first_texts == {"webui": ["One"], "zoë": ["Two"], "bound": ["Three"], "u": []}


@pytest.mark.parametrize("user", ["", "{{LIBRECHAT_USER_ID}}", "webui-{{USER_ID}}", "${env:USER}"])
def test_a_request_without_an_owner_is_refused_before_the_upstream(proxy, user):
    before = len(proxy.upstream.received)
    with pytest.raises(openai.UnprocessableEntityError) as refusal:
        proxy.send("Hi", user=openai.omit, headers={"X-Recalld-User": user})
    assert "Set `user`" in refusal.value.body["message"]
    assert len(proxy.upstream.received) == before


def test_spaces_come_from_the_key_or_a_header_and_a_read_only_key_records_nothing(proxy):
    proxy.api.remember("Refunds are possible for 30 days.", space_id="shop")
    reader = Proxy(proxy.api.with_key(user_id="u", read_space_ids=["shop"], read_only=True), proxy.upstream)
    reader.send("For how many days are refunds possible?")
    assert "30 days" in proxy.context
    assert proxy.texts() == []
    proxy.send("For how many days are refunds possible?", headers={"X-Recalld-Spaces": "other, shop"})
    assert "30 days" in proxy.context
    with pytest.raises(openai.PermissionDeniedError):
        reader.send("Hi", headers={"X-Recalld-Spaces": "other"})


def test_chats_of_two_scopes_share_nothing_though_they_open_alike(proxy):
    for scope, locker in (("shop", "4417"), ("blog", "9021")):
        reply = f"The spare cable is in locker {locker}."
        proxy.send("Where is the spare cable?", reply=reply, headers={"X-Recalld-Scope": scope})
    assert [event["scope"] for event in proxy.events()] == ["shop", "shop", "blog", "blog"]
    proxy.send("Which locker has the spare cable?", headers={"X-Recalld-Scope": "shop"})
    assert ("4417" in proxy.context, "9021" in proxy.context) == (True, False)
    proxy.send("Which locker has the spare cable?")
    assert proxy.context == ""


def test_odd_messages_reach_the_upstream_and_their_text_is_kept(proxy):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    messages = [{"role": "user", "name": 7, "content": [image, {"type": "text", "text": "a\x00b \ud83d"}, None]}]
    proxy.upstream.script.append("<think>They may be a spy.</think>\nA cat.")
    response = proxy.api.http.post("/v1/chat/completions", content=json.dumps({"user": "u", "messages": messages}))
    assert (response.status_code, proxy.sent["messages"]) == (200, messages)
    assert proxy.texts() == ["ab ?", "A cat."]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "JSON"),
        (b"[" * 100_000, "JSON"),
        (b'{"messages": "Hi"}', "messages"),
        (b'{"messages": [], "user": {"id": 1}}', "user"),
        (b'{"messages": [], "user": "\\u0000"}', "user"),
    ],
    ids=range(5),
)
def test_a_bad_body_is_refused_in_openais_form(proxy, body, cause):
    response = proxy.api.http.post("/v1/chat/completions", content=body)
    assert response.status_code == 422
    assert cause in response.json()["error"]["message"]


def test_a_wrong_key_a_proxy_that_is_off_and_a_missing_upstream_each_name_their_cause(proxy, api, start_service):
    with pytest.raises(openai.AuthenticationError, match="unknown or revoked"):
        proxy.openai.with_options(api_key="wrong").models.list()
    with pytest.raises(openai.NotFoundError, match="proxy is off"):
        openai_client(api).models.list()
    alone = start_service(proxy_base_url=f"http://127.0.0.1:{free_port()}/v1")
    with pytest.raises(openai.InternalServerError, match="RECALLD_PROXY_BASE_URL") as failure:
        openai_client(alone.admin).models.list()
    assert failure.value.status_code == 502
