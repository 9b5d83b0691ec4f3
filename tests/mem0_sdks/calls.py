"""Makes each supported call with mem0's Python SDK. It runs in an environment that has mem0ai."""

import asyncio
import os

from mem0 import AsyncMemoryClient, MemoryClient
from mem0.client.types import AddMemoryOptions, DeleteAllMemoryOptions
from mem0.exceptions import MemoryError as Refusal

HOST, KEY = os.environ["MEM0_HOST"], os.environ["MEM0_API_KEY"]
client = MemoryClient(host=HOST, api_key=KEY)


def held(**filters):
    return sorted(each["memory"] for each in client.get_all(filters=filters)["results"])


def refusal(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except Refusal as error:
        return f"{type(error).__name__}: {error.message}"
    raise AssertionError("It was not refused.")


chat = [{"role": "user", "content": "I am allergic to peanuts."}, {"role": "assistant", "content": "Noted."}]
[allergy] = client.add(chat, user_id="ana", metadata={"source": "chat"})["results"]
options = AddMemoryOptions(filters={"user_id": "ana", "agent_id": "chef"}, infer=False, timestamp=1700000000)
[figs] = client.add("Likes figs", options)["results"]
[oboe] = client.add("Plays the oboe", user_id="ben", run_id="r/1", infer=False)["results"]

found = client.search("What am I allergic to?", filters={"user_id": "ana"}, top_k=1, rerank=True)["results"]
assert [(each["id"], each["metadata"]) for each in found] == [(allergy["id"], {"source": "chat"})]
assert held(AND=[{"user_id": "ana"}, {"created_at": {"lt": "2024-01-01"}}]) == ["Likes figs"]
page = client.get_all(filters={"user_id": "*"}, page=2, page_size=2)
assert (page["count"], len(page["results"]), page["next"]) == (3, 1, None)

assert client.update(figs["id"], text="Likes dates", metadata={"n": 1})["memory"] == "Likes dates"
assert client.get(figs["id"])["agent_id"] == "chef"
assert [(each["event"], each["old_memory"]) for each in client.history(figs["id"])] == [
    ("ADD", None),
    ("UPDATE", "Likes figs"),
]
assert client.feedback(figs["id"], "positive", "Right.")["feedback"] == "POSITIVE"
assert [(each["type"], each["name"]) for each in client.users()["results"]] == [
    ("user", "ana"),
    ("user", "ben"),
    ("agent", "chef"),
    ("run", "r/1"),
]
client.batch_update([{"memory_id": oboe["id"], "text": "Plays the flute"}])
assert held(run_id="r/1") == ["Plays the flute"]

assert refusal(client.delete_all).startswith("ValidationError: filters: name a user_id")
assert "custom_instructions is not supported" in refusal(client.add, "x", user_id="ana", custom_instructions="Food.")
assert "does not support this call" in refusal(client.get_summary)
client.delete_all(DeleteAllMemoryOptions(filters={"user_id": "ana", "agent_id": "chef"}))
assert held(user_id="*") == ["I am allergic to peanuts.", "Plays the flute"]
client.delete(allergy["id"], delete_linked=True)
assert refusal(client.get, allergy["id"]).startswith("MemoryNotFoundError")
client.delete_users(run_id="r/1")
assert held(user_id="*") == []
client.batch_delete([{"memory_id": client.add("Swims", user_id="ben", infer=False)["results"][0]["id"]}])


async def awaited():
    async with AsyncMemoryClient(host=HOST, api_key=KEY) as other:
        await other.add("I live in Oslo.", user_id="ben")
        return await other.search("Where do I live?", filters={"user_id": "ben"})


assert [each["memory"] for each in asyncio.run(awaited())["results"]] == ["I live in Oslo."]
client.reset()
assert client.users()["count"] == 0
print("All calls worked.")
