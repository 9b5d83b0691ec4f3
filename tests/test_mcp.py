import os
import sys
from contextlib import asynccontextmanager

import pytest

from tests.service import free_port

mcp = pytest.importorskip("mcp", reason="It needs the mcp extra.")
import httpx2  # noqa: E402
from mcp.client.streamable_http import streamable_http_client  # noqa: E402

pytestmark = pytest.mark.anyio
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Editor:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text

    async def recalled(self, query):
        return [(each["scope"], each["text"]) for each in (await self.call("recall", query=query))["results"]]


@asynccontextmanager
async def over_http(api, mode="auto", **named):
    headers = {"Authorization": f"Bearer {api.key}"} | {f"X-Recalld-{name}": value for name, value in named.items()}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, verify=False, trust_env=False) as http,
        mcp.Client(streamable_http_client(f"{api.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield Editor(client)


@asynccontextmanager
async def over_stdio(url, key, *arguments):
    env = os.environ | {"RECALLD_URL": url, "RECALLD_API_KEY": key}
    server = mcp.StdioServerParameters(command=sys.executable, args=["-m", "recalld", "mcp", *arguments], env=env)
    async with mcp.Client(server) as client:
        yield Editor(client)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_teams_convention_serves_every_member_and_a_private_fact_only_its_owner(api, mode):
    async with over_http(api.with_key(user_id="ana", space_ids=["team"]), mode) as ana:
        await ana.call("remember", text="We run the tests with pytest.", scope="team")
        await ana.call("remember", text="I run the tests in a second terminal.")
        assert {scope for scope, _ in await ana.recalled("How are tests run?")} == {"me", "team"}
    async with over_http(api.with_key(user_id="ben", read_space_ids=["team"]), mode) as ben:
        assert await ben.recalled("How are tests run?") == [("team", "We run the tests with pytest.")]
        assert "no space that it may write to" in await ben.refusal("remember", text="We use nose.", scope="team")
    assert [memory["author"] for memory in api.memories(space_id="team")] == ["ana"]


async def test_a_model_cannot_choose_an_owner_or_reach_another_by_id(api):
    others = api.remember("I live in Oslo.", user_id="ben")
    async with over_http(api, User="ana") as ana:
        tools = (await ana.client.list_tools()).tools
        assert [tool.name for tool in tools] == [
            "remember",
            "recall",
            "feedback",
            "forget",
            "list_memories",
            "get_context",
        ]
        assert "user_id" in await ana.refusal("recall", query="Where do I live?", user_id="ben")
        assert "has this id" in await ana.refusal("forget", id=others["id"])
        assert "has this id" in await ana.refusal("feedback", id=others["id"], right=False)
    assert (api.memory(others)["status"], api.memory(others)["weight"]) == ("active", 0.5)


async def test_headers_cannot_widen_a_key_and_a_connection_needs_an_owner(api):
    async with over_http(api.with_key(user_id="ana"), Spaces="team") as ana:
        assert "may not read that space" in await ana.refusal("recall", query="anything")
    async with over_http(api.with_key(space_ids=["team"]), User="ana") as team:
        assert "may not read that user" in await team.refusal("recall", query="anything")
    async with over_http(api) as nobody:
        assert "X-Recalld-User" in await nobody.refusal("remember", text="I live in Oslo.")


async def test_forgetting_can_be_undone_and_a_correction_replaces(api):
    async with over_http(api, User="u") as editor:
        stored = await editor.call("remember", text="I live in Oslo.")
        await editor.call("forget", id=stored["id"])
        assert await editor.recalled("Where do I live?") == []
        await editor.call("forget", id=stored["id"], undo=True)
        answer = await editor.call("recall", query="Where do I live?")
        wrong = {"id": answer["results"][0]["id"], "query_id": answer["query_id"], "right": False}
        await editor.call("feedback", **wrong, correction="I live in Bergen.")
        assert await editor.recalled("Where do I live?") == [("me", "I live in Bergen.")]


async def test_the_turn_of_a_forgotten_fact_is_not_recalled_beside_an_answer(api):
    for message in ("I work at Siemens.", "I now work at Bosch.", "Forget that I work at Siemens."):
        api.say(message)
        api.finish_jobs()
    async with over_http(api, User="u") as editor:
        assert await editor.recalled("Where do I work?") == [("me", "I now work at Bosch.")]


def test_it_takes_the_same_keys_under_any_host_name_and_no_browsers_origin(api):
    def status(**headers):
        return api.http.post("/mcp", json=LIST, headers=ACCEPT | headers).status_code

    assert status(Host="recalld:8420") == 200
    assert status(Authorization="Bearer wrong") == 401
    assert status(Origin="http://page.example") == 403


async def test_stdio_reaches_the_same_memory(api, tmp_path):
    async with over_stdio(
        api.url, api.key, "--user", "zoë", "--space", "team", "--repository", str(tmp_path)
    ) as editor:
        await editor.call("remember", text="I prefer tabs.")
        await editor.call("remember", text="We deploy on Tuesdays.", scope="team")
        assert (await editor.recalled("When do we deploy?"))[0] == ("team", "We deploy on Tuesdays.")
        assert "blank" in await editor.refusal("remember", text=" ")
    assert [memory["text"] for memory in api.memories(user_id="zoë", scope=str(tmp_path.resolve()))] == [
        "I prefer tabs."
    ]


async def test_stdio_lists_its_tools_and_says_so_while_the_service_is_down():
    async with over_stdio(f"http://127.0.0.1:{free_port()}", "key", "--user", "u") as editor:
        assert len((await editor.client.list_tools()).tools) == 6
        assert "recalld serve" in await editor.refusal("recall", query="anything")


async def test_an_empty_argument_counts_as_not_given(api):
    async with over_http(api, User="u") as editor:
        memory = await editor.call("remember", text="I prefer tabs.", key="", scope=None)
        await editor.call("feedback", id=memory["id"], right=True, correction="", query_id="")
    assert [(each["key"], each["weight"]) for each in api.memories()] == [(None, 0.525)]


@pytest.mark.parametrize("nothing", ["null", "None", "N/A", " undefined ", "<none>", "-", " ", False])
async def test_a_word_for_nothing_counts_as_not_given(api, nothing):
    async with over_http(api, User="u") as editor:
        memory = await editor.call("remember", text="I play the oboe.", key=nothing, scope=nothing)
        await editor.call("remember", text="My desk faces the door.", key=nothing)
        await editor.call("feedback", id=memory["id"], right=True, correction=nothing, query_id=nothing)
        await editor.call("recall", query="oboe", limit=nothing)
    assert {(each["text"], each["key"]) for each in api.memories()} == {
        ("I play the oboe.", None),
        ("My desk faces the door.", None),
    }


async def test_arguments_are_read_as_they_were_meant(api):
    async with over_http(api, User="u") as editor:
        memory = await editor.call("remember", text="None", key=" pets ", scope="Me")
        assert len((await editor.call("recall", query="pets", limit="1"))["results"]) == 1
        await editor.call("feedback", id=f" {memory['id']}", right="false", correction="None but a goldfish.")
    assert [(each["text"], each["key"]) for each in api.memories()] == [("None but a goldfish.", "pets")]


async def test_a_connection_with_a_scope_sees_that_and_what_is_general(api):
    async with over_http(api, User="u", Scope="shop") as shop, over_http(api, User="u", Scope="blog") as blog:
        assert (await shop.call("remember", text="This project uses PostgreSQL."))["only_in"] == "shop"
        await shop.call("remember", text="I prefer tabs.", everywhere=True)
        await blog.call("remember", text="This project uses MongoDB.")
        assert await shop.recalled("Which database does this project use?") == [("me", "This project uses PostgreSQL.")]
        block = (await blog.call("get_context"))["context"]
        assert [word in block for word in ("MongoDB", "tabs", "PostgreSQL")] == [True, True, False]
        first = await shop.call("list_memories", limit=1)
        second = await shop.call("list_memories", cursor=first["next_cursor"])
        listed = [each["text"] for each in first["memories"] + second["memories"]]
        assert listed == ["I prefer tabs.", "This project uses PostgreSQL."]
        assert "no owner" in await shop.refusal("list_memories", scope="team")
    async with over_http(api, User="u") as general:
        assert [each["text"] for each in (await general.call("list_memories"))["memories"]] == ["I prefer tabs."]


async def test_recall_gives_no_padding_and_remember_says_what_it_replaced(api):
    async with over_http(api, User="u") as editor:
        old = await editor.call("remember", text="I use Vim.", key="editor")
        assert (await editor.call("remember", text="I use Helix.", key="editor"))["replaced"] == [old["id"]]
        for text in ("I play the oboe.", "My sister lives in Oman.", "I drive a Volvo."):
            await editor.call("remember", text=text)
        assert await editor.recalled("Where does my sister live?") == [("me", "My sister lives in Oman.")]
        assert await editor.recalled("What is the boiling point of mercury?") == []


def test_the_schemas_are_plain_and_an_unknown_tool_is_a_protocol_error(api):
    listed = api.http.post("/mcp", json=LIST, headers=ACCEPT).text
    assert [word for word in ("inputSchema", "maxLength", "anyOf", "$ref", "pattern") if word in listed] == [
        "inputSchema"
    ]
    call = LIST | {"method": "tools/call", "params": {"name": "erase"}}
    assert api.http.post("/mcp", json=call, headers=ACCEPT).json()["error"]["code"] == -32602
