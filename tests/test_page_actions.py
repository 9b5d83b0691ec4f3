"""On the memory page, an action runs once, on what was shown, and its notice says what really changed."""

import re

from tests.page import (
    button,
    dialog,
    dispute,
    enter,
    expect,
    first_of,
    hold,
    link,
    notice,
    panel,
    press,
    titles,
)
from tests.service import days_ago


def click_again_when(page, target, has_slid):
    """A double click whose second half comes after the page has changed under the pointer."""
    target.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(has_slid).to_be_visible()
    # Whatever the second half started has reached the service once this is back.
    page.wait_for_function("!document.querySelector('[aria-disabled], [aria-busy]')")


def test_a_double_click_acts_once_whatever_slides_under_the_pointer(page, api):
    dispute(api, ("a1", "a2"), ("b1", "b2"))
    enter(page, api, "disputes?user=u")
    click_again_when(page, button(page, "This one is right").first, page.locator(".counter", has_text="1"))
    expect(notice(page)).to_have_text("Settled. No longer holds: “b1”")
    assert [each["text"] for each in api.memories()] == ["b2", "a2", "a1"]

    page.goto(f"{api.url}/#/memories?user=u&memory=b1")
    click_again_when(page, button(page, "Bring back"), button(page, "Confirm"))
    click_again_when(page, button(page, "Pin"), button(page, "Unpin"))
    page.keyboard.down("Enter")
    expect(button(page, "Pin")).to_be_visible()
    page.keyboard.down("Enter")
    page.wait_for_function("!document.querySelector('[aria-disabled]')")
    reasons = [each["reason"] for each in api.get("/v1/memories/b1/history")["items"]]
    assert reasons[-3:] == ["A person brought it back.", "It was pinned.", "It was unpinned."]


def test_connected_memories_are_one_dispute_and_a_long_list_stays_long(page, api):
    dispute(api, *((f"x{n}", f"y{n}") for n in range(32)), ("a", "b"), ("b", "c"), ("c", "d"))
    enter(page, api, "disputes?user=u")
    expect(page.locator(".counter")).to_have_text("33")
    expect(page.locator(".sides").first.locator(".title")).to_have_text(["d", "c", "b", "a"])
    press(button(page, "Show more"))
    expect(page.locator(".sides")).to_have_count(33)
    press(button(page, "All hold"))
    expect(notice(page)).to_have_text("Settled: all hold.")
    expect(page.locator(".sides")).to_have_count(32)
    assert [(each["status"], each["disputed_with"]) for each in api.memories()[:4]] == [("active", [])] * 4


def test_an_erasure_under_way_offers_no_cancel_and_reports_under_its_owners_name(page, api):
    api.remember("I keep bees.")
    enter(page, api, "memories?user=other")
    page.goto(f"{api.url}/#/data?user=u")
    held = hold(page, "**/v1/owners?*", "DELETE")
    press(button(page, "Erase everything"))
    page.keyboard.type("erase\n")
    request = first_of(held, page)
    for _ in range(2):
        page.keyboard.press("Escape")
    expect(dialog(page).get_by_text("can no longer be cancelled")).to_be_visible()
    expect(button(page, "Cancel")).to_be_hidden()

    page.go_back()
    expect(dialog(page)).to_have_count(0)
    link(page, "Profile").click()
    request.continue_()
    expect(notice(page)).to_have_text("User u: Erased 1 memory.")
    assert page.url.endswith("#/profile?user=other")


def test_someone_who_erases_their_own_page_is_told_so_as_their_key_goes(page, api):
    api.remember("I keep bees.")
    enter(page, api.with_key(user_id="u"), "data")
    press(button(page, "Erase everything"))
    page.keyboard.type("erase\n")
    expect(page.get_by_role("alert")).to_have_text("Erased 1 memory. This key was revoked with them.")


def test_erasing_a_message_names_what_came_back_and_offers_what_still_matches(page, api):
    api.remember("I live in Oslo.", occurred_at=days_ago(200))
    api.say("I moved to Lyon.", {"role": "assistant", "content": "Enjoy Lyon!"}, "Bye", session_id="s")
    api.post("/v1/documents", user_id="u", name="guide.md", text="Lyon has two rivers.")
    api.finish_jobs()
    enter(page, api, "chats?user=u&chat=s")
    press(button(page, "Erase message").first)
    press(button(page, "Erase"))
    expect(notice(page)).to_contain_text("2 records still match. Holds again: “I live in Oslo.”")
    expect(dialog(page)).to_contain_text("Its whole document would go")
    dialog(page).get_by_label("Enjoy Lyon!").check()
    press(button(page, "Erase the ticked"))
    expect(notice(page)).to_have_text("Erased 1 message.")
    assert len(api.get("/v1/documents", user_id="u")["items"]) == 1

    press(button(page, "Erase chat"))
    expect(dialog(page).get_by_role("heading")).to_have_text("Erase this whole chat?")
    press(button(page, "Erase"))
    expect(page.get_by_text("No chats yet")).to_be_visible()


def test_a_memory_that_changed_meanwhile_is_left_alone_and_a_forgotten_one_is_called_so(page, api):
    oslo = api.remember("Oslo", key="home", pinned=True)
    enter(page, api, f"memories?user=u&memory={oslo['id']}")
    expect(button(page, "Confirm")).to_be_visible()
    api.remember("Lyon", key="home")
    press(button(page, "Confirm"))
    expect(notice(page)).to_have_text("Nothing was done, as this memory stopped holding meanwhile.")
    assert api.memory(oslo)["weight"] == oslo["weight"]

    press(button(page, "Bring back"))
    expect(notice(page)).to_have_text("It holds again. No longer holds: “Lyon”")
    press(button(page, "Forget"))
    expect(panel(page).locator(".badge")).to_have_text(["Forgotten"])
    expect(page.locator("main .empty")).to_contain_text(re.compile("No memory holds here now.*forgotten ones"))
    link(page, "Profile").click()
    expect(page.locator(".counts dd").first).to_have_text("0")


def test_typed_names_lose_their_blanks_and_a_repeat_is_called_one(page, api):
    api.remember("I keep bees.", user_id="ada")
    api.remember("I keep hens.", user_id="ada ")
    enter(page, api, "owners")
    expect(titles(page)).to_have_text(["ada", "“ada ”"])
    expect(page.locator("main .row").first).to_contain_text("1 memoryLast active")
    press(button(page, "New owner"))
    for name in ("  ", "ada "):
        expect(dialog(page)).to_be_visible()
        page.get_by_label("Id", exact=True).fill(name)
        page.keyboard.press("Enter")
    expect(titles(page)).to_have_text(["I keep bees."])

    press(button(page, "Add memory"))
    page.get_by_label("Fact", exact=True).fill("I keep bees.")
    page.get_by_label("Namespace").fill(" ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("The namespace must not be blank.")
    page.get_by_label("Namespace").fill(" profile ")
    page.keyboard.press("Enter")
    expect(notice(page)).to_have_text("This was remembered already.")


def test_a_document_is_replaced_by_its_name_and_a_late_refusal_is_shown(page, api):
    def choose(name, files):
        with page.expect_file_chooser() as chooser:
            press(button(page, name))
        chooser.value.set_files([{"name": each, "mimeType": "x/y", "buffer": b"Take the train."} for each in files])

    api.post("/v1/documents", user_id="u", name="handbook/travel.md", text="Take the bus.", scope="work")
    enter(page, api, "documents?user=u")
    choose("Replace handbook/travel.md", ["new.txt"])
    expect(notice(page)).to_have_text("handbook/travel.md was replaced by version 2.")

    held = hold(page, "**/v1/documents", "POST")
    choose("Upload", ["broken.xyz", 'The "plan".md'])
    link(page, "Profile").click()
    expect(page).to_have_title(re.compile("Profile"))
    for _ in range(2):
        first_of(held, page).continue_()
    expect(page.locator(".notice")).to_contain_text(["broken.xyz was not stored", 'The "plan".md was stored.'])
    assert {each["name"] for each in api.every("/v1/documents", user_id="u")} == {'The "plan".md', "handbook/travel.md"}


def test_feedback_that_changes_no_order_does_not_claim_to(page, api):
    api.say({"role": "user", "content": "I live in Oslo.", "occurred_at": days_ago(200)}, session_id="s")
    api.finish_jobs()
    [oslo] = api.memories()
    api.post("/v1/feedback", id=oslo["id"], correction="I live in Lyon.")
    enter(page, api, "query?user=u&question=Where+do+I+live")
    outdated = page.locator(".results .row", has_text="Outdated")
    outdated.locator("summary").click()
    press(button(outdated, "Right answer"))
    expect(notice(page)).to_have_text("Noted, but it stays in place 2. What holds now comes first.")

    page.get_by_label("As of").fill(days_ago(100)[:10])
    press(button(page, "Ask"))
    expect(page.locator(".results .row")).to_have_count(1)
    press(button(page, "Give the right fact"))
    page.get_by_label("The right fact").fill("I live in Bergen.")
    press(button(dialog(page), "Correct"))
    expect(notice(page)).to_contain_text("Corrected.")


def test_each_failure_is_told_once_and_by_its_cause(page, api):
    memory = api.remember("I keep bees.")
    enter(page, api, "data?user=u")
    page.route("**/v1/export?*", lambda route: route.fulfill(body='{"kind": "header"}\n{"kind": "mem'))
    press(button(page, "Download export"))
    expect(notice(page)).to_contain_text("The download was cut off")

    page.route("**/v1/keys/current", lambda route: route.fulfill(status=503, json={"detail": "Stopping."}), times=1)
    page.goto(f"{api.url}/#/memories?user=u&memory={memory['id']}")
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Stopping.")
    press(button(page, "Try again"))

    expect(button(page, "Pin")).to_be_visible()
    api.service.admin.delete(f"/v1/keys/{api.get('/v1/keys/current')['id']}")
    press(button(page, "Pin"))
    expect(page.get_by_role("alert")).to_contain_text("no longer accepted")
    expect(page.locator(".notice")).to_have_count(0)
