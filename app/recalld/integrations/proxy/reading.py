"""Reads a chat completion request. It checks only what memory needs, and leaves the rest to the upstream."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any

from recalld import limits
from recalld.errors import Invalid
from recalld.integrations.headers import checked_name, read_header, read_spaces
from recalld.integrations.proxy import front_ends
from recalld.integrations.texts import storable
from recalld.services.core.access import Caller
from recalld.services.events.proxied import Chat, ChatTurn

Body = dict[str, Any]

_SYSTEM = ("system", "developer")
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?</\1>", re.DOTALL)
_CONTEXT_TOKENS = "500"


def parse(raw: bytes) -> Body:
    """Parse a request's body, and check that it has a list of messages."""
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        raise Invalid("The body is not valid JSON.") from None
    messages = body.get("messages") if isinstance(body, dict) else None
    if not (isinstance(messages, list) and all(isinstance(message, dict) for message in messages)):
        raise Invalid("messages: must be a list of messages.")
    return dict(body)


def read_chat(body: Body, headers: Mapping[str, str], caller: Caller) -> Chat | None:
    """Return the chat that a request holds, or None for a task that memory has no part in."""
    turns = _turns(body["messages"])
    system = next((text_of(message) for message in body["messages"] if message.get("role") in _SYSTEM), "")
    if read_header(headers, "X-Recalld-Task") or (turns and front_ends.is_task(system, turns[-1].asked or "")):
        return None
    session_id = read_header(headers, "X-Recalld-Session", "X-OpenWebUI-Chat-Id")
    return Chat(
        user_id=caller.user_id or _user(body, headers),
        space_ids=read_spaces(headers, caller),
        session_id=session_id and checked_name("X-Recalld-Session", session_id),
        turns=turns if turns and turns[-1].asked is not None else [ChatTurn("")],
        max_tokens=_context_tokens(headers),
        at=time.time(),
    )


def with_context(body: Body, block: str) -> bytes:
    """Return the body with the context block added to the system message.

    It goes after the caller's own instructions, in one message: many chat templates take no second system message.
    """
    messages = body["messages"]
    if not (messages and messages[0].get("role") in _SYSTEM):
        messages = [{"role": "system", "content": block}, *messages]
    elif isinstance(content := messages[0].get("content"), list):
        messages = [{**messages[0], "content": [*content, {"type": "text", "text": block}]}, *messages[1:]]
    else:
        messages = [{**messages[0], "content": f"{content}\n\n{block}" if content else block}, *messages[1:]]
    return json.dumps({**body, "messages": messages}).encode()


def unfinished_reply(body: Body) -> str:
    """Return the start of the reply, where the client asks the model to go on with it."""
    last = body["messages"][-1] if body["messages"] else {}
    return text_of(last) if last.get("role") == "assistant" else ""


def text_of(message: Mapping[str, Any]) -> str:
    """Return a message's text, whether its content is a string or a list of parts."""
    content = message.get("content") or message.get("refusal")
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        return "\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def spoken(reply: str) -> str:
    """Return a reply without the reasoning that some servers put before it, which clients drop from their history."""
    return storable(_THINKING.sub("", reply).strip())


def _turns(messages: list[Body]) -> list[ChatTurn]:
    turns: list[ChatTurn] = []
    for message in messages:
        role, text = message.get("role"), text_of(message)
        if role == "user" and not front_ends.is_relayed(text):
            turns.append(ChatTurn(storable(front_ends.own_words(text)), name=_name(message)))
        elif role == "assistant" and (reply := spoken(text)):
            turns[-1:] = [turns[-1]._replace(replied=reply) if turns else ChatTurn(None, reply)]
    return turns


def _name(message: Body) -> str | None:
    name = message.get("name")
    return storable(name[: limits.NAME_CHARACTERS]) if name and isinstance(name, str) else None


def _user(body: Body, headers: Mapping[str, str]) -> str:
    named = read_header(headers, "X-Recalld-User", "X-OpenWebUI-User-Id")
    if not (user := named or body.get("user") or body.get("safety_identifier")):
        raise Invalid(
            "Whose memory is this? Set `user` in the request, send the header X-Recalld-User, or use a key that is "
            "bound to a user. In Open WebUI, set ENABLE_FORWARD_USER_INFO_HEADERS=true."
        )
    return checked_name("user", user)


def _context_tokens(headers: Mapping[str, str]) -> int:
    given = read_header(headers, "X-Recalld-Max-Tokens") or _CONTEXT_TOKENS
    if not re.fullmatch("[1-9][0-9]{0,5}", given):
        raise Invalid("X-Recalld-Max-Tokens: must be a whole number from 1 to 999999.")
    return int(given)
