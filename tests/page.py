"""What the tests of the memory page share. Importing it skips them where there is no browser."""

import json
import shutil

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.").expect
if not shutil.which("chromium"):
    pytest.skip("Chromium is not on PATH.", allow_module_level=True)

from bench.browser import sign_in  # noqa: E402
from tests.service import days_ago, succeeded  # noqa: E402

expect.set_options(timeout=30_000)


def enter(page, api, place="memories?user=u"):
    sign_in(page, api.url, api.key, place)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name)


def panel(page):
    return page.get_by_role("complementary", name="Memory")


def titles(page):
    return page.locator("main .title")


def notice(page):
    return page.get_by_role("status")


def dialog(page):
    return page.get_by_role("dialog")


def press(target):
    """By keyboard, as a second click on the same spot at a test's speed counts as a double click."""
    target.press("Enter")


def hold(page, pattern, method):
    """Keep such requests waiting, and return the list of them, each to be continued or answered."""
    held = []
    page.route(pattern, lambda route: held.append(route) if route.request.method == method else route.fallback())
    return held


def first_of(held, page):
    while not held:
        page.wait_for_timeout(20)
    return held.pop(0)


def dispute(api, *pairs):
    """Store each text once, the later ones as newer, and set each pair against each other, whatever they say."""
    texts = list(dict.fromkeys(text for pair in pairs for text in pair))
    memories = [
        {"kind": "memory", "id": text, "key": text, "text": text, "occurred_at": days_ago(len(texts) - place)}
        for place, text in enumerate(texts)
    ]
    ruling = {"kind": "ruling", "relation": "dispute", "judge": "person", "reason": "Set by a test.", "at": days_ago(0)}
    rulings = [ruling | {"record": one, "other": other} for one, other in pairs]
    lines = "\n".join(json.dumps(line | {"user_id": "u"}) for line in (*memories, *rulings))
    succeeded(api.http.post("/v1/import", content=lines))
