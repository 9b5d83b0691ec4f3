"""Finding and reading things on the memory page."""

import json
import re
from typing import get_args

from recalld.schemas.context import Reason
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


def test_a_chat_is_listed_searched_and_read_in_full_with_its_facts_marked(page, api):
    long = "word " * 500 + "The very end."
    said = ["🙂 Hello. I am allergic to peanuts.", *({"role": "assistant", "content": f"Reply {n}"} for n in range(33))]
    api.say(*said, {"role": "assistant", "content": f"Miriam {long}"}, session_id="s")
    api.say("Same id, other scope", session_id="s", scope="code", capture=False)
    api.say("In no chat", capture=False)
    api.finish_jobs()
    enter(page, api, "chats?user=u")
    expect(titles(page)).to_have_text(["Same id, other scope", said[0]])
    link(page, "belong to no chat").click()
    expect(page.locator(".chat .row")).to_contain_text(["In no chat"])
    page.go_back()

    page.get_by_role("searchbox").fill("miri")
    expect(titles(page)).to_have_count(1)
    titles(page).click()
    expect(page.locator("[data-sought]")).to_be_in_viewport()
    expect(page.locator("[data-sought]")).to_contain_text("The very end.")
    expect(page.locator(".chat .row")).to_have_count(35)
    expect(page.locator(".chat mark")).to_have_text(re.compile(r"^I am allergic to peanuts\.?$"))
    expect(link(page.locator(".captured"), "peanuts")).to_have_count(1)

    press(button(page, "Erase message").nth(32))
    press(button(page, "Erase"))
    expect(page.locator(".chat .row")).to_have_count(34)
    expect(page.locator(".chat li:focus")).to_contain_text("Reply 32")
    expect(page.locator(".chat li:focus")).to_be_in_viewport()


def test_a_link_far_into_a_long_chat_leaves_out_the_start_and_says_so(page, api):
    earlier = [{"role": "user", "content": "", "occurred_at": days_ago(1)}] * 500
    *_, last = api.say(*earlier, "The last word", session_id="s", capture=False)
    enter(page, api, f"chats?user=u&chat=s&event={last['id']}")
    expect(page.locator(".chat .row")).to_have_text(re.compile("The last word"))
    link(page, "Read from the start").click()
    expect(page.locator(".chat .row")).to_have_count(30)


def test_a_search_pages_on_and_the_filters_outlive_a_reload(page, api):
    memories = [
        {"user_id": "u", "text": f"Miriam {n}", "key": str(n), "scope": "work" if n else None} for n in range(32)
    ]
    api.post("/v1/memories/batch", memories=[each | {"pinned": each["key"] != "1"} for each in memories])
    enter(page, api)
    page.get_by_role("searchbox").fill("Miri")
    expect(page).to_have_url(re.compile("search=Miri"))
    page.get_by_label("Show", exact=True).select_option("Pinned")
    expect(page.locator("[aria-busy]")).to_have_count(0)
    press(button(page, "Show more"))
    expect(titles(page)).to_have_count(31)

    page.get_by_label("Scope").select_option("Without a scope")
    page.reload()
    expect(titles(page)).to_have_text(["Miriam 0"])
    expect(page.get_by_role("searchbox")).to_have_value("Miri")
    expect(page.get_by_label("Show", exact=True)).to_have_value("pinned")

    link(page, "Memories").click()
    expect(titles(page)).to_have_count(30)
    api.remember("The newest", key="new", scope="home")
    link(page, "Memories").click()
    expect(page.locator("main .row").first).to_contain_text(re.compile("The newest.*Scope home"))


def test_a_query_leads_with_its_context_and_includes_spaces_and_scopes(page, api):
    api.remember("Answer in French.", pinned=True)
    api.remember("The retro is on Fridays.", space_id="team")
    api.remember("The retro is held in the annex.", scope="work")
    enter(page, api.with_key(user_id="u", read_space_ids=["team"]), "query?user=u")
    page.get_by_label("Question").fill("When is the retro?")
    page.keyboard.press("Enter")
    expect(page.locator("main h2").first).to_have_text("What your chatbot would be given")
    expect(page.locator(".lines .reason")).to_have_text(["It is pinned, so it is part of every context."])
    for name in ("team", "work"):
        page.get_by_label(name, exact=True).check()
    page.reload()
    expect(page.get_by_label("Question")).to_have_value("When is the retro?")
    expect(page.locator(".results .row", has_text="annex")).to_contain_text("Scope work")
    expect(page.locator(".lines .row", has_text="Fridays")).to_contain_text(re.compile("bears on.*Space team"))

    link(page.locator(".lines"), "Fridays").click()
    expect(panel(page).locator(".badge")).to_have_text(["Space team", "Active", "Read-only"])


def test_every_reason_for_a_line_has_words_of_its_own(page, api):
    page.goto(api.url)
    script = "async (all) => { const m = await import('./web/parts/reasons.js'); return all.map(m.lineReason); }"
    words = page.evaluate(script, [{"reason": each} for each in get_args(Reason)])
    assert all(words) and len(set(words)) == len(get_args(Reason))


def test_mentions_page_on_name_their_speaker_and_lead_to_the_chat(page, api):
    dispute(api, ("Maya lives in Oslo.", "Maya lives in Lyon."))
    said = [{"role": "user", "name": "Ada", "content": f"I rang Maya {n} times."} for n in range(30)]
    api.say(*said, session_id="s", capture=False)
    api.finish_jobs()
    [maya] = api.get("/v1/entities", user_id="u", search="Maya")["items"]
    enter(page, api, f"graph?user=u&entity={maya['id']}")
    expect(page.locator(".relations .badge")).to_have_text(["Disputed"] * 2)
    expect(page.locator(".relation[data-disputed]")).to_have_text(["home?"] * 2)
    press(button(page, "Show more"))
    expect(link(page, "Maya lives in Oslo.")).to_have_count(2)
    link(page.locator(".row", has_text=re.compile("rang Maya 7 times.*Ada")), "Read in the chat").click()
    expect(page.locator("[data-sought]")).to_contain_text("I rang Maya 7 times.")


def test_a_phone_shows_every_view_and_keeps_the_focus_on_screen(page, api):
    owner = {"user_id": "alexandra"}
    api.post("/v1/memories/batch", memories=[{"text": f"Fact {n}", "key": str(n), **owner} for n in range(12)])
    api.remember("The last value", key="0", occurred_at=days_ago(9), **owner)
    page.set_viewport_size({"width": 320, "height": 640})
    enter(page, api, "memories?user=alexandra")
    for view in page.locator("nav a").all():
        expect(view).to_be_in_viewport(ratio=1)
    assert page.locator(".owner strong").evaluate("name => name.scrollWidth <= name.clientWidth")

    link(page, "Fact 0").click()
    link(panel(page), "The last value").click()
    expect(panel(page).locator(".statement")).to_have_text("The last value")
    press(button(page, "Close"))
    expect(link(page, "Fact 0")).to_be_focused()
    expect(link(page, "Fact 0")).to_be_in_viewport()


def test_an_empty_page_says_how_to_fill_it_and_imports_a_file(page, api):
    def choose(name, text):
        page.get_by_label("File", exact=True).set_input_files(
            {"name": name, "mimeType": "x/y", "buffer": text.encode()}
        )
        press(button(dialog(page), "Import"))

    line = {"kind": "memory", "user_id": "old name", "id": "m1", "text": "I keep bees."}
    enter(page, api)
    expect(page.locator(".steps")).to_contain_text("recalld demo")
    press(button(page, "Import a file"))
    choose("broken.jsonl", json.dumps(line | {"text": 7}))
    expect(page.get_by_role("alert")).to_contain_text("text")

    held = hold(page, "**/v1/import?*", "POST")
    choose("export.jsonl", json.dumps(line))
    expect(dialog(page).get_by_role("progressbar")).to_be_visible()
    first_of(held, page).continue_()
    page.unroute("**/v1/import?*")
    expect(notice(page)).to_have_text("export.jsonl: imported 1 memory.")
    expect(titles(page)).to_have_text(["I keep bees."])

    link(page, "Import, export, erase").click()
    press(button(page, "Import a file"))
    choose("chat.txt", "13/04/2024, 09:00 - Ada: Hello\n13/04/2024, 09:01 - Ben: Hi\n")
    expect(page.get_by_role("alert")).to_contain_text("Ada, Ben")
    page.get_by_label("Speaker", exact=True).fill("Ada")
    page.keyboard.press("Enter")
    expect(notice(page)).to_have_text("chat.txt: imported 2 messages.")


def test_text_that_cannot_be_read_brings_a_notice_that_names_the_setting(page, api):
    api.say("Tengo alergia a los cacahuetes.", capture=False)
    enter(page, api)

    expect(page.locator("main")).to_contain_text("RECALLD_EMBEDDING_MODEL=multilingual")
