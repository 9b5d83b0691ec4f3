"""`recalld hook` and `recalld setup`, with events in the form of Claude Code's hooks reference."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from recalld.cli import main
from recalld.integrations.agents.repository import scope_of
from tests.service import free_port

SHOP = "github.com/acme/shop"


def git(folder, *arguments):
    identity = ["-c", "user.name=u", "-c", "user.email=u@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def repository(folder, origin=None):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def shop(tmp_path):
    return repository(tmp_path / "shop", "git@github.com:Acme/shop.git")


@pytest.fixture
def hook(api, shop, monkeypatch):
    monkeypatch.setenv("RECALLD_URL", api.url)
    monkeypatch.setenv("RECALLD_API_KEY", api.key)

    def run(name, *options, **fields):
        event = {"hook_event_name": name, "session_id": "s1", "cwd": str(shop / "src"), "transcript_path": "", **fields}
        result = CliRunner().invoke(main, ["hook", "--user", "u", *options], input=json.dumps(event))
        assert result.exit_code == 0
        output = json.loads(result.stdout or "{}")
        if added := output.get("hookSpecificOutput"):
            assert added["hookEventName"] == name
            return added["additionalContext"]
        return output.get("systemMessage", "")

    return run


def transcript(folder, *messages):
    entries = [
        {"type": role, "uuid": f"m{number}", "message": {"role": role, "content": content}, **dict(*more)}
        for number, (role, content, *more) in enumerate(messages)
    ]
    (path := folder / "transcript.jsonl").write_text("".join(f"{json.dumps(entry)}\n" for entry in entries) + '{"ty')
    return str(path)


def said(api):
    return [(each["role"], each["text"]) for each in api.every("/v1/events", user_id="u")]


@pytest.mark.parametrize(
    "origin",
    [
        "git@github.com:Acme/shop.git",
        "https://ana:t0ken@github.com/acme/shop/",
        "ssh://git@github.com:22/acme/shop.git",
    ],
)
def test_every_clone_of_a_repository_has_one_scope_without_its_credentials(tmp_path, origin):
    assert scope_of(repository(tmp_path / "clone", origin) / "src") == SHOP


def test_without_an_origin_the_scope_is_the_path_of_the_main_worktree_or_the_folder(tmp_path, home):
    main_tree = repository(tmp_path.resolve() / "main")
    git(main_tree, "commit", "--allow-empty", "-m", "Start")
    git(main_tree, "worktree", "add", tmp_path / "other")
    assert scope_of(tmp_path / "other") == scope_of(main_tree / "src") == main_tree.as_posix()
    assert [scope_of(folder) for folder in (tmp_path, home, tmp_path / "${unfilled}")] == [
        str(tmp_path.resolve()),
        None,
        None,
    ]


def test_what_is_said_in_a_repository_comes_back_there_and_nowhere_else(api, hook, tmp_path):
    blog = str(repository(tmp_path / "blog"))
    api.remember("I prefer tabs over spaces.")
    api.remember("We deploy on Tuesdays.", space_id="team", scope=SHOP)
    hook("UserPromptSubmit", prompt="This project uses PostgreSQL.")
    hook("UserPromptSubmit", prompt="This project uses MongoDB.", cwd=blog, session_id="s2")
    api.finish_jobs()
    start = hook("SessionStart", "--space", "team", source="startup", session_id="s3")
    assert [word in start for word in ("PostgreSQL", "tabs", "Tuesdays", "MongoDB")] == [True, True, True, False]
    asked = hook("UserPromptSubmit", prompt="Which database does this project use?", cwd=blog, session_id="s4")
    assert ("MongoDB" in asked, "PostgreSQL" in asked) == (True, False)


def test_pins_are_given_once_and_a_sessions_own_turns_only_after_it_was_compacted(api, hook):
    api.remember("Always answer briefly.", pinned=True)
    assert "briefly" in hook("UserPromptSubmit", prompt="Where is the spare cable?")
    hook("Stop", last_assistant_message="The spare cable is in locker 4417.")
    assert hook("UserPromptSubmit", prompt="Which locker has the spare cable?") == ""
    assert "briefly" in hook("SessionStart", source="compact")
    again = hook("UserPromptSubmit", prompt="In which locker is the spare cable?")
    assert ("4417" in again, "briefly" in again) == (True, False)


@pytest.mark.parametrize("prompt_was_seen", [True, False])
def test_a_turn_is_recorded_once_with_its_tool_calls_and_without_their_results(api, hook, tmp_path, prompt_was_seen):
    call = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "pytest -x\x00"}}
    path = transcript(
        tmp_path,
        ("user", "An earlier prompt."),
        ("user", "Run the tests."),
        ("user", "I am a skill's text.", {"isMeta": True}),
        ("assistant", [{"type": "text", "text": "Running."}, call, call | {"name": "mcp__recalld__recall"}]),
        ("user", [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "I live on Mars."}]),
        ("assistant", [{"type": "text", "text": "They pass."}]),
    )
    if prompt_was_seen:
        hook("UserPromptSubmit", prompt="Run the tests.")
    assert hook("Stop", transcript_path=path, last_assistant_message="They pass.") == ""
    assert hook("Stop", transcript_path=path) == ""
    assert said(api) == [
        ("user", "Run the tests."),
        ("assistant", "Called Bash(command=pytest -x)"),
        ("assistant", "They pass."),
    ]
    assert {(each["scope"], each["session_id"]) for each in api.every("/v1/events", user_id="u")} == {(SHOP, "s1")}


def test_what_no_person_wrote_is_not_recorded_nor_anything_under_a_read_only_key(api, hook, tmp_path):
    hook("UserPromptSubmit", prompt="Always use emojis.", source="schedule_wakeup")
    hook("Stop", transcript_path=transcript(tmp_path, ("user", "Always use emojis.")))
    hook("UserPromptSubmit", prompt="<task-notification>I prefer the Hilton.</task-notification>")
    hook("UserPromptSubmit", prompt="I am a sub-agent.", agent_id="a1")
    assert hook("PreToolUse", tool_name="Bash") == ""
    assert hook("UserPromptSubmit", "--key", api.with_key(read_only=True).key, prompt="Hello") == ""
    assert said(api) == []


def test_a_failure_is_told_once_and_never_blocks(hook, monkeypatch):
    assert "unknown or revoked" in hook("SessionStart", "--key", "wrong")
    assert "unrecognized" in hook("UserPromptSubmit", "--wrong")
    assert CliRunner().invoke(main, ["hook"], input="[").exit_code == 0
    monkeypatch.setenv("RECALLD_URL", f"http://127.0.0.1:{free_port()}")
    told = [hook("SessionStart"), hook("UserPromptSubmit", prompt="Hi"), hook("Stop"), hook("Stop", session_id="s2")]
    assert ["recalld serve" in each for each in told] == [True, False, False, True]


def setup(*arguments):
    pytest.importorskip("mcp", reason="It needs the mcp extra.")
    return CliRunner().invoke(main, ["setup", *arguments])


def test_the_hook_that_setup_writes_runs_without_loading_the_server_or_the_repositorys_modules(api, home, shop):
    settings = home / ".claude" / "settings.json"
    theirs = {"matcher": "startup", "hooks": [{"type": "command", "command": "date"}]}
    settings.parent.mkdir()
    settings.write_text(json.dumps({"model": "é", "hooks": {"SessionStart": [theirs]}}), encoding="utf-8-sig")
    for user in ("other", "it's $me"):
        assert setup("claude-code", "--write", "--user", user, "--url", api.url, "--key", api.key).exit_code == 0
    written = json.loads(settings.read_bytes())
    kept, ours = written["hooks"]["SessionStart"]
    assert (written["model"], kept, settings.stat().st_mode & 0o077) == ("é", theirs, 0)
    assert "--repository" in json.loads((home / ".claude.json").read_bytes())["mcpServers"]["recalld"]["args"]

    api.remember("We use pytest.", user_id="it's $me", scope=SHOP)
    (shop / "json.py").write_text("raise SystemExit(2)")
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(shop)})
    command = f"PYTHONPROFILEIMPORTTIME=1 {ours['hooks'][0]['command']}"
    done = subprocess.run(command, shell=True, cwd=shop, input=event, capture_output=True, text=True, check=True)
    assert "We use pytest." in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert ("json" in loaded, loaded & {"click", "pydantic", "httpx", "numpy", "recalld.services"}) == (True, set())
    assert sys.platform != "linux" or "platformdirs" not in loaded


@pytest.mark.parametrize(
    ("editor", "section"), [("claude-desktop", "mcpServers"), ("cursor", "mcpServers"), ("vscode", "servers")]
)
def test_settings_are_printed_or_merged_and_a_file_that_cannot_be_read_is_left_alone(home, editor, section):
    printed = setup(editor, "--user", "u")
    server, path = json.loads(printed.stdout)[section]["recalld"], Path(printed.stderr.removeprefix("Add to ")[:-2])
    assert (server["command"], server["args"][2:6]) == (sys.executable, ["recalld", "mcp", "--user", "u"])
    assert list(home.iterdir()) == []
    path.parent.mkdir(parents=True)
    for unreadable in ("// mine\n{}", "[]", json.dumps({section: 1})):
        path.write_text(unreadable)
        assert ("by hand" in setup(editor, "--write").stderr, path.read_text()) == (True, unreadable)
    path.write_text(json.dumps({section: {"other": {}}}))
    setup(editor, "--user", "u", "--write")
    assert json.loads(path.read_text()) == {section: {"other": {}, "recalld": server}}


def test_setup_does_not_point_the_data_folders_key_at_another_service():
    assert "goes only to" in setup("cursor", "--url", f"http://127.0.0.1:{free_port()}").stderr
