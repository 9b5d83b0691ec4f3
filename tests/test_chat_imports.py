"""`recalld import` of other programs' chats. ChatGPT's are in test_file_commands.py."""

import json
import threading
from functools import partial

import pytest

from recalld.commands import _chats, import_
from recalld.services.events import jobs as event_jobs
from tests.commands import run_against
from tests.sample_files import zipped

DAY = "2025-06-01T10:0{}:00Z".format
SECONDS = 1748772000
KEPT = [("user", "I keep bees.", DAY(1)), ("assistant", "Sweet.", DAY(2))]
# The first message was edited, so the second is its sibling.
TREE = [
    ("old", None, "user", "I keep wasps."),
    ("new", None, "user", "I keep bees."),
    ("a", "new", "assistant", "Sweet."),
]
THINKING = {"type": "thinking", "thinking": "Hm."}


def claude():
    messages = [
        {
            "uuid": key,
            "parent_message_uuid": parent or "root",
            "sender": "human" if role == "user" else role,
            "text": f"Hm. {text}",
            "content": [THINKING, {"type": "text", "text": text}],
            "created_at": DAY(at),
        }
        for at, (key, parent, role, text) in enumerate(TREE)
    ]
    return zipped({"users.json": "[]", "conversations.json": json.dumps([{"uuid": "c", "chat_messages": messages}])})


def open_webui():
    reasoning = {"assistant": '<details type="reasoning" done="true">Hm.</details>\n', "user": ""}
    messages = {
        key: {"parentId": parent, "role": role, "content": reasoning[role] + text, "timestamp": SECONDS + 60 * at}
        for at, (key, parent, role, text) in enumerate([*TREE, ("retry", "new", "assistant", "Not chosen.")])
    }
    return json.dumps([{"id": "c", "chat": {"history": {"currentId": "a", "messages": messages}}}]).encode()


def librechat():
    old, new, reply = (
        {"messageId": key, "isCreatedByUser": role == "user", "text": text, "createdAt": DAY(at)}
        for at, (key, _, role, text) in enumerate(TREE)
    )
    reply |= {"text": "", "content": [THINKING, {"type": "text", "text": {"value": "Sweet."}}]}
    return json.dumps({"conversationId": "c", "messagesTree": [old, new | {"children": [reply]}]}).encode()


def claude_code():
    def entry(key, parent, role, content, at=0, **fields):
        message = {"role": role, "content": content}
        return {
            "type": role,
            "sessionId": "c",
            "uuid": key,
            "parentUuid": parent,
            "timestamp": DAY(at),
            "message": message,
        } | fields

    entries = [
        {"type": "file-history-snapshot"},
        entry("clear", None, "user", "<command-name>/clear</command-name>"),
        entry("old", "clear", "user", "I keep wasps."),
        entry("ouch", "old", "assistant", [{"type": "text", "text": "Ouch."}]),
        entry("new", "clear", "user", "<system-reminder>Be brief.</system-reminder>I keep bees.", 1),
        entry("tool", "new", "user", [{"type": "tool_result", "content": "42"}]),
        entry("agent", None, "user", "Search the code.", isSidechain=True),
        entry("summary", None, "user", "The story so far.", isCompactSummary=True),
        entry("a", "summary", "assistant", [THINKING, {"type": "text", "text": "Sweet."}], 2),
    ]
    return ("\n".join(map(json.dumps, entries)) + '\n{"type": "us').encode()


@pytest.fixture
def load(api, tmp_path):
    def run(name, content, *options, **fields):
        (file := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return run_against(api, "import", file, "--user", "u", *options, **fields)

    return run


@pytest.fixture
def events(api):
    return lambda *fields: [tuple(each[name] for name in fields) for each in api.every("/v1/events", user_id="u")]


@pytest.mark.parametrize(
    ("name", "build"),
    [("data.zip", claude), ("chats.json", open_webui), ("bees.json", librechat), ("session.jsonl", claude_code)],
)
def test_a_chatbots_export_gives_the_kept_branch_once(load, events, name, build):
    assert "Imported 2 events" in load(name, build())
    assert "Imported 0 events" in load(name, build())
    assert events("role", "text", "occurred_at") == KEPT


@pytest.mark.parametrize(
    ("stamp", "encoding"),
    [
        ("[6/13/25, 9:05:00\u202fPM] ", "utf-8-sig"),
        ("[13.06.25, 21:05:00] ", "utf-16"),
        ("[13.6.2025 klo 21.05.00] ", "utf-8"),
        ("13/06/2025, 21:05 - ", "utf-8"),
        ("13/6/25 9:05 p.\xa0m. - ", "utf-8"),
        ("2025/6/13 下午9:05 - ", "utf-8"),
        ("[21:05, 13/06/2025] ", "utf-8"),
    ],
)
def test_whatsapp_is_read_as_any_region_writes_it(load, events, stamp, encoding):
    said = [
        "Messages are encrypted.",
        "Ana: See you at 10:30:\r\nby the quay",
        "Bo: <Media omitted>",
        "Bo: \u200eimage omitted",
    ]
    text = "".join(f"{stamp}{line}\r\n" for line in [*said, "Bo: ok", "Bo: ok <This message was edited>"])
    load("chat.txt", text.encode(encoding), "--timezone", "Europe/Oslo")
    assert events("name", "text") == [("Ana", "See you at 10:30:\nby the quay"), ("Bo", "ok"), ("Bo", "ok")]
    assert set(events("occurred_at")) == {("2025-06-13T19:05:00Z",)}


def test_day_and_month_are_never_guessed(load, events, monkeypatch):
    chat = partial(load, "chat.txt", "03/04/2025, 10:00 - Ana: Hi", "--timezone", "UTC", "--me", "ana")
    assert "--date-order dmy or mdy" in chat(status=1)
    assert not events("id")
    assert "Would import 1" in chat("--date-order", "dmy", "--dry-run")
    monkeypatch.setattr(_chats, "_can_ask", lambda: True)
    assert "03/04/2025 could be day first or month first" in chat(typed="mdy\n")
    assert events("occurred_at") == [("2025-03-04T10:00:00Z",)]
    assert "line 1" in load("b.txt", "13/04/2025, 10:00 - Ana: Hi", "--date-order", "mdy", status=1)


def test_facts_go_to_who_said_them_and_a_later_export_adds_what_is_new(api, load, events, monkeypatch):
    chat = "13/04/2025, 10:00 - Ana: I live in Oslo.\n13/04/2025, 10:01 - Tomas: I live in Lyon.\n"
    assert "They are: Ana, Tomas" in load("chat.txt", chat, "--me", "Anna", status=2)
    monkeypatch.setattr(_chats, "_can_ask", lambda: True)
    assert "Which speaker is the user?" in load("chat.txt", chat, typed="7\n1\n")
    later = zipped({"_chat.txt": f"{chat}14/04/2025, 09:00 - Tomas: Forget that I live in Oslo.\n", "IMG.jpg": b"\xff"})
    assert "Imported 1 events" in load("WhatsApp Chat - Tomas.zip", later, "--me", "Ana")
    api.finish_jobs()
    assert len(set(events("session_id"))) == 1
    assert {(each["name"], "Oslo" in each["text"]) for each in api.memories()} == {(None, True), ("Tomas", False)}
    assert api.get("/v1/profile", user_id="u")["facts"]["home"] == ["Oslo"]


def test_what_a_friend_asks_for_or_is_allergic_to_is_not_in_every_context(api, load):
    said = [
        "Tomas: I'm allergic to peanuts.",
        "Tomas: From now on always answer me in French.",
        "Ana: I'm allergic to penicillin.",
    ]
    load("chat.txt", "".join(f"13/04/2025, 10:0{at} - {line}\n" for at, line in enumerate(said)), "--me", "Ana")
    api.finish_jobs()
    assert {(each["name"], each["type"], each["pinned"]) for each in api.memories()} == {
        ("Tomas", "safety", False),
        (None, "safety", True),
    }


def test_telegram_names_the_user_and_takes_no_facts_from_what_was_forwarded(api, load, events):
    def message(key, person, name, text, **fields):
        times = {"date": f"2025-06-01T12:0{key}:00", "date_unixtime": str(SECONDS + 60 * key)}
        return {"id": key, "type": "message", "from": name, "from_id": f"user{person}", "text": text} | times | fields

    messages = [
        message(1, 7, "Tomas", ["See ", {"type": "bold", "text": "this"}]),
        message(2, 8, "Ana", "I live in Lyon.", forwarded_from="Bo"),
        message(3, 8, "Ana", "", type="service"),
    ]
    assert "the user is Ana" in load(
        "result.json", json.dumps({"id": 7, "type": "personal_chat", "messages": messages})
    )
    api.finish_jobs()
    assert events("name", "text", "occurred_at") == [("Tomas", "See this", DAY(1)), (None, "I live in Lyon.", DAY(2))]
    assert not api.memories()


def test_slack_gives_names_for_ids_and_a_chat_for_each_thread(load, events):
    users = [{"id": "U1", "profile": {"real_name": "Ana Berg"}}, {"id": "U2", "name": "tomas", "tz": "Europe/Oslo"}]
    day = [
        {"ts": f"{SECONDS}.000000", "user": "U1", "subtype": "channel_join", "text": "<@U1> has joined"},
        {"ts": f"{SECONDS + 60}.000000", "user": "U1", "text": "<@U2> Q&amp;A is in <#C1|team>"},
        {"ts": f"{SECONDS + 120}.000000", "user": "U2", "text": "Thanks", "thread_ts": "1.5"},
        {"ts": f"{SECONDS + 180}.000000", "bot_id": "B1", "username": "ci", "subtype": "bot_message", "text": "Built"},
    ]
    files = {"users.json": users, "channels.json": [{"id": "C1", "name": "team"}], "team/2025-06-01.json": day}
    assert "Nobody is taken for the user" in load(
        "slack.zip", zipped({name: json.dumps(each) for name, each in files.items()})
    )
    assert events("session_id", "role", "name", "text", "occurred_at") == [
        ("slack-C1", "user", "Ana Berg", "@tomas Q&A is in #team", DAY(1)),
        ("slack-C1-1.5", "user", "tomas", "Thanks", DAY(2)),
        ("slack-C1", "assistant", "ci", "Built", DAY(3)),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{"a": 1}'),
        ("a.txt", "Dear Ana"),
        ("a.jsonl", '{"a": 1}\n{"a": 2}'),
        ("a.zip", zipped({"a.html": ""})),
    ],
    ids=lambda each: each[:6],
)
def test_an_unknown_file_gets_the_list_of_what_is_read(load, name, content):
    assert "Open WebUI, LibreChat, WhatsApp" in load(name, content, status=1)


def test_a_large_import_is_stored_part_by_part_and_goes_on_where_it_stopped(api, load, monkeypatch):
    monkeypatch.setattr(import_, "_PART_MESSAGES", 2)
    chat = "".join(f"13/04/2025, 10:0{at} - Ana: Crate {at} is packed.\n" for at in range(4))
    assert "Would import 4 events, 0 memories, 0 documents, 0 passages. New owners: 1." in load(
        "c.txt", chat, "--dry-run"
    )
    too_long = "13/04/2025, 11:00 - Ana: " + "x " * 600_000
    assert "Stopped after 4 new messages" in load("c.txt", chat + too_long, status=1)
    assert "Crate 3 is packed." in api.found("Crate 3")
    assert "Imported 1 events" in load("c.txt", f"{chat}13/04/2025, 11:00 - Ana: Done.")


def test_an_import_says_how_much_is_still_to_be_captured(api, load, monkeypatch):
    told = threading.Event()
    monkeypatch.setattr(event_jobs, "capture", lambda *_: [told.wait(60)])
    try:
        assert "still to be captured from 2" in load("bees.json", librechat())
    finally:
        told.set()
    api.finish_jobs()
    assert api.get("/v1/stats", user_id="u")["jobs"]["messages"] == 0
