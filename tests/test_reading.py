"""What follows from the reader's work: requests to forget, memories that follow others, and old stores."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from recalld.store import jobs
from recalld.store.tables.records import records
from recalld.store.tables.truth import rulings


def chat(api, *messages):
    for message in messages:
        api.say(message, session_id="s")
        api.finish_jobs()


def held(api):
    return " ".join(memory["text"] for memory in api.memories())


def context(api, text):
    return api.post("/v1/context", user_id="u", text=text)["text"]


@pytest.mark.parametrize(
    "request_", ["forget my phone number", "Can you delete my phone number from your memory?", "oops, forget that"]
)
def test_a_forgotten_fact_and_the_request_reach_no_context(api, request_):
    chat(api, "I keep two goats.", "My phone number is 555 0177.", request_)
    assert held(api) == "I keep two goats."
    assert not any(word in context(api, "What is my phone number?") for word in ("0177", "forget", "delete"))


def test_forget_that_means_its_own_message_and_nothing_of_long_ago(api):
    chat(api, {"role": "user", "content": "I keep two goats.", "occurred_at": "2024-01-01"}, "Forget that.")
    chat(api, "I work as a welder.", "I live in Tromso. Actually, please forget that.")
    assert sorted(each["text"] for each in api.memories()) == ["I keep two goats.", "I work as a welder."]
    assert "Tromso" not in context(api, "Where do I live?")


def test_everything_about_one_matter_is_not_everything(api):
    chat(api, "I keep two goats.", "My girlfriend is called Samira.", "and wipe everything about samira, long story")
    assert "goats" in held(api)


def test_a_guest_forgets_only_their_own_words(api):
    chat(api, "I keep two goats.", {"role": "user", "name": "Bo", "content": "Wipe all that you know about me."})
    assert held(api) == "I keep two goats."


def test_a_reading_does_not_outlive_its_words(api):
    api.patch(f"/v1/memories/{api.remember('I live in Reykjavik.')['id']}", text="████")
    assert "Reykjavik" not in str(api.get("/v1/profile", user_id="u"))


def test_everything_is_forgotten_but_what_the_backend_laid_down(api):
    api.remember("Refunds take 30 days.", namespace="policy")
    chat(api, "I keep two goats.", "I work as a welder.", "Please forget everything that you have on me.")
    assert held(api) == "Refunds take 30 days."


def test_an_instruction_reaches_no_context_after_its_time(api):
    long_ago = (datetime.now(UTC) - timedelta(days=40)).isoformat()
    chat(api, {"role": "user", "content": "Until Sunday, always answer in Danish.", "occurred_at": long_ago})
    assert [(each["status"], each["pinned"]) for each in api.memories(status="all")] == [("expired", False)]
    assert "Danish" not in context(api, "Which language should you answer in?")


def test_a_memory_that_follows_another_comes_with_it_and_survives_an_export(api):
    api.remember("The boiler code is 4471.", occurred_at="2024-01-01")
    api.remember("I keep two goats.", occurred_at="2024-02-01")
    assert "goats" not in context(api, "What is the boiler code?")
    with api.service.runtime.database.write() as conn:
        owner = conn.scalar(records.select().with_only_columns(records.c.owner).where(records.c.tenant == api.tenant))
        values = {"relation": "follow", "reason": "", "judge": "inference", "at": 0}
        conn.execute(rulings.insert().values(owner=owner, record=1, other=2, **values))

    assert "goats" in context(api, "What is the boiler code?")
    assert [each["disputed_with"] for each in api.memories()] == [[], []]
    assert '"follow"' in api.http.get("/v1/export", params={"user_id": "u"}).text


def test_a_rival_is_found_by_its_topic_in_a_crowded_store(api):
    old = api.remember("I work at Fernhill Labs.")
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    for day in days:
        api.remember(f"Quillon's canteen opens early on {day}.", key=f"opens {day}")
        api.remember(f"Quillon's gym closes late on {day}.", key=f"closes {day}")
    api.remember("Just joined Quillon as their new accountant.")
    assert api.memory(old)["status"] == "superseded"


def test_memories_without_a_reading_are_read_in_the_background_and_keep_their_status(api):
    api.remember("I live in Oslo.", occurred_at="2021-01-01")
    api.remember("I moved to Lyon.", occurred_at="2024-01-01")
    before, own = api.memories(status="all"), records.c.tenant == api.tenant
    with api.service.runtime.database.write() as conn:
        owner = conn.scalar(records.select().with_only_columns(records.c.owner).where(own))
        conn.execute(update(records).where(own).values(claims=None, topics=None))
    assert api.get("/v1/profile", user_id="u")["facts"] == {"note": ["I moved to Lyon."]}

    with api.service.runtime.database.write() as conn:
        jobs.add(conn, owner, "read", {"numbers": [1, 2]}, 0)
    api.finish_jobs()

    assert api.get("/v1/profile", user_id="u")["facts"] == {"home": ["Lyon"]}
    assert [each["status"] for each in api.memories(status="all")] == [each["status"] for each in before]
