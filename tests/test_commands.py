import json
import sys

import pytest
from click.testing import CliRunner

from recalld.cli import main
from tests.service import free_port


@pytest.fixture
def recalld(api):
    def run(*arguments, status=0, input=None, **environment):
        environment = {"RECALLD_URL": api.url, "RECALLD_API_KEY": api.key, "COLUMNS": "200", **environment}
        result = CliRunner().invoke(main, arguments, input, environment, catch_exceptions=False, color=True)
        assert result.exit_code == status, result.output
        return result.stderr if status else json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run


def test_remember_query_list_and_stats(recalld):
    assert "No memories" in recalld("list", "-u", "u")
    assert "I live in Oslo." in recalld("remember", "-u", "u", "--at", "2020-01-01", "I", "live", "in", "Oslo.")
    lyon = recalld("remember", "-u", "u", "-", "--json", input="\ufeffI moved to Lyon.\r\n".encode())
    assert lyon["text"] == "I moved to Lyon."
    assert lyon["id"] in recalld("query", "-u", "u", "Where do I live?")
    assert (
        "Oslo"
        in recalld("query", "-u", "u", "--as-of", "2021-01-01", "Where do I live?", "--json")["results"][0]["text"]
    )
    assert recalld("list", "-u", "u", "--json")[0]["id"] == lyon["id"]
    assert "superseded" in recalld("list", "-u", "u", "--status", "all")
    assert len(recalld("list", "-u", "u", "--status", "all", "-n", "1", "--json")) == 1
    assert recalld("stats", "--json")["kinds"]["memory"]["count"] == 2
    assert ["memory", "2"] in [line.split()[:2] for line in recalld("stats", "-u", "u").splitlines()]


def test_forget_can_be_undone_unless_it_erases(recalld, api):
    memory = api.remember("I live in Oslo.")
    assert "--undo" in recalld("forget", memory["id"])
    assert api.memories() == []
    recalld("forget", memory["id"], "--undo")
    assert len(api.memories()) == 1
    recalld("forget", memory["id"], "--erase")
    assert "No memory has this id" in recalld("forget", memory["id"], "--undo", status=1)


def test_stored_text_cannot_drive_the_terminal(recalld, api):
    text = "Locker \x1b]0;title\x07\x1b[2J \x9b31m \u202e 7\r\nsecond line"
    memory = api.remember(text, namespace="\x1b[31m")
    owner = ("-u", "u")
    for arguments in [("list", *owner), ("query", *owner, "locker"), ("stats",), ("forget", memory["id"])]:
        output = recalld(*arguments)
        assert "\\x1b" in output
        assert output.replace("\n", "").isprintable()
    assert recalld("list", *owner, "--status", "all", "--json")[0]["text"] == text


def test_text_that_looks_like_a_number_is_printed_as_it_is(recalld):
    recalld("remember", "-u", "u", "10,497")
    assert "10,497" in recalld("list", "-u", "u")


def test_keys_are_created_listed_and_revoked(recalld, service):
    admin = ("--key", service.runtime.admin_key)
    key = recalld("keys", "create", "--tenant", "cli", "-u", "ana", "--read-space", "wiki", *admin).strip()
    assert "may not read" in recalld("list", "-u", "ben", "--key", key, status=1)
    assert "user ana, space wiki (to read)" in recalld("keys", "list", *admin)
    [listed] = [each for each in recalld("keys", "list", "--json", *admin) if each["tenant"] == "cli"]
    recalld("keys", "revoke", listed["id"], *admin)
    assert "revoked" in recalld("list", "-u", "ana", "--key", key, status=1)


def test_a_leaked_key_is_revoked_without_knowing_its_id(recalld, api, service):
    leaked = api.with_key(user_id="ana").key
    recalld("keys", "revoke", leaked, "--key", service.runtime.admin_key)
    assert "revoked" in recalld("list", "-u", "ana", "--key", leaked, status=1)


def test_a_key_for_the_metrics_is_named_and_revoked_by_itself_but_the_admin_key_is_not(recalld, service):
    admin = ("--key", service.runtime.admin_key)
    key = recalld("keys", "create", "--name", "scraper", "--metrics-only", "--expires", "2999-01-01", *admin).strip()
    [line] = [line for line in recalld("keys", "list", *admin).splitlines() if "scraper" in line]
    assert all(part in line for part in ("2999-01-01", "never", "the metrics"))
    recalld("keys", "revoke", key, *admin)
    assert "scraper" not in recalld("keys", "list", *admin)
    assert "cannot be revoked" in recalld("keys", "revoke", admin[1], *admin, status=1)


def test_owners_and_tenants_are_listed(recalld, api, service):
    api.remember("I keep bees.")
    assert recalld("owners").splitlines()[-1].split()[:3] == ["1", "0", "0"]
    assert recalld("owners", "--json")[0]["user_id"] == "u"
    assert api.tenant in recalld("owners", "--tenants", "--key", service.runtime.admin_key)


def test_output_in_a_legacy_encoding_escapes_what_that_lacks(api):
    api.remember("Café in 東京")
    result = CliRunner(charset="cp1252").invoke(main, ["list", "-u", "u", "--url", api.url, "--key", api.key])
    assert "Café in \\u6771\\u4eac" in result.stdout


def test_keys_show_prints_the_admin_key_alone_without_a_service(recalld, service, tmp_path):
    alone = {"RECALLD_URL": f"http://127.0.0.1:{free_port()}", "RECALLD_API_KEY": None}
    shown = recalld("keys", "show", **alone, RECALLD_DATA_DIR=str(service.runtime.settings.data_dir))
    assert shown == f"{service.runtime.admin_key}\n"
    assert "recalld serve" in recalld("keys", "show", **alone, RECALLD_DATA_DIR=str(tmp_path), status=1)


def test_mistakes_are_named(recalld):
    assert "--user or --space" in recalld("remember", "Hi", status=2)
    assert "--user, --space or both" in recalld("query", "Hi", status=2)
    assert "RFC 3339" in recalld("remember", "-u", "u", "--at", "soon", "Hi", status=1)
    assert "UTF-8" in recalld("remember", "-u", "u", "-", input="café".encode("cp1252"), status=1)
    assert "UTF-8" in recalld("list", "-u", "zo\udceb", status=1)
    assert "has passed" in recalld("remember", "-u", "u", "--expires", "2020-01-01", "Hi")
    assert "must look like" in recalld("stats", "--url", "127.0.0.1:1", status=1)
    assert "recalld serve" in recalld("stats", "--url", f"http://127.0.0.1:{free_port()}", status=1)


def test_the_demo_leaves_a_user_in_the_service_once_and_erases_only_that(recalld, api):
    def counts():
        return {
            each["user_id"]: (each["events"], each["memories"], each["passages"]) for each in api.every("/v1/owners")
        }

    api.remember("I keep bees.", user_id="demo")
    demo = {"user_id": "recalld-demo"}
    assert f"{api.url}/#/memories?user=recalld-demo" in recalld("demo")
    filled = counts()
    assert all(filled["recalld-demo"]) and len(list(api.every("/v1/sessions", **demo))) > 10
    assert len(api.memories(key="delivery", status="superseded", **demo)) == 2
    assert sum("spare key" in each["text"] for each in api.memories(disputed=True, **demo)) == 2
    assert api.found("Where do I live?", **demo)[0].count("Lyon") == 1

    assert "there already" in recalld("demo")
    assert counts() == filled
    recalld("demo", "--erase")
    assert counts() == {"demo": (0, 1, 0)}
    recalld("demo")
    assert counts()["recalld-demo"][0] == filled["recalld-demo"][0]
    assert "recalld serve" in recalld("demo", "--url", f"http://127.0.0.1:{free_port()}", status=1)


def test_mcp_without_its_extra_names_the_extra(recalld, start_service, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "`mcp` extra" in recalld("mcp", status=1)
    assert "`mcp` extra" in start_service().admin.http.post("/mcp", json={}).json()["detail"]
