"""The proxy, for OpenAI's Responses API."""

import shutil
import subprocess
from functools import reduce
from operator import add

import openai
import pytest

from bench.upstream import Reply, responding
from tests.proxied import PEANUTS, QUESTION

CALL = {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "weather", "arguments": "{}"}
CABLE = "Which locker has the spare cable?"


def respond(proxy, input, reply="Noted.", stream=False, after=None, **fields):
    proxy.upstream.script.append(reply)
    fields = {"model": "m", "user": "u", "input": input, **fields}
    if after:
        fields["previous_response_id"] = after.id
    if not stream:
        return proxy.openai.responses.create(**fields)
    with proxy.openai.responses.stream(**fields) as events:
        return events.get_final_response()


@pytest.mark.parametrize("stream", [False, True])
def test_responses_that_name_the_previous_one_are_one_chat(proxy, stream):
    first = respond(proxy, "yes", "A", stream)
    respond(proxy, "yes", "Dropped", stream, after=first)
    second = respond(proxy, "yes", "B", stream, after=first)
    assert (second.output_text, proxy.sent["previous_response_id"]) == ("B", first.id)
    respond(proxy, "yes", "C", stream, after=second)
    respond(proxy, "A fork", "D", stream, after=first)
    respond(proxy, "Another chat", "E", stream)
    assert proxy.chats() == [["Another chat", "E"], ["yes", "A", "yes", "B", "yes", "C", "A fork", "D"]]


@pytest.mark.parametrize("content", ["What bike do I have?", [{"type": "input_text", "text": "What bike do I have?"}]])
def test_pins_go_to_the_instructions_and_the_rest_before_the_question(proxy, content):
    proxy.api.remember(PEANUTS, pinned=True)
    proxy.api.remember("My bike is a red Brompton.")
    respond(proxy, content if isinstance(content, str) else [{"role": "user", "content": content}], instructions="Hi.")
    instructions, given = proxy.sent["instructions"], str(proxy.sent["input"])
    assert (instructions[:5], "peanuts" in instructions, "Brompton" in instructions) == ("Hi.\n\n", True, False)
    assert given.index("Brompton") < given.index("What bike")
    assert isinstance(content, str) or {part["type"] for part in proxy.sent["input"][0]["content"]} == {"input_text"}
    assert proxy.texts() == ["What bike do I have?", "Noted."]


def test_pins_join_a_system_message_in_the_input(proxy):
    proxy.api.remember(PEANUTS, pinned=True)
    respond(proxy, [{"role": "developer", "content": "Be brief."}, {"role": "user", "content": QUESTION}])
    assert ("instructions" in proxy.sent, "peanuts" in proxy.sent["input"][0]["content"]) == (False, True)


def test_a_tools_result_gets_the_pins_alone_and_its_reply_joins_the_chat(proxy):
    proxy.api.remember(PEANUTS, pinned=True)
    proxy.api.remember("I live in Lyon.")
    calling = respond(proxy, "Is it warm?", responding(CALL, stream=False))
    result = [{"type": "function_call_output", "call_id": "call_1", "output": "My name is Tool. 31 degrees."}]
    answered = respond(proxy, result, "Yes.", after=calling)
    assert (proxy.sent["input"], "peanuts" in proxy.context, "Lyon" in proxy.context) == (result, True, False)
    respond(proxy, "Thanks", after=answered)
    assert proxy.chats() == [["Is it warm?", "Yes.", "Thanks", "Noted."]]


@pytest.mark.parametrize("by_reference", [False, True])
def test_a_resent_history_is_recorded_once(proxy, by_reference):
    history = []
    for text in ("One", "Two", "Three"):
        history.append({"role": "user", "content": text})
        [item] = respond(proxy, history, text.lower()).output
        history.append({"type": "item_reference", "id": item.id} if by_reference else item.to_dict())
    assert proxy.chats() == [["One", "one", "Two", "two", "Three", "three"]]


@pytest.mark.parametrize("store", [True, False])
def test_earlier_turns_are_recalled_only_where_the_upstream_has_not_kept_them(proxy, store):
    first = respond(proxy, CABLE, responding("The spare cable is in locker 4417.", stream=False, store=store))
    respond(proxy, "Which locker has the spare cable again?", after=first)
    assert ("4417" in proxy.context, len(proxy.chats())) == (not store, 1)


def test_a_response_that_breaks_off_or_fails_keeps_only_the_users_message(proxy):
    start = responding("Half a", stream=True).body[:-1]
    failed = b'data: {"type": "response.failed", "response": {"id": "r", "error": {"message": "No."}}}\n\n'
    for text, chunks in (("One", start), ("Two", [*start, failed])):
        proxy.upstream.script.append(Reply(chunks))
        response = proxy.api.http.post("/v1/responses", json={"user": "u", "input": text, "stream": True})
        assert response.content == b"".join(chunks)
    assert proxy.texts() == ["One", "Two"]


def test_a_conversation_is_a_session_and_a_bad_input_is_refused(proxy):
    respond(proxy, "Hi", conversation={"id": "conv_1"})
    assert {event["session_id"] for event in proxy.events()} == {"conv_1"}
    with pytest.raises(openai.UnprocessableEntityError, match="input: must be"):
        proxy.openai.responses.create(model="m", user="u", input=["Hi"])


THREE_TURNS = [["One", "Noted.", "Two", "Noted.", "Three", "Noted."]]
VERCEL = """
import {createOpenAI} from "@ai-sdk/openai";
import {generateText, streamText} from "ai";

const [baseURL, apiKey] = process.argv.slice(2);
const model = createOpenAI({baseURL, apiKey, headers: {"X-Recalld-User": "u"}})("m");
const messages = [{role: "user", content: "One"}];
messages.push(...(await generateText({model, messages})).response.messages, {role: "user", content: "Two"});
const {openai} = await streamText({model, messages}).providerMetadata;
await generateText({model, prompt: "Three", providerOptions: {openai: {previousResponseId: openai.responseId}}});
"""


def test_langchains_model_holds_a_chat(proxy):
    chat_openai = pytest.importorskip("langchain_openai", reason="It needs the dev extra.").ChatOpenAI
    client = {"base_url": f"{proxy.api.url}/v1", "api_key": proxy.api.key, "default_headers": {"X-Recalld-User": "u"}}
    model = chat_openai(model="m", use_responses_api=True, **client)
    proxy.api.service.clients.append(model.root_client)
    history = [("user", "One"), model.invoke("One"), ("user", "Two")]
    history += [reduce(add, model.stream(history)), ("user", "Three")]
    model.model_copy(update={"use_previous_response_id": True}).invoke(history)
    assert (proxy.chats(), "previous_response_id" in proxy.sent) == (THREE_TURNS, True)


@pytest.mark.skipif(not shutil.which("npm"), reason="It needs Node.js.")
def test_vercels_sdk_holds_a_chat(proxy, tmp_path):
    (tmp_path / "chat.mjs").write_text(VERCEL)
    (tmp_path / "package.json").write_text('{"dependencies": {"ai": "^6", "@ai-sdk/openai": "^3", "zod": "^4"}}')
    install = ["npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefer-offline"]
    for command in (install, ["node", "chat.mjs", f"{proxy.api.url}/v1", proxy.api.key]):
        subprocess.run(command, cwd=tmp_path, check=True)
    assert (proxy.chats(), "previous_response_id" in proxy.sent) == (THREE_TURNS, True)
