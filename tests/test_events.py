import json

import pytest


def message(content, **fields):
    return {"role": "user", "content": content, **fields}


def texts(api, **parameters):
    return [event["text"] for event in api.every("/v1/events", user_id="u", **parameters)]


def test_events_are_kept_verbatim_in_order_and_found(api):
    said = ["  The boiler makes a knocking noise.\n", "Try bleeding the radiators.", "Thanks!"]
    events = api.say(*said, session_id="s1", capture=False)
    api.say("Unrelated chat", session_id="s2", capture=False)

    assert [event["text"] for event in events] == texts(api, session_id="s1", limit=2) == said
    assert texts(api, order="newest", limit=3) == ["Unrelated chat", *said[::-1]]
    assert api.get(f"/v1/events/{events[0]['id']}") == events[0]
    assert api.found("what is wrong with the boiler?")[0] == said[0]


def test_every_shape_of_openai_message_is_accepted(api):
    call = {"id": "c1", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    events = api.say(
        message([{"type": "text", "text": "What is"}, image, {"type": "text", "text": "this bird?"}]),
        {"role": "assistant", "content": None, "tool_calls": [call], "refusal": None, "annotations": []},
        {"role": "tool", "content": "a wren", "tool_call_id": "c1"},
        message([image]),
    )
    assert [event["text"] for event in events] == ["What is\nthis bird?", "Called f()", "a wren", "[image]"]
    assert b"AAAA" not in api.http.get("/v1/events", params={"user_id": "u"}).content


def in_openais_form(name, arguments):
    call = {"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": "On it.", "tool_calls": [call]}


def in_anthropics_form(name, arguments):
    call = {"type": "tool_use", "id": "t1", "name": name, "input": arguments}
    return {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "On it."}, call],
    }


@pytest.mark.parametrize("form", [in_openais_form, in_anthropics_form])
def test_a_tool_call_is_one_short_searchable_line_without_secrets(api, form):
    token = "ghp_" + "aB3dE5fG7h" * 4
    write, login, shell = api.say(
        form("Write", {"content": "import os\n" * 9000, "file_path": "billing/invoice.py"}),
        form("login", {"user": "ana", "password": "Tr0ub4dor&3x"}),
        form("Bash", {"command": f"{'echo ok; ' * 11}curl -u {token}"}),
    )
    assert write["text"].startswith("On it.\nCalled Write(file_path=billing/invoice.py, content=import os import")
    assert (len(write["text"]) < 300, write["text"].count("\n")) == (True, 1)
    assert ("Tr0ub" in login["text"], login["redacted"], "ghp_aB3" in shell["text"]) == (False, ["password"], False)
    assert api.found("Who changed invoice.py?")[0] == write["text"]


def test_a_tools_result_gives_no_fact_and_no_message_is_stored_empty(api):
    result = {"type": "tool_result", "tool_use_id": "t1", "content": [{"type": "text", "text": "I live in Oslo."}]}
    broken = {"name": "f", "arguments": '{"a": "\\u0000\\ud83d"}'}
    events = api.say(
        message([result]),
        message([result, {"type": "text", "text": "Go on."}]),
        message([result | {"content": ""}]),
        message(" "),
        {
            "role": "assistant",
            "function_call": broken,
            "tool_calls": [7, {"function": {"name": "g", "arguments": "{"}}],
        },
    )
    assert [(event["role"], event["text"]) for event in events] == [
        ("tool", "I live in Oslo."),
        ("user", "Go on."),
        ("tool", "[empty]"),
        ("user", "[empty]"),
        ("assistant", "Called g(input={)\nCalled f(a=?)"),
    ]
    api.finish_jobs()
    assert api.memories() == []


def test_an_external_id_sent_again_changes_nothing(api):
    first = api.say(message("See you at six", external_id="m1"), session_id="s")
    again = api.say(message("See you at six", external_id="m1"), message("Bye", external_id="m2"), session_id="s")
    assert again[0] == first[0]
    assert texts(api) == ["See you at six", "Bye"]


def test_new_content_under_an_external_id_replaces_the_event_in_place(api):
    first, _ = api.say(message("Book the ferry", external_id="m1"), "Done", session_id="s", capture=False)
    [edited] = api.say(message("Book the sleeper train", external_id="m1"), session_id="s", capture=False)

    assert edited["id"] == first["id"]
    assert texts(api) == ["Book the sleeper train", "Done"]
    assert api.found("sleeper train")[0] == "Book the sleeper train"


def test_two_chats_may_number_their_messages_alike(api):
    for session in ("a", "b"):
        api.say(message(f"Hello from {session}", external_id="1"), session_id=session)
    assert texts(api) == ["Hello from a", "Hello from b"]


def test_one_request_with_an_external_id_twice_keeps_the_last(api):
    events = api.say(message("draft", external_id="1"), message("final", external_id="1"))
    assert events[0]["id"] == events[1]["id"]
    assert texts(api) == ["final"]


def test_only_its_sender_edits_an_event_in_a_space(api):
    ann, bob = (api.with_key(user_id=name, space_ids=["team"]) for name in ("ann", "bob"))
    ann.say(message("Ship on Monday", external_id="1"), space_id="team")
    body = {"space_id": "team", "messages": [message("Never ship", external_id="1")]}
    assert bob.http.post("/v1/events", json=body).status_code == 403


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/events", {"user_id": "u", "messages": [message("one"), message("two")]}),
        ("/v1/memories", {"user_id": "u", "text": "I brew cider."}),
        ("/v1/memories/batch", {"memories": [{"user_id": "u", "text": "I brew cider."}]}),
    ],
)
def test_a_retry_with_an_idempotency_key_writes_once(api, service, path, body):
    def send(client, content):
        return client.http.post(path, json=content, headers={"Idempotency-Key": "k1"})

    def comparable(response):
        return response.status_code, [word for word in response.text.split(",") if '"strength"' not in word]

    first = send(api, body)
    assert comparable(send(api, body)) == comparable(first)
    assert first.status_code == 201
    assert comparable(send(service.tenant(), body)) != comparable(first)
    other = {**body, "session_id": "x"} if "user_id" in body else {"memories": body["memories"] * 2}
    assert "Idempotency-Key" in send(api, other).json()["detail"]
