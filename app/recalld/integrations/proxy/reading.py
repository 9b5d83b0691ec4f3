"""Reads whose chat a request belongs to, and its turns."""

import json
import re
import time
from base64 import urlsafe_b64decode
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

from recalld import limits
from recalld.errors import Invalid
from recalld.integrations.headers import checked_name, read_header, read_scope, read_spaces
from recalld.integrations.placing import prepended, surely_read
from recalld.integrations.proxy import front_ends
from recalld.integrations.proxy.messages import SYSTEM_ROLES, Body, json_object, object_at, text_at, text_of
from recalld.integrations.texts import storable
from recalld.services.core.access import Caller
from recalld.services.events.proxied import ChatTurn, ProxiedChat
from recalld.text.thinking import without_thinking

_CONTEXT_TOKENS = "500"


def parse(raw: bytes) -> Body:
    """Parse a request's body."""
    if not (body := json_object(raw)):
        raise Invalid("The body must be a JSON object with the model and the messages or input.")
    return body


def read_chat(body: Body, messages: list[Body], headers: Mapping[str, str], caller: Caller) -> ProxiedChat | None:
    """Return the chat that a request holds, or None for a task that memory has no part in."""
    turns, starts = _turns(messages)
    system = [text_of(message) for message in messages if message.get("role") in SYSTEM_ROLES]
    asked = turns[-1].asked if turns else None
    if read_header(headers, "X-Recalld-Task") or front_ends.is_task("\n".join(system), asked or ""):
        return None
    session_id, max_tokens = _session(body, headers), _context_tokens(headers)
    if session_id and len(turns) > 1 and turns[-2].asked and front_ends.is_regeneration_hint(asked or ""):
        del turns[-1], starts[-1]
    texts = ["" if message.get("role") in SYSTEM_ROLES else _whole_text(message) for message in messages]
    first_read = len(messages) - surely_read(texts, [*system, json.dumps(body.get("tools"))], max_tokens)
    return ProxiedChat(
        user_id=caller.user_id or _user(body, headers),
        space_ids=read_spaces(headers, caller),
        scope=read_scope(headers),
        session_id=session_id,
        message_id=read_header(headers, "X-Recalld-Message"),
        previous_response_id=text_at(body, "previous_response_id") or None,
        turns=[ChatTurn("")] if asked is None else turns,
        turns_at_risk=sum(start < first_read for start in starts[:-1]),
        is_recorded=not front_ends.is_unsaved("\n".join(system), session_id),
        max_tokens=max_tokens,
        at=time.time(),
    )


def before_question(messages: list[Body], stable: str, recalled: str, part_type: str) -> tuple[list[Body], str]:
    """Put what was recalled before the user's last message. Return the messages, and the text for the system's."""
    sent = list(messages)
    last = next((index for index in reversed(range(len(sent))) if _is_users(sent, index)), None)
    if last is None:
        return sent, "\n\n".join(filter(None, (stable, recalled)))
    if recalled:
        sent[last] = {**sent[last], "content": prepended(sent[last].get("content"), recalled, part_type)}
    return sent, stable


def unfinished_reply(messages: list[Body]) -> str:
    """Return the start of the reply, where the client asks the model to go on with it."""
    return text_of(messages[-1]) if messages and messages[-1].get("role") == "assistant" else ""


def spoken(reply: str) -> str:
    """Return a reply without the reasoning that some servers put before it, which clients drop from their history."""
    return storable(without_thinking(reply).strip())


def _turns(messages: list[Body]) -> tuple[list[ChatTurn], list[int]]:
    """Return the turns, and the index of the message that starts each."""
    turns: list[ChatTurn] = []
    starts: list[int] = []
    timers: deque[str] = deque(maxlen=limits.LIST_ITEMS)
    for index, message in enumerate(messages):
        timers += front_ends.timer_prompts(message)
        if _is_users(messages, index):
            turns.append(ChatTurn(storable(front_ends.own_words(text_of(message), timers)), name=_name(message)))
        elif message.get("role") == "assistant" and (reply := spoken(text_of(message))):
            turns[-1:] = [turns[-1]._replace(replied=reply) if turns else ChatTurn(None, reply)]
        if len(starts) < len(turns):
            starts.append(index)
    return turns, starts


def _is_users(messages: list[Body], index: int) -> bool:
    precedes_user = any(message.get("role") == "user" for message in messages[index + 1 : index + 2])
    return messages[index].get("role") == "user" and not front_ends.is_inserted(text_of(messages[index]), precedes_user)


def _whole_text(message: Body) -> str:
    return f"{text_of(message)} {message.get('tool_calls') or ''}"


def _name(message: Body) -> str | None:
    return storable(text_at(message, "name")[: limits.NAME_CHARACTERS]) or None


def _session(body: Body, headers: Mapping[str, str]) -> str | None:
    conversation = text_at(body, "conversation") or text_at(object_at(body, "conversation"), "id")
    named = read_header(headers, "X-Recalld-Session", "X-OpenWebUI-Chat-Id") or conversation
    return checked_name("X-Recalld-Session", named) if named else None


def _user(body: Body, headers: Mapping[str, str]) -> str:
    named = read_header(headers, "X-Recalld-User", "X-OpenWebUI-User-Id") or _token_subject(headers)
    if not (user := named or body.get("user") or body.get("safety_identifier")):
        raise Invalid(
            "Whose memory is this? Set `user` in the request, send the header X-Recalld-User, or use a key that is "
            "bound to a user. In Open WebUI, set ENABLE_FORWARD_USER_INFO_HEADERS=true."
        )
    return checked_name("user", user)


def _token_subject(headers: Mapping[str, str]) -> str | None:
    """Return the user in the token that Open WebUI may send in place of its plain headers.

    The signature is not checked: a key that is bound to no user may name any user anyway.
    """
    with suppress(ValueError, IndexError):
        claims = headers.get("X-OpenWebUI-User-Jwt", "").split(".")[1]
        return text_at(json_object(urlsafe_b64decode(f"{claims}==")), "sub")
    return None


def _context_tokens(headers: Mapping[str, str]) -> int:
    given = read_header(headers, "X-Recalld-Max-Tokens") or _CONTEXT_TOKENS
    if not re.fullmatch("[1-9][0-9]{0,5}", given):
        raise Invalid("X-Recalld-Max-Tokens: must be a whole number from 1 to 999999.")
    return int(given)
