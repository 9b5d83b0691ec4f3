"""What Open WebUI and LibreChat send in the user's name, which the user did not say."""

import re

# The first words of their default prompts for titles, tags, follow-ups, searches, tool choice and the like.
_TASKS = (
    "### Task:\n",
    "Your task is to reflect the speaker's likely facial expression",
    "You have been provided with a set of responses from various models",
    "Provide a concise, 5-word-or-less title",
    "Analyze this conversation and provide:\n1.",
)
_SYSTEM_TASKS = ("Available Tools: ", "You are a text-to-speech renderer.")
_OWN_MESSAGES = ("Here are the images from the tool results above.",)
_CODE_INTERPRETER = "\n\n#### Code Interpreter\n\nYou have access to"
_RETRIEVED = re.compile(r"<context>\s*<source\b")
_ATTACHED = {"<attached_files>": "</attached_files>", "Attached document(s):\n```": "\n```"}
_QUERY = re.compile(r"\A<user_query>.*</user_query>", re.DOTALL)
_UNSAVED_CHATS = ("temporary:", "local:")


def is_task(system: str, last_asked: str) -> bool:
    """Whether the request is a front end's own task, such as writing a title.

    `last_asked` has been through `own_words`.
    """
    return last_asked.startswith(_TASKS) or system.startswith(_SYSTEM_TASKS)


def is_unsaved(session_id: str | None) -> bool:
    """Whether this is one of Open WebUI's temporary chats, which its users expect to leave no trace."""
    return (session_id or "").startswith(_UNSAVED_CHATS)


def is_relayed(text: str) -> bool:
    """Whether a user message was written by the front end.

    After a round of tools, Open WebUI adds their images and sources as messages of the user's.
    """
    return text.startswith(_OWN_MESSAGES) or (_has_sources(text) and not own_words(text))


def own_words(text: str) -> str:
    """Return the user's words without what the front end added.

    Documents come before the user's words. Cutting at the last closing mark keeps one from ending itself early.
    """
    if _has_sources(text):
        # An older template repeats the question after the sources.
        text = _QUERY.sub("", text.rpartition("</context>")[2].lstrip())
    for opening, closing in _ATTACHED.items():
        if text.lstrip().startswith(opening):
            text = text.rpartition(closing)[2]
    return text.partition(_CODE_INTERPRETER)[0].strip()


def _has_sources(text: str) -> bool:
    return "</context>" in text and bool(_RETRIEVED.search(text))
