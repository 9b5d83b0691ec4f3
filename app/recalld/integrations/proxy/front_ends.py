"""What Open WebUI, LibreChat and Codex send in the user's name, which the user did not say."""

import re
from collections.abc import Iterator, Sequence

from recalld.integrations.proxy.messages import Body, json_object, object_at, objects_in, text_at

# The first words of their default prompts for titles, summaries, transcripts and the like.
_TASKS = (
    "Your task is to reflect the speaker's likely facial expression",
    "You have been provided with a set of responses from various models",
    "Transcribe this audio exactly as spoken in ",
    "Review the completed conversation turn and decide whether long-term memory",
    "Provide a concise, 5-word-or-less title",
    "Analyze this conversation and provide:\n1.",
    "Hold on, before you continue I need you to write me a checkpoint",
    "Hold on again, update your checkpoint.",
    "# Current Chat:\n",
)
_SYSTEM_TASKS = (
    "Available Tools: ",
    "You are a text-to-speech renderer.",
    "You are Open WebUI's private memory reviewer.",
    "Write a short label describing what this block of agent activity",
    "Summarize what this phase of an agent run accomplished.",
    "Write a short orientation title for a user-visible reasoning step",
)
# People write this heading too, but only a front end quotes the chat below it.
_TASK_HEADING = "### Task:\n"
_QUOTED_CHAT = re.compile(r"<chat_history>|^(?:### Messages Being Compacted:$|(?:AI|ASSISTANT): )", re.MULTILINE)
_SUB_AGENT = "You are a sub-agent working on a specific task assigned by the lead agent."
_UNSAVED_CHATS = ("temporary:", "local:")
_REGENERATION_HINTS = ("More Concise", "Add Details")

_INSERTED = ("Here are the images from the tool results above.", "<environment_context>\n")
_INSTRUCTIONS_FILE = "# AGENTS.md"
_STAND_INS = ("[ASYNC SUBAGENT COMPLETE - ", "[/skills:create] ", "Please refer to the attached file(s).")

_SUMMARY = re.compile(r"\A<summary>\n.*\n</summary>\n\nThis is your own checkpoint:[^\n]*", re.DOTALL)
_SOURCES_START = re.compile(r"<context>\s*<source\b")
_QUERY = re.compile(r"\A<user_query>.*</user_query>", re.DOTALL)
_FILE_LIST = re.compile(r"\A<attached_files>.*?\n</attached_files>", re.DOTALL)
_DOCUMENTS_START, _DOCUMENTS_END = "Attached document(s):\n```", "\n\n```\n"
_FENCE = re.compile("`{3,}")
_CODE_INTERPRETER = "\n\n#### Code Interpreter\n\nYou have access to"


def is_task(system: str, last_asked: str) -> bool:
    """Whether the request is a front end's own task, such as writing a title.

    `last_asked` has been through `own_words`.
    """
    is_headed = last_asked.startswith(_TASK_HEADING) and bool(_QUOTED_CHAT.search(last_asked))
    return is_headed or last_asked.startswith(_TASKS) or system.startswith(_SYSTEM_TASKS)


def is_unsaved(system: str, session_id: str | None) -> bool:
    """Whether this is a sub-agent's chat, whose user is a model, or a temporary one, which is to leave no trace."""
    return _SUB_AGENT in system or (session_id or "").startswith(_UNSAVED_CHATS)


def is_regeneration_hint(text: str) -> bool:
    """Whether this is one of the choices under Open WebUI's "Regenerate", which it sends as a message."""
    return text in _REGENERATION_HINTS


def is_inserted(text: str, precedes_user: bool) -> bool:
    """Whether a user message was put among the user's own, such as a tool's images or a summary of earlier turns."""
    if text.startswith(_INSERTED) or (precedes_user and text.startswith(_INSTRUCTIONS_FILE)):
        return True
    return bool(_SUMMARY.match(text) or _SOURCES_START.search(text)) and not own_words(text)


def timer_prompts(message: Body) -> Iterator[str]:
    """Yield the texts that a model has asked Open WebUI to send back to it later, as the user's."""
    for call in objects_in(message.get("tool_calls")):
        if (function := object_at(call, "function")).get("name") == "timer":
            yield text_at(json_object(text_at(function, "arguments")), "prompt").strip()


def own_words(text: str, timers: Sequence[str] = ()) -> str:
    """Return the user's words without what the front end added."""
    text = _SUMMARY.sub("", text).lstrip()
    if _SOURCES_START.search(text) and "</context>" in text:
        text = _after_sources(text)
    text = _FILE_LIST.sub("", text).lstrip()
    if text.startswith(_DOCUMENTS_START):
        text = _after_documents(text)
    text = text.partition(_CODE_INTERPRETER)[0].strip()
    # Timers that are due together come in one message.
    is_timer = any(prompt and (text == prompt or text.startswith(f"{prompt}\n\n")) for prompt in timers)
    return "" if is_timer or text.startswith(_STAND_INS) else text


def _after_sources(text: str) -> str:
    """Return what follows Open WebUI's last source, so that no source can end the list early."""
    last = max(text.rfind("</source>", 0, text.rindex("</context>")), 0)
    # An older template repeats the question after the sources.
    return _QUERY.sub("", text[last:].partition("</context>")[2].lstrip()).lstrip()


def _after_documents(text: str) -> str:
    """Return what follows LibreChat's fenced documents, where both they and the user's words may hold fences.

    The closing fence is the last one after a blank line that leaves the later fences in pairs.
    """
    fences = [match.start() - 2 for match in _FENCE.finditer(text)][::-1]
    ends = [(later % 2, -start) for later, start in enumerate(fences) if text.startswith(_DOCUMENTS_END, start)]
    return text[len(_DOCUMENTS_END) - min(ends)[1] :] if ends else ""
