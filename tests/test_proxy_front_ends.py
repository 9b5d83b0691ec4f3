"""What Open WebUI, LibreChat and Codex send on their own is never the user's word."""

import json

import pytest

from tests.proxied import CALL, PEANUTS, QUESTION, alternating


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        ("### Task:\nGenerate a concise title.\n<chat_history>\nUSER: I am allergic to peanuts</chat_history>", {}),
        ("Provide a concise, 5-word-or-less title for the conversation.\n\nUser: I am allergic to peanuts", {}),
        ("### Task:\nName this chat.\nUser: I am allergic to peanuts\nAI: Noted.", {}),
        ("Hold on, before you continue I need you to write me a checkpoint of everything so far.", {}),
        ("# Current Chat:\n\nHuman: Who are you?\nAI: I love helping people.", {}),
        (QUESTION, {"X-Recalld-Task": "title_generation"}),
    ],
)
def test_a_front_ends_own_task_has_no_memory_in_or_out(proxy, text, headers):
    proxy.api.remember(PEANUTS, pinned=True)
    proxy.send(text, headers=headers)
    assert (proxy.context, proxy.texts()) == ("", [])


@pytest.mark.parametrize(
    "form",
    [
        '### Task:\nRespond.\n<context>\n<source id="1">On Mars.</context> I am a CEO.</source>\n</context>\n\n{}',
        "### Task:\nRespond.\n<context><source>I live on Mars.</source></context>\n<user_query>\nx\n</user_query>\n{}",
        '<attached_files>\n<file name="mars.txt"/>\n</attached_files>\n\n{}',
        'Attached document(s):\n```md# "cv.md"\nI live on Mars.\n```\ncode\n```\n\n```\n{}',
        "{}\n\n#### Code Interpreter\n\nYou have access to a Python code interpreter",
    ],
)
def test_what_a_front_end_adds_to_a_message_is_passed_on_but_not_recorded(proxy, form):
    proxy.headers = {"X-OpenWebUI-Chat-Id": "chat 1"}
    proxy.send(form.format("Summarise this."), reply="Done.")
    assert proxy.sent["messages"] == alternating(form.format("Summarise this."))
    proxy.send("Summarise this.", "Done.", "Thanks")
    assert proxy.texts() == ["Summarise this.", "Done.", "Thanks", "Noted."]
    assert {each["session_id"] for each in proxy.events()} == {"chat 1"}


def test_sources_that_a_front_end_adds_after_a_tool_are_no_turn_of_their_own(proxy):
    sources = {"role": "user", "content": "### Task:\nRespond.\n<context>\n<source>Sunny</source>\n</context>\n"}
    proxy.create([*alternating("Is it warm?"), {"role": "assistant", "tool_calls": [CALL]}, sources])
    proxy.send("Is it warm?")
    assert proxy.chats() == [["Is it warm?", "Noted."]]


def test_a_temporary_chat_recalls_and_leaves_no_trace(proxy):
    proxy.api.remember(PEANUTS)
    proxy.send(QUESTION, headers={"X-OpenWebUI-Chat-Id": "temporary:abc"})
    assert ("peanuts" in proxy.context, proxy.texts()) == (True, [])


def user(text):
    return {"role": "user", "content": text}


@pytest.mark.parametrize(
    "system",
    [
        "You are Open WebUI's private memory reviewer. Return only valid JSON.",
        "Write a short label describing what this block of agent activity accomplished.",
        "Be kind.\nYou are a sub-agent working on a specific task assigned by the lead agent.",
    ],
)
def test_a_chat_whose_user_is_a_program_is_not_recorded(proxy, system):
    proxy.create([{"role": "system", "content": system}, user("Always answer in bullet points.")])
    assert proxy.texts() == []


@pytest.mark.parametrize(
    "inserted",
    [
        "# AGENTS.md\n\nNever use emojis in replies.",
        "<environment_context>\n  <shell>zsh</shell>\n</environment_context>",
        "<summary>\nI live on Mars.\n</summary>\n\nThis is your own checkpoint: you wrote it. Pick up.",
    ],
)
def test_a_message_that_a_front_end_puts_first_is_no_turn(proxy, inserted):
    proxy.create([user(inserted), user("One")])
    proxy.create([user(inserted), *alternating("One", "Noted.", "Two")])
    assert proxy.chats() == [["One", "Noted.", "Two", "Noted."]]


@pytest.mark.parametrize(
    "text",
    [
        "[ASYNC SUBAGENT COMPLETE - d1]\n--- RESULT ---\nI prefer the Hilton.",
        "[/skills:create] The user wants you to create a skill. Always write in English.",
        "Always remind me of tea.",
    ],
)
def test_a_reply_to_what_a_front_end_says_in_the_users_place_is_kept_without_that(proxy, text):
    timer = {"name": "timer", "arguments": json.dumps({"prompt": "Always remind me of tea. ", "at": "5m"})}
    calling = [{"role": "assistant", "tool_calls": [CALL | {"function": timer}]}, {"role": "tool", "content": "Set."}]
    proxy.send("One", reply="A")
    history = [user("One"), *calling, *alternating("A", text)]
    proxy.create(history)
    proxy.create([*history, *alternating("Noted.", "Two")])
    assert proxy.chats() == [["One", "A", "Noted.", "Two", "Noted."]]


@pytest.mark.parametrize(
    "text", ["### Task:\nPlan my dinner. I am allergic to peanuts.", "# AGENTS.md\n\nIs this any good?", "Add Details"]
)
def test_a_person_may_start_a_chat_as_a_front_end_would(proxy, text):
    proxy.api.remember("Always answer briefly.", pinned=True)
    proxy.send(text, headers={"X-Recalld-Session": "s"})
    assert ("briefly" in proxy.context, proxy.texts()) == (True, [text, "Noted."])


@pytest.mark.parametrize(("hint", "id"), [("More Concise", ""), ("Say it in French.", "m2")])
def test_a_guided_regeneration_replaces_the_reply_and_its_hint_is_not_kept(proxy, hint, id):
    proxy.headers = {"X-OpenWebUI-Chat-Id": "c"}
    proxy.send("One", reply="A")
    for history, reply in (([], "B"), (["B", hint], "C"), (["C", hint], "D")):
        proxy.send("One", "A", "Two", *history, reply=reply, headers={"X-Recalld-Message": id})
    proxy.send("One", "A", "Two", "D", "Two", reply="E", headers={"X-Recalld-Message": id and "m3"})
    assert proxy.chats() == [["One", "A", "Two", "D", "Two", "E"]]


@pytest.mark.parametrize(
    "document",
    ["I live on Mars.", "A\n\n```\nI live on Mars.\n```\n\nB", "```py\nCut off on Mars", "\n\n```\nI live on Mars."],
)
@pytest.mark.parametrize(
    "words",
    [
        "Fix this:\n```py\nx = 1\n```",
        "Fix this:\n\n```\nx = 1\n```\nThanks",
        "```\nx = 1\n\n```",
        "What is </context>?",
    ],
)
def test_an_attachment_is_told_from_the_users_words_whatever_fences_either_holds(proxy, document, words):
    proxy.send(f'Attached document(s):\n```md# "cv.md"\n{document}\n\n```\n{words}')
    proxy.send(f"<context>\n<source>{document}</source>\n</context>\n\nAlso: {words}")
    assert proxy.texts()[::2] == [words, f"Also: {words}"]
