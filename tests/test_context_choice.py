"""Which lines a context gets: by their worth, for broad requests, and never a stale one alone."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recalld.text import fence
from tests.test_context import context, quoted

OTHERS = ("I keep a wormery.", "My desk faces the window.", "The book club meets on Mondays.")


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def said(text, days, role="user"):
    return {"role": role, "content": text, "occurred_at": ago(days)}


def test_a_larger_budget_gives_more_evidence_unless_a_limit_is_set(api):
    sights = (f"On day {day} of the Norway trip we hiked to waterfall number {day}." for day in range(1, 31))
    for day, text in enumerate(sights):
        api.say(said(text, 60 - day), session_id=f"day {day}", capture=False)
    ask = "Where did we hike on the Norway trip?"

    small, large = (len(quoted(context(api, ask, max_tokens=budget))) for budget in (300, 2000))

    assert small < 12 < large
    assert [item["reason"] for item in context(api, ask, max_tokens=2000, limit=3)["items"]].count("relevant") <= 3


def test_a_later_turn_on_the_same_matter_stands_below_the_earlier(api):
    earlier = "I measured the checkout API response time, and it is 310ms under load."
    later = "After adding the cache, the checkout API response time is down to 95ms under load."
    api.say(said(earlier, 40), session_id="a", capture=False)
    api.say(said(later, 3), session_id="b", capture=False)

    for budget in range(50, 200, 10):
        text = context(api, "What is the checkout API response time?", max_tokens=budget)["text"]
        assert "310ms" not in text or "95ms" in text

    lines = text.splitlines()
    assert lines[2].endswith(f"; earlier] {earlier}")
    assert lines[3].endswith(f"; latest] {later}")


def test_the_message_itself_is_no_later_statement(api):
    api.say(said(fact := "The checkout API response time is 310ms under load.", 40), session_id="a", capture=False)
    api.say(message := "What is the checkout API response time under load?", session_id="b", capture=False)

    assert quoted(context(api, message)) == [fact]


@pytest.mark.parametrize(
    ("role", "question"),
    [
        ("system", "You are a tutor. Which colour does the user like?"),
        ("assistant", "Walnuts on the red or teal cake?"),
    ],
)
def test_a_bare_answer_brings_no_question_that_could_not_come_by_itself(api, role, question):
    api.say(said(question, 9, role), said("Teal", 9), session_id="a", capture=False)
    api.say(said(allergy := "I'm allergic to walnuts.", 2), session_id="b")
    api.finish_jobs()

    assert quoted(context(api, "teal")) == [allergy, "Teal"]


def test_the_stable_block_is_the_same_though_a_later_turn_is_like_a_pin(api):
    api.say(said("I take 50mg of sertraline every morning.", 40), session_id="a")
    api.finish_jobs()
    later = ["The sertraline every morning is 75mg, as of the last visit.", "I take 100mg of sertraline every morning."]
    api.say(*(said(text, 4 - at) for at, text in enumerate(later)), session_id="b", capture=False)

    dose, *others = (
        context(api, text, split=True) for text in ("What is my sertraline dose?", "Why is snow white?", "")
    )

    assert {each["stable_text"] for each in others} == {dose["stable_text"]}
    assert "50mg" in dose["stable_text"]
    assert later[-1] in dose["text"]


@pytest.mark.parametrize("split", [False, True])
def test_pins_do_not_count_towards_the_limit(api, split):
    for at in range(5):
        api.remember(f"Rule {at} applies.", key=f"rule {at}", pinned=True)
    for text in OTHERS:
        api.remember(text)

    reasons = [item["reason"] for item in context(api, "", limit=2, split=split)["items"]]

    assert reasons == ["pinned"] * 5 + ["profile"] * 2


def test_advice_that_a_later_allergy_rules_out_does_not_come_back(api):
    advice = "For dinner, try a walnut pesto pasta. A lentil soup would also make a good dinner."
    api.say(said("Any dinner ideas?", 9), said(advice, 9, "assistant"), session_id="a")
    api.say(said("I'm allergic to walnuts.", 2), session_id="b")
    api.finish_jobs()

    asked, recalled = (context(api, text)["text"] for text in ("Plan my dinner", "What dinner did you suggest?"))

    assert "pesto" not in asked + recalled
    assert "lentil soup" in recalled


@pytest.mark.parametrize("message", ["So what do you actually know about me?", "Could you draft a little bio of me"])
def test_a_broad_request_gets_the_profile_however_old(api, message):
    facts = ("I live in Tartu.", "I work as a welder.", "I have two daughters.", "We have a beagle.")
    api.say(*(said(text, 500) for text in facts), session_id="a")
    api.finish_jobs()
    api.post("/v1/consolidations", user_id="u")

    assert set(facts) <= set(quoted(context(api, message)))
    assert {each["text"] for each in api.get("/v1/profile", user_id="u")["items"]} == set(facts)
    assert all(text in api.get("/v1/summaries", user_id="u", level="l1")["text"] for text in facts)


def test_the_last_chat_comes_in_its_order_without_the_one_that_asks(api):
    last = ["My sourdough keeps coming out flat.", "The starter is about a week old.", "Fine, I will feed it twice."]
    api.say(said("How do I patch a bicycle tyre?", 20), session_id="a", capture=False)
    api.say(*(said(text, 5 - at / 100) for at, text in enumerate(last)), session_id="b", capture=False)
    api.say(message := "What were we chatting about last time?", session_id="c", capture=False)

    assert quoted(context(api, message)) == last


def test_the_last_chat_is_found_behind_many_turns_that_the_filters_keep_out(api):
    api.say(said(last := "My sourdough keeps coming out flat.", 5), session_id="a", capture=False)
    api.say(
        *({**said("ok", 1), "metadata": {"bot": True}} for _ in range(310)), session_id="b", scope="repo", capture=False
    )

    for filters in ({"exclude_session_id": "b"}, {"metadata": {"bot": {"$exists": False}}}, {"scopes": []}):
        items = context(api, "What did we talk about last time?", **{"scopes": ["repo"], **filters})["items"]
        assert [(item["text"], item["reason"]) for item in items] == [(last, "last_chat")]


def test_the_plans_ahead_come_without_those_that_are_over(api):
    def on(days):
        return f"{datetime.now(UTC) + timedelta(days=days):%d %B %Y}"

    ahead = [f"My driving test is on {on(12)}.", f"I am flying to Cairo on {on(40)}."]
    for text in (*ahead, f"I have a dentist appointment on {on(-20)}.", *OTHERS):
        api.remember(text, occurred_at=ago(30))

    lines = quoted(context(api, "Have I got anything coming up?"))

    assert lines[:2] == ahead
    assert "dentist" not in "".join(lines)


def test_a_question_on_how_things_went_gets_what_was_replaced_too(api):
    jobs = ["I work at Maersk.", "I work at Vestas.", "I work at Lego."]
    for at, text in enumerate(jobs):
        api.remember(text, key="employer", occurred_at=ago(900 - 300 * at))

    history = context(api, "Walk me through how my work changed over the years")

    assert quoted(history) == jobs
    assert history["text"].count("held until") == 2
    assert quoted(context(api, "Where do I work?")) == jobs[-1:]


def test_a_question_on_the_past_gets_a_replaced_turn_with_its_successor_but_no_forgotten_one(api):
    api.say(said("I live in Oslo.", 400), session_id="a")
    api.say(said("I moved to Lyon.", 9), session_id="b")
    api.finish_jobs()
    ask = "Where did I live before I moved?"

    assert quoted(context(api, ask)) == ["I live in Oslo.", "I moved to Lyon."]
    for memory in api.get("/v1/memories", user_id="u", status="superseded")["items"]:
        api.post(f"/v1/memories/{memory['id']}/forget")
    assert "Oslo" not in context(api, ask)["text"]


@pytest.mark.parametrize("ending", ["corrected", "forgotten", "lapsed"])
def test_a_question_on_the_past_gets_nothing_that_was_taken_back(api, ending):
    api.say(said("I work at Maersk.", 400), session_id="a", lapses_at=ago(300) if ending == "lapsed" else None)
    api.finish_jobs()
    [memory] = api.memories(status="all")
    if ending == "corrected":
        api.post("/v1/feedback", id=memory["id"], correction="I work at Vestas.")
    else:
        api.patch(f"/v1/memories/{memory['id']}", key="employer")
        api.remember("I work at Vestas.", key="employer", occurred_at=ago(350))
    if ending == "forgotten":
        api.post(f"/v1/memories/{memory['id']}/forget")

    for ask in ("Where did I work before?", "Walk me through how my work changed over the years"):
        assert quoted(context(api, ask, max_tokens=2000)) == ["I work at Vestas."]


def test_an_instruction_with_a_condition_comes_only_when_that_is_met(api):
    api.say("Always give quantities in grams when I ask for a recipe.", "From now on, keep your answers short.")
    api.finish_jobs()

    assert "grams" in context(api, "Give me a recipe for scones")["text"]
    assert quoted(context(api, "Why is the sky blue?")) == ["From now on, keep your answers short."]


@pytest.mark.parametrize(
    ("stored", "other", "same"),
    [
        ("Locker 31 has the spare key.", "What does locker 13 have?", "What does locker 31 have?"),
        ("Ticket OPS-412 was closed.", "Was ticket OPS-421 closed?", "Was ticket OPS-412 closed?"),
        ("My 2021 bonus was 900 euros.", "How much was my 2022 bonus?", "How much was my 2021 bonus?"),
        ("Maria works in Porto.", "Where does Jonas work?", "Where does Maria work?"),
        ("Our kitten hates the vet.", None, "What does my cat hate?"),
        ("My kitten hates the vacuum.", "What does my dog hate?", "What does my cat hate?"),
        ("We run Postgres 15.", None, "Do we run Postgres 16?"),
    ],
)
def test_another_identifier_is_no_answer_and_another_word_is(api, stored, other, same):
    for text in (*OTHERS, stored):
        api.remember(text)

    assert quoted(context(api, same)) == [stored]
    if other:
        assert context(api, other)["verdict"] == "none"
        assert stored not in quoted(context(api, other))


def test_short_messages_in_a_row_are_found_as_one_thought(api):
    burst = ["about the hotel in Lisbon", "just so you know", "i checked again", "all of it", "it came to 640"]
    chat = [("Ida", "the taxi came to 35"), ("Ben", "ok"), ("Ida", "nice weather"), ("Ben", "at last")]
    chat += [("Ida", text) for text in burst] + [("Ben", "wow")]
    api.say(*({"role": "user", "name": name, "content": text} for name, text in chat), session_id="s", capture=False)

    found = [each["text"] for each in api.post("/v1/queries", user_id="u", text="Lisbon hotel total")["results"]]

    assert found.index("it came to 640") < found.index("the taxi came to 35")


def test_code_keeps_its_lines(api):
    code = "```python\ndef retry(call):\n    for _ in range(3):\n        call()\n\n\nretry(print)\n```"
    api.say(f"This is my retry helper:\n{code}", capture=False)

    text = context(api, "What was my retry helper?")["text"]

    assert "\n  def retry(call):\n      for _ in range(3):\n          call()\n  retry(print)\n  ```\n" in text


PIECES = ["<", "/", "recalld-memory>", fence.CLOSING, "\n", "\x85", "\u2028", "- [", "2025-01-01", "]", " ", "\t", "a"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_kept_lines_stay_inside_the_fence_and_are_indented(text):
    block = fence.fenced([fence.line(["2024-01-01"], f"```\n{text}", keep_lines=True)])

    assert all(line.startswith("  ") for line in block.splitlines()[3:-1])
    assert (block.count(fence.OPENING), block.count(fence.CLOSING), block.count("[202")) == (1, 1, 1)


def test_a_turn_that_may_end_a_pin_comes_with_it_though_it_states_no_fact(api):
    api.say(said(pin := "Always give me three options.", 30), session_id="a")
    api.say(said("What are my options for getting to the airport?", 20), session_id="b")
    [turn] = api.say(said(ending := "too many choices, just pick one for me in future", 10), session_id="c")
    api.finish_jobs()

    assert quoted(context(api, "Why is snow white?")) == [pin, ending]

    api.delete(f"/v1/events/{turn['id']}")
    assert quoted(context(api, "Why is snow white?")) == [pin]


def test_a_change_that_is_like_a_pinned_instruction_comes_with_it(api):
    api.say(said("Always include type hints in code you write for me.", 30), session_id="a")
    api.say(said("drop the annotations, the team hates them", 10), session_id="b")
    api.finish_jobs()

    lines = context(api, "Why is snow white?")["text"].splitlines()

    assert "; earlier]" in lines[2] and "type hints" in lines[2]
    assert "; latest]" in lines[3] and "annotations" in lines[3]


@pytest.mark.parametrize(("role", "is_pinned"), [("user", False), ("assistant", True)])
def test_an_instruction_is_pinned_only_where_an_assistant_takes_part(api, role, is_pinned):
    first, second = {"role": role, "name": "Bo", "content": "Hello."}, {"role": "user", "name": "Ana"}
    api.say(first, second | {"content": "Always answer me in Dutch."}, session_id="a")
    api.finish_jobs()

    assert quoted(context(api, "Why is snow white?")) == ["Ana: Always answer me in Dutch."] * is_pinned
