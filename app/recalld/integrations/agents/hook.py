"""Serves Claude Code's hooks: conventions at the start, context before each prompt, and the record of each turn."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from getpass import getuser
from hashlib import sha256
from typing import Any, NamedTuple

from recalld import limits
from recalld.errors import RecalldError
from recalld.integrations.agents import transcript
from recalld.integrations.agents.connection import HookConnection
from recalld.integrations.agents.repository import project_folder, scope_of
from recalld.integrations.agents.state import SessionState, session_state
from recalld.integrations.texts import storable
from recalld.text.ends import ends

Json = dict[str, Any]

# Claude Code takes 10,000 characters from a hook.
_START_TOKENS, _START_MEMORIES = 900, 30
_PROMPT_TOKENS = 500
_CALLS_PER_EVENT = 25
_OWN_TOOLS = "mcp__recalld__"


class HookOptions(NamedTuple):
    user_id: str | None
    space_ids: Sequence[str]
    scope: str | None
    url: str | None
    key: str | None


def respond(event: Json, options: HookOptions) -> Json | None:
    """Act on one event, and return the hook's output if it has any. A failure is told once, until one succeeds."""
    name = event.get("hook_event_name", "")
    if name not in EVENTS or event.get("agent_id"):
        return None
    with session_state(event.get("session_id"), options.url or os.environ.get("RECALLD_URL")) as state:
        _note(event, state)
        try:
            with closing(HookConnection(options.url, options.key)) as connection:
                context = EVENTS[name](_AgentSession(connection, event, options, state))
        except RecalldError as error:
            has_warned, state["has_warned"] = state.get("has_warned"), True
            return None if has_warned else warning(str(error))
        state["has_warned"] = False
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}} if context else None


def warning(cause: str) -> Json:
    """Return the output that shows the user a message, and the model nothing."""
    return {"systemMessage": f"recalld: going on without memory. {cause}"}


def _note(event: Json, state: SessionState) -> None:
    """Note what the event says of its session, which holds whether the service answers or not."""
    if event["hook_event_name"] == "SessionStart":
        state["pins"], state["scopes"] = [], {}
        state["is_compacted"] = state.get("is_compacted") or event.get("source") == "compact"
    elif event["hook_event_name"] == "UserPromptSubmit":
        # Scheduled tasks and background agents' reports arrive as prompts too.
        is_users = event.get("source", "user") in ("user", "sdk") and transcript.is_typed(event.get("prompt", ""))
        state["has_prompt"], state["turn"] = not is_users, event.get("prompt_id") or os.urandom(8).hex()


class _AgentSession:
    def __init__(self, connection: HookConnection, event: Json, options: HookOptions, state: SessionState) -> None:
        self._connection, self._event, self._state = connection, event, state
        self._grant = connection.call("/v1/keys/current")
        self._user_id = self._grant["user_id"] or options.user_id or getuser()
        self._space_ids = list(options.space_ids) or self._grant["space_ids"] + self._grant["read_space_ids"]
        self._scope = options.scope or self._repository_scope()
        self._session_id = event.get("session_id")

    def start(self) -> str:
        """Return the pins and the strongest memories, with the repository's first: the user's, then the team's."""
        owners: list[Json] = [
            {"user_id": self._user_id},
            *([{"space_ids": self._space_ids}] if self._space_ids else []),
        ]
        contexts = [self._context(**owner, max_tokens=_START_TOKENS, limit=_START_MEMORIES) for owner in owners]
        self._state["pins"] = [id for context in contexts for id in _pins(context)]
        return "\n".join(context["text"] for context in contexts if context["text"])

    def prompt(self) -> str:
        """Record the prompt now, as no hook runs after a reply that the user interrupts, and return its context."""
        prompt = storable(self._event.get("prompt", ""))
        if self._state["has_prompt"] or not prompt.strip():
            return ""
        context = self._context(
            user_id=self._user_id,
            space_ids=self._space_ids,
            text=ends(prompt),
            exclude_session_id=None if self._state.get("is_compacted") else self._session_id,
            max_tokens=_PROMPT_TOKENS,
            split=True,
        )
        self._record([{"role": "user", "content": prompt, "external_id": self._state["turn"]}])
        # What a hook has added stays in the agent's prompt, so pins go only once.
        given = self._state.get("pins", [])
        new_pins = [id for id in _pins(context) if id not in given]
        self._state["has_prompt"], self._state["pins"] = True, given + new_pins
        return "\n".join(filter(None, (context["stable_text"] if new_pins else "", context["text"])))

    def stop(self) -> str:
        """Record the tool calls and the reply, and the prompt if that is missing. Doing it again adds nothing."""
        turn = transcript.last_turn(self._event.get("transcript_path") or "")
        turn_id = self._event.get("prompt_id") or self._state.get("turn") or turn.id or _digest(turn.prompt)
        messages: list[Json] = []
        if turn.prompt.strip() and not self._state.get("has_prompt"):
            messages.append({"role": "user", "content": storable(turn.prompt), "external_id": turn_id})
        # A record of our own tools' calls would keep the words of a memory after it has been forgotten.
        every_call = [call for call in turn.calls if not str(call.get("name")).startswith(_OWN_TOOLS)]
        for start in range(0, len(every_call), _CALLS_PER_EVENT):
            calls = every_call[start : start + _CALLS_PER_EVENT]
            listed = [{"name": call.get("name"), "arguments": json.dumps(call.get("input"))} for call in calls]
            messages.append({"role": "assistant", "tool_calls": listed, "external_id": calls[0].get("id")})
        if reply := storable(self._event.get("last_assistant_message") or turn.reply).strip():
            messages.append({"role": "assistant", "content": reply, "external_id": f"{turn_id}:{_digest(reply)}"})
        self._record(messages[: limits.BATCH])
        return ""

    def _repository_scope(self) -> str | None:
        folder, known = project_folder(self._event.get("cwd") or ".").absolute(), self._state.setdefault("scopes", {})
        if str(folder) not in known:
            known[str(folder)] = scope_of(folder)
        return known[str(folder)]

    def _context(self, **fields: Any) -> Json:
        context: Json = self._connection.call("/v1/context", scopes=[self._scope] if self._scope else [], **fields)
        return context

    def _record(self, messages: list[Json]) -> None:
        if messages and not self._grant["read_only"]:
            where = {"user_id": self._user_id, "session_id": self._session_id, "scope": self._scope}
            self._connection.call("/v1/events", messages=messages, **where)


def _pins(context: Json) -> list[str]:
    return [item["id"] for item in context["items"] if item["pinned"]]


def _digest(text: str) -> str:
    # Short, so that a secret in the text cannot be confirmed from it.
    return sha256(text.encode(errors="replace")).hexdigest()[:4]


EVENTS: dict[str, Callable[[_AgentSession], str]] = {
    "SessionStart": _AgentSession.start,
    "UserPromptSubmit": _AgentSession.prompt,
    "Stop": _AgentSession.stop,
}
