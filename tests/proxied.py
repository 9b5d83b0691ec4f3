"""The chat proxy between the `openai` package and a scripted upstream."""

import re
from contextlib import contextmanager

import openai

from bench.upstream import Upstream
from recalld.text.fence import CLOSING, OPENING
from tests.service import running

UPSTREAM_KEY = "the-upstreams-own-key"
PEANUTS = "I am allergic to peanuts."
QUESTION = "What am I allergic to?"
CALL = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Lyon"}'}}


@contextmanager
def proxying(new_settings):
    with Upstream() as upstream, running(new_settings(proxy_base_url=upstream.url, proxy_api_key=UPSTREAM_KEY)) as ours:
        yield ours, upstream


def openai_client(api):
    http = openai.DefaultHttpxClient(verify=False, trust_env=False)
    client = openai.OpenAI(base_url=f"{api.url}/v1", api_key=api.key, max_retries=0, http_client=http)
    api.service.clients.append(client)
    return client


def alternating(*texts):
    """Ends with the user's message, so an even number starts with the assistant's."""
    roles = ("user", "assistant") if len(texts) % 2 else ("assistant", "user")
    return [{"role": roles[index % 2], "content": text} for index, text in enumerate(texts)]


class Proxy:
    def __init__(self, api, upstream, session=None):
        self.api, self.upstream, self.openai = api, upstream, openai_client(api)
        self.headers = {"X-Recalld-Session": session} if session else {}
        upstream.script.clear()

    def create(self, messages, headers=None, **fields):
        headers = self.headers | (headers or {})
        fields = {"model": "m", "user": "u", **fields}
        return self.openai.chat.completions.create(messages=messages, extra_headers=headers, **fields)

    def send(self, *history, reply="Noted.", **fields):
        self.upstream.script.append(reply)
        answer = self.create(alternating(*history), **fields)
        return list(answer) if fields.get("stream") else answer

    @property
    def sent(self):
        return self.upstream.received[-1].body

    @property
    def context(self):
        """The blocks of memory, wherever they are in the prompt."""
        return "\n".join(re.findall(f"{OPENING}.*?{CLOSING}", self.upstream.received[-1].raw.decode()))

    def events(self, user_id="u"):
        return list(self.api.every("/v1/events", user_id=user_id))

    def texts(self, user_id="u"):
        return [event["text"] for event in self.events(user_id)]

    def chats(self):
        by_session = {}
        for event in self.events():
            by_session.setdefault(event["session_id"], []).append(event["text"])
        return sorted(by_session.values())
