"""The memory page, used in Chromium as a person would."""

import re
from itertools import combinations
from urllib.parse import quote

import pytest

from tests.page import button, dialog, dispute, enter, expect, link, notice, panel, press, titles
from tests.service import days_ago

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b> &amp; <script>alert(2)</script>'


def test_a_key_is_checked_kept_in_the_tab_and_never_put_in_an_address(page, api):
    api.remember("I live in Oslo.", user_id="a/b?c=#d é")
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(api.url)
    for key in ("wrong", "wröng ключ"):
        page.get_by_label("API key").fill(key)
        press(button(page, "Open"))
        expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    enter(page, api, "")
    link(page, "a/b?c=#d é").click()
    page.reload()
    expect(titles(page)).to_have_text(["I live in Oslo."])
    assert all(address.startswith(api.url) and api.key not in address for address in [*addresses, page.url])
    button(page, "Sign out").click()
    expect(page.get_by_label("API key")).to_be_focused()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_a_memory_is_added_edited_pinned_confirmed_and_corrected(page, api):
    enter(page, api)
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    button(page, "Add memory").click()
    page.get_by_label("Fact", exact=True).fill("  ")
    button(page, "Add").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("must not be blank")
    page.get_by_label("Fact", exact=True).fill("I live in Olso.")
    press(button(page, "Add"))
    button(page, "Edit").click()
    page.get_by_label("Fact", exact=True).fill("I live in Oslo.")
    button(page, "Save").click()
    expect(titles(page)).to_have_text(["I live in Oslo."])
    button(page, "Pin").click()
    expect(button(page, "Unpin")).to_be_focused()
    button(page, "Confirm").click()
    expect(page.get_by_role("status")).to_have_text("Confirmed.")
    [memory] = api.memories()
    assert memory["pinned"] and memory["weight"] > 0.5
    button(page, "Correct").click()
    page.get_by_label("The right fact").fill("I live in Bergen.")
    press(button(dialog(page), "Correct"))
    expect(panel(page).locator(".statement")).to_have_text("I live in Bergen.")
    expect(notice(page)).to_have_text("Corrected. No longer holds: “I live in Oslo.”")
    assert api.memory(memory)["status"] == "superseded"
    told = ["Corrected", "Correction", "Feedback", "Pinned", "Edited", "Created"]
    expect(panel(page).locator(".changes strong")).to_contain_text(told)


def test_a_memory_shows_its_source_its_past_and_its_decay(page, api):
    api.remember("I live in Porto.", occurred_at=days_ago(200))
    api.say({"role": "user", "content": "I moved to Lyon. Any tips?", "occurred_at": days_ago(69)})
    api.finish_jobs()
    enter(page, api)
    expect(page.locator(".source")).to_contain_text("Any tips?")
    titles(page).click()
    expect(panel(page).locator(".periods li")).to_contain_text(["Porto", "Lyon"])
    expect(panel(page).get_by_role("img", name="Decay curve")).to_be_visible()
    expect(panel(page).locator("figcaption")).to_contain_text("Strength 0.25. It halves every 69 days")
    link(panel(page), "I live in Porto.").click()
    button(page, "Bring back").click()
    expect(titles(page)).to_have_count(2)
    expect(panel(page).locator(".changes li").first).to_contain_text("A person brought it back.")


def test_searching_and_trying_a_query_are_no_access(page, api):
    memory = api.remember("My dog is called Biscuit.", occurred_at=days_ago(30))
    api.remember("I work as a nurse.")
    enter(page, api)
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data_json))
    page.get_by_label("Search memories").fill("What is my dog called?")
    expect(titles(page).first).to_have_text(memory["text"])
    link(page, "Try a query").click()
    page.get_by_label("Question").fill("What is my dog called?")
    button(page, "Ask").click()
    expect(page.locator(".signals").first).to_contain_text("Is close in meaning")
    expect(page.locator("pre")).to_contain_text("Biscuit")
    assert [body["touch"] for body in sent] == [False] * 3
    button(page, "Right answer").first.click()
    expect(notice(page)).to_have_text("Learned for this question: it stays first.")
    expect(page.locator(".lines .reason")).to_have_text("Feedback called it the right answer to this question.")


@pytest.mark.parametrize(("choice", "left"), [("This one is right", ["green"]), ("Both hold", ["green", "brown"])])
def test_a_dispute_is_settled(page, api, choice, left):
    dispute(api, ("brown", "green"))
    enter(page, api, "disputes?user=u")
    expect(titles(page)).to_have_count(2)
    button(page, choice).first.click()
    expect(page.get_by_text("Nothing is in dispute")).to_be_visible()
    assert [memory["text"] for memory in api.memories()] == left


def test_the_keyboard_is_enough_and_a_stray_enter_erases_nothing(page, api):
    api.remember("I live in Oslo.")
    enter(page, api)
    expect(titles(page)).to_have_count(1)
    for key in ("/", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(panel(page)).to_be_focused()
    button(page, "Erase").press("Enter")
    expect(button(page, "Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(button(panel(page), "Erase")).to_be_focused()
    page.keyboard.press("Escape")
    expect(titles(page)).to_be_focused()
    assert len(api.memories()) == 1
    page.keyboard.press("Enter")
    button(page, "Erase").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    assert api.memories() == []


def test_stored_markup_stays_text_and_fits_a_phone(page, api):
    owner, text = {"user_id": MARKUP}, f"My motto is {MARKUP} {'w' * 200}"
    memory = api.remember(text, namespace=MARKUP, key=MARKUP, metadata={MARKUP: MARKUP}, **owner)
    api.say({"role": "user", "content": text, "name": MARKUP}, session_id=MARKUP, capture=False, **owner)
    api.post("/v1/documents", name=MARKUP, text=text, **owner)
    page.set_viewport_size({"width": 360, "height": 740})
    enter(page, api, "")
    for view in (
        "owners?",
        "memories?",
        "profile?",
        "chats?",
        f"chats?chat={quote(MARKUP)}&",
        "documents?",
        f"memories?memory={memory['id']}&",
    ):
        page.goto(f"{api.url}/#/{view}user={quote(MARKUP)}")
        expect(page).to_have_title(re.compile(view.partition("?")[0], re.IGNORECASE))
        expect(page.locator(".live .stored:visible", has_text=MARKUP).first).to_be_visible()
        assert page.locator("body :is(b, script, img[onerror])").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(panel(page).locator(".statement")).to_have_text(text)
    expect(page.locator("main")).to_be_hidden()


def test_a_bound_read_only_key_opens_that_persons_page_without_the_means_to_change_it(page, api):
    api.remember("I live in Oslo.")
    api.remember("I live in Rome.", user_id="other")
    enter(page, api.with_key(user_id="u", read_only=True), "")
    expect(page.get_by_role("heading", level=1)).to_have_text("Your memories")
    link(page, "I live in Oslo.").click()
    expect(panel(page).locator(".statement")).to_be_visible()
    expect(page.locator("main button, .panel .live button, a.owner")).to_have_count(0)
    link(page, "Import, export, erase").click()
    expect(page.locator("main button")).to_have_text(["Download export"])
    page.goto(f"{api.url}/#/memories?user=other")
    expect(page.get_by_role("alert")).to_contain_text("User other is out of this key’s reach")
    expect(page.locator("main button, nav, .owner")).to_have_count(0)


def test_the_graph_is_browsed_as_a_picture(page, api):
    api.remember("My sister is called Maya.")
    api.remember("Maya lives in Tromsø.")
    enter(page, api, "graph?user=u")
    picture = page.get_by_role("group", name="Picture of the graph")
    expect(picture.locator(".node")).to_have_text(["Me", "Maya", "Tromsø"])
    link(picture, "Maya").click()
    expect(picture.locator("strong")).to_have_text("Maya")
    page.get_by_role("searchbox").fill("troms")
    expect(titles(page)).to_have_text(["Tromsø"])
    titles(page).click()
    expect(page.locator(".relations")).to_contain_text("Maya → home → Tromsø")
    link(page.locator(".relations"), "Maya lives in Tromsø.").click()
    expect(panel(page).locator(".statement")).to_have_text("Maya lives in Tromsø.")


def test_names_in_a_crowded_graph_do_not_cover_each_other(page, api):
    for role, name in [("sister", "Maya"), ("brother", "Tom"), ("manager", "Priya")]:
        for text in (
            f"My {role} is called {name}.",
            f"{name} lives in {name}ville.",
            f"{name} works at {name}tronics.",
        ):
            api.remember(text)
    for thing in ("peanuts", "pollen", "cats", "dust", "latex", "shellfish", "penicillin"):
        api.remember(f"I am allergic to {thing}.")
    api.post("/v1/consolidations", user_id="u")
    enter(page, api, "graph?user=u")
    expect(page.locator(".graph .node")).to_have_count(17)
    boxes = page.locator(".graph .node").evaluate_all("all => all.map(each => each.getBoundingClientRect().toJSON())")
    for one, other in combinations(boxes, 2):
        assert any(a["right"] < b["left"] or a["bottom"] < b["top"] for a, b in [(one, other), (other, one)])


def test_documents_are_uploaded_read_and_erased(page, api):
    enter(page, api, "documents?user=u")
    files = {"broken.xyz": b"?", "returns.md": "# Returns\r\n\r\nWe refund for 30 days.".encode("utf-16")}
    with page.expect_file_chooser() as chooser:
        button(page, "Upload").click()
    chooser.value.set_files([{"name": name, "mimeType": "x/y", "buffer": data} for name, data in files.items()])
    expect(page.get_by_role("alert")).to_contain_text("broken.xyz was not stored")
    page.locator("summary").click()
    expect(page.get_by_text("We refund for 30 days.")).to_be_visible()
    button(page, "Erase returns.md").click()
    button(page, "Erase").click()
    expect(page.get_by_text("No documents yet")).to_be_visible()


def test_everything_is_exported_and_erased_only_after_confirmation(page, api):
    api.remember("I live in Oslo.")
    enter(page, api, "data?user=u")
    with page.expect_download() as download:
        button(page, "Download export").click()
    assert "I live in Oslo." in download.value.path().read_text()
    button(page, "Erase everything").click()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("to confirm")
    assert len(api.memories()) == 1
    page.keyboard.type("erase\n")
    expect(page.get_by_role("status")).to_have_text("Erased 1 memory.")
    assert api.get("/v1/owners")["items"] == []


def test_a_failure_can_be_retried_and_a_revoked_key_signs_out(page, api):
    api.remember("I live in Oslo.")
    page.route("**/v1/memories?*", lambda route: route.abort())
    enter(page, api)
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/v1/memories?*")
    button(page, "Try again").click()
    expect(titles(page)).to_have_count(1)
    api.service.admin.delete(f"/v1/keys/{api.get('/v1/keys/current')['id']}")
    link(page, "Chats").click()
    expect(page.get_by_role("alert")).to_contain_text("no longer accepted")
    expect(titles(page)).to_have_count(0)
