from datetime import UTC, datetime, timedelta
from importlib.util import find_spec

import pytest

from recalld.services.core.accesses import write_accesses

FOOD = ["I love ramen with a soft egg", "I bake sourdough on Sundays", "My favourite dessert is tiramisu"]


def ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def store(api, texts, **fields):
    return api.post("/v1/memories/batch", memories=[{"user_id": "u", "text": t, **fields} for t in texts])["memories"]


def test_a_result_says_what_it_is_and_where_it_came_from(api):
    [event] = api.say(
        {"role": "user", "name": "Ana", "content": "The boiler was serviced.", "external_id": "m1"},
        session_id="s",
        capture=False,
    )
    document = api.post("/v1/documents", space_id="home", name="boiler.md", text="# Care\n\nService the boiler yearly.")

    answer = api.ask("boiler service", user_id="u", space_ids=["home"], explain=True)

    by_kind = {result["kind"]: result for result in answer["results"]}
    said = {"id": event["id"], "user_id": "u", "name": "Ana", "role": "user", "session_id": "s", "external_id": "m1"}
    assert by_kind["event"].items() >= said.items()
    assert by_kind["passage"]["document"].items() >= {"id": document["id"], "name": "boiler.md"}.items()
    assert all(result["explain"] for result in answer["results"])
    assert (answer["verdict"], answer["ambiguity"]) == ("clear", None)


def test_an_unknown_owner_has_no_results(api):
    assert api.ask("anything").items() >= {"verdict": "none", "results": []}.items()


@pytest.mark.parametrize(
    "fields",
    [
        {"user_id": None},
        {"text": " "},
        {"limit": 201},
        {"kinds": []},
        {"namespace": "kb"},
        {"since": "2025-01-02", "until": "2025-01-01"},
    ],
)
def test_a_bad_query_is_refused(api, fields):
    assert api.http.post("/v1/queries", json={"user_id": "u", "text": "tea"} | fields).status_code == 422


def test_each_filter_applies(api):
    old = api.remember("Tea: green", namespace="a", metadata={"shop": 1}, session_id="s1", occurred_at="2020-01-01")
    new = api.remember("Tea: oolong", namespace="b", metadata={"shop": 2}, occurred_at="2024-01-01")
    [event] = api.say({"role": "user", "content": "tea?", "occurred_at": "2022-01-01"}, session_id="s2", capture=False)
    expected = [
        ({"kinds": ["event"]}, [event]),
        ({"namespaces": ["b"]}, [new]),
        ({"metadata": {"shop": 1}}, [old]),
        ({"session_id": "s2"}, [event]),
        ({"exclude_session_id": "s2"}, [old, new]),
        ({"since": "2021-01-01", "until": "2023-01-01"}, [event]),
        ({"exclude_ids": [old["id"], "unknown"]}, [new, event]),
        ({"as_of": "2021-01-01"}, [old]),
    ]
    for filters, records in expected:
        assert {each["id"] for each in api.ask("tea", **filters)["results"]} == {r["id"] for r in records}, filters


def test_a_filter_is_not_starved_by_close_matches_outside_it(api):
    api.say(*(f"Invoice {number} is overdue" for number in range(400)), capture=False)
    weak = ["The roof needs paint", "Lunch is at noon", "Bees swarm in May"]
    store(api, weak, namespace="odd")

    assert sorted(api.found("overdue invoice", namespaces=["odd"])) == sorted(weak)


def test_nothing_fitting_is_none_and_min_relevance_cuts(api):
    store(api, FOOD)

    answer = api.ask("integrate x squared")

    assert (answer["verdict"], len(answer["results"])) == ("none", 3)
    assert api.found("integrate x squared", min_relevance=0.3) == []


def test_the_last_line_of_a_long_message_is_found_with_its_span(api):
    text = "We went over the quarterly figures again. " * 480 + "\nThe locker combination is 4471."
    api.say("Nice weather today.", text, capture=False)

    first = api.ask("locker combination")["results"][0]

    assert "4471" in text[slice(*first["span"])]
    assert first["span"][0] > 19_000


def test_query_syntax_and_other_scripts_are_plain_text(api):
    wanted = {
        "C++": "The engine is written in C++",
        "node.js": "The gateway runs on node.js",
        "ERR_4012": "Checkout fails with ERR_4012",
        "花生": "我对花生过敏",
        "cafe": "We met at the café",
        "🎻": "Concert tonight 🎻",
    }
    api.say(*wanted.values(), "The firmware is written in C", "Checkout fails with ERR_4013", capture=False)

    assert {text: api.found(text)[0] for text in wanted} == wanted
    for text in ['"unclosed', "NOT", "a*", "%", "' OR 1=1 --", "?"]:
        assert api.found(text)


@pytest.mark.parametrize("method", ["exact", "hybrid", "keyword", "vector"])
def test_every_method_finds_a_plain_match(api, method):
    store(api, FOOD)

    assert api.found("sourdough", method=method)[0] == FOOD[1]


def test_ended_memories_come_only_when_asked_for_and_below_the_current(api):
    api.remember("My desk is on floor 2", key="desk", occurred_at="2020-01-01")
    api.remember("Seat: attic", key="desk")
    api.remember("My desk lamp is on loan", occurred_at="2020-01-01", expires_at=ago(1))

    assert api.found("which floor is my desk on?") == ["Seat: attic"]
    results = api.ask("which floor is my desk on?", include_ended=True)["results"]
    assert [(each["status"], each["outdated"]) for each in results] == [
        ("active", False),
        ("superseded", True),
        ("expired", True),
    ]


def test_what_is_dated_ahead_is_found(api):
    api.remember("Dentist appointment", occurred_at=ago(-7))

    assert api.found("dentist") == ["Dentist appointment"]


def test_a_replaced_passage_answers_only_as_of(api):
    api.post("/v1/documents", user_id="u", name="terms", text="Refunds take 14 days.")
    then = datetime.now(UTC).isoformat()
    api.post("/v1/documents", user_id="u", name="terms", text="Refunds take 30 days.")

    assert api.found("refunds", include_ended=True) == ["Refunds take 30 days."]
    assert api.found("refunds", as_of=then) == ["Refunds take 14 days."]


def test_a_memory_takes_the_place_of_its_source_and_the_list_still_fills(api):
    [event] = api.say({"role": "user", "content": "I live in Oslo.", "external_id": "m1"}, session_id="s")
    api.say(*(f"Filler number {number}" for number in range(12)), capture=False)
    api.finish_jobs()

    results = api.ask("where do I live?")["results"]

    assert (results[0]["kind"], results[0]["source_ids"]) == ("memory", [event["id"]])
    assert results[0]["sources"] == [{"id": event["id"], "session_id": "s", "external_id": "m1"}]
    assert len(results) == 10
    assert event["id"] not in [each["id"] for each in results]


def test_an_event_keeps_its_place_when_the_rest_of_it_matched(api):
    [event] = api.say("I live in Oslo. How does a heat pump defrost itself?")
    api.finish_jobs()

    assert [each["id"] for each in api.ask("heat pump defrost")["results"]] == [event["id"]]


@pytest.mark.parametrize("late", [False, True])
def test_a_stale_event_and_its_echo_are_outdated_and_below_the_current_fact(api, late):
    chat = ["I live in Oslo.", {"role": "assistant", "content": "Since you live in Oslo, try the fjord ferry."}]
    steps = [lambda: api.say(*chat, capture=False), lambda: api.remember("Just moved to Lyon")]
    api.remember("I live in Oslo", occurred_at="2020-01-01")
    for step in reversed(steps) if late else steps:
        step()
        api.finish_jobs()

    results = api.ask("where do I live?")["results"]

    assert [(each["kind"], each["outdated"]) for each in results] == [("memory", False)] + [("event", True)] * 2


def test_an_event_is_not_outdated_as_of_its_time(api):
    api.say({"role": "user", "content": "I live in Oslo.", "occurred_at": "2020-01-01"})
    api.finish_jobs()
    api.remember("Just moved to Lyon")

    results = api.ask("where do I live?", kinds=["event"], as_of="2021-01-01")["results"]

    assert [each["outdated"] for each in results] == [False]


def test_competing_memories_are_ambiguous_whatever_their_age(api):
    old = api.remember("Alex Chen's phone number is 555-0142", occurred_at=ago(180))
    new = api.remember("Alex Romero's phone number is 555-0199")

    answer = api.ask("What is Alex's phone number?", limit=1)

    assert answer["verdict"] == "ambiguous"
    assert answer["ambiguity"].items() >= {"ids": [new["id"], old["id"]], "span_days": 180}.items()
    assert {"Alex", "phone"} <= set(answer["ambiguity"]["shared"])
    assert api.ask("What is Alex Chen's phone number?")["verdict"] == "clear"


@pytest.mark.parametrize("question", ["What am I allergic to?", "What is my allergy?"])
def test_facts_that_all_hold_are_not_ambiguous(api, question):
    store(api, ["I'm allergic to shellfish", "I'm allergic to bee stings"])

    assert api.ask(question)["verdict"] == "clear"


def test_of_two_in_dispute_the_later_comes_first(api):
    api.patch("/v1/owners", user_id="u", narrative=True)
    earlier, later = api.remember("I live in Oslo"), api.remember("I moved to Lyon")

    answer = api.ask("where do I live?")

    assert answer["ambiguity"]["ids"] == [later["id"], earlier["id"]]
    assert answer["results"][0]["disputed_with"] == [earlier["id"]]


def test_confidence_breaks_a_tie(api):
    sure = api.remember("The gate code is 1234", namespace="a")
    api.remember("The gate code is 1234", namespace="b", confidence=0.5)

    assert api.ask("gate code")["results"][0]["id"] == sure["id"]


def test_popular_does_not_beat_relevant(api):
    popular, _ = store(api, ["I love ramen with a soft egg", "I'm allergic to peanuts"])
    for _ in range(50):
        api.post("/v1/feedback", id=popular["id"], signal=1)

    assert api.found("what am I allergic to?")[0] == "I'm allergic to peanuts"


def test_fresh_does_not_beat_relevant(api):
    api.remember("I'm allergic to peanuts", occurred_at=ago(1100))
    api.remember("I had a chicken salad for lunch", occurred_at=ago(1))

    assert api.found("what am I allergic to?")[0] == "I'm allergic to peanuts"


def test_strength_orders_comparable_memories_and_queries_do_not_undo_it(api):
    api.remember("The customer loves blue clothes", occurred_at=ago(365), namespace="likes")
    api.remember("The customer buys black clothes", occurred_at=ago(7), namespace="orders")

    for _ in range(10):
        assert "black" in api.found("What colour of clothes does the customer like?")[0]
        write_accesses(api.service.runtime)


def test_a_fresh_taste_passes_only_the_same_persons_taste_in_the_same_thing(api):
    api.remember("I like jasmine tea", occurred_at=ago(365))
    store(api, ["I like black coffee", "My sister likes mint tea"])

    assert api.found("What tea do I like?")[0] == "I like jasmine tea"


def test_only_a_clear_first_place_is_an_access(api):
    first, listed = store(api, ["I play the cello", "I bake sourdough"], occurred_at="2024-01-01")

    def accessed_after(text, **fields):
        api.ask(text, **fields)
        write_accesses(api.service.runtime)
        return [api.memory(each)["last_accessed_at"] != each["last_accessed_at"] for each in (first, listed)]

    assert accessed_after("cello", touch=False) == [False, False]
    assert accessed_after("cello", as_of="2025-01-01") == [False, False]
    assert accessed_after("integrate x squared") == [False, False]
    assert accessed_after("cello") == [True, False]


def test_a_faded_memory_goes_dormant_is_still_found_and_revives(api):
    faded = api.remember("I play the cello", occurred_at=ago(400))
    lasting = [
        api.remember("I live in Oslo", occurred_at=ago(400)),
        api.remember("Refunds take 30 days", occurred_at=ago(400), namespace="policy"),
        api.remember("Answer briefly", occurred_at=ago(400), pinned=True),
        api.remember("I bake sourdough", occurred_at=ago(69)),
    ]

    api.post("/v1/consolidations", user_id="u")

    assert [api.memory(each)["status"] for each in (faded, *lasting)] == ["dormant"] + ["active"] * 4
    assert api.memory(lasting[-1])["strength"] == pytest.approx(0.25, abs=0.001)
    assert api.found("cello")[0] == "I play the cello"
    write_accesses(api.service.runtime)
    assert api.memory(faded)["status"] == "active"


def test_a_candidate_that_nothing_supports_goes_dormant(api):
    api.say({"role": "user", "content": "I love playing the cello.", "occurred_at": ago(40)})

    api.post("/v1/consolidations", user_id="u")

    assert [memory["status"] for memory in api.memories()] == ["dormant"]


def test_an_event_with_several_stale_facts_leads_only_to_the_one_that_was_asked_for(api):
    api.say("Hi! I'm Priya, I work as a data engineer at Shopify and I live in Toronto.")
    api.finish_jobs()
    job, home = store(api, ["I now work as a data engineer at Stripe", "I relocated to Vancouver"])

    for question, right in (("who is my employer", job), ("where do I live?", home)):
        first, second, *_ = api.ask(question)["results"]
        assert first["id"] == right["id"]
        assert second["relevance"] < first["relevance"] / 2


def test_rerank_needs_the_extra_and_then_keeps_the_answer_first(api):
    store(api, FOOD)

    response = api.http.post("/v1/queries", json={"user_id": "u", "text": "What do I bake?", "rerank": True})

    if find_spec("sentence_transformers"):
        assert response.json()["results"][0]["text"] == FOOD[1]
    else:
        assert (response.status_code, response.json()["detail"][:7]) == (422, "rerank:")


def test_a_fact_dated_ahead_waits_below_the_one_that_it_will_replace(api):
    api.remember("I live in Oslo.")
    api.remember("I live in Lyon.", occurred_at=ago(-400))

    answer = api.ask("where do I live?")

    assert (answer["verdict"], answer["results"][0]["text"]) == ("clear", "I live in Oslo.")


def test_a_fact_about_another_relative_does_not_fit(api):
    store(api, ["My wife's birthday is 3 May", "My father's birthday is 9 June", "My manager's birthday is 1 July"])

    verdicts = [api.ask(f"when is my {who}'s birthday?")["verdict"] for who in ("mother", "dad", "boss")]

    assert verdicts == ["none", "clear", "clear"]


def test_a_replacement_does_not_answer_for_what_it_says_nothing_about(api):
    api.say("Hi! I'm Priya, I'm a nurse at St Mary's and I live in Leeds with my husband Tom")
    api.finish_jobs()
    api.remember("We moved to Bristol")

    assert "Tom" in api.found("who is my husband")[0]


def test_the_speakers_own_name_does_not_answer_for_anothers(api):
    api.remember("I'm Ingrid.")
    verdicts = [api.ask(f"What's my {whose}name?")["verdict"] for whose in ("", "cat's ", "brother's ")]
    assert verdicts == ["clear", "none", "none"]


def test_an_outdated_event_is_found_by_its_own_words_though_it_shares_a_fact_with_a_current_memory(api):
    for employer in ("Brightwater", "Kestrel", "Lantern"):
        api.say(f"I work at {employer} as a pilot.")
        api.finish_jobs()
    [latest] = api.memories()
    api.post(f"/v1/memories/{latest['id']}/forget")
    api.post(f"/v1/memories/{latest['id']}/undo")

    results = api.ask("Brightwater")["results"]

    assert [result["outdated"] for result in results if "Brightwater" in result["text"]] == [True]


@pytest.mark.parametrize("confirmed", ["at once", "later"])
def test_the_turns_of_a_forgotten_fact_are_withheld_until_it_is_brought_back(api, confirmed):
    api.say("I live at 14 Elm Street in Leeds.", {"role": "assistant", "content": "Got it, you live at 14 Elm Street."})
    api.finish_jobs()
    [memory] = api.memories()
    reply = {"role": "assistant", "content": "Done, I no longer know that you live at 14 Elm Street."}
    for messages in [["Forget my address.", reply]] if confirmed == "at once" else [["Forget my address."], [reply]]:
        api.say(*messages)
        api.finish_jobs()

    assert api.found("Where do I live?") == []
    assert api.post("/v1/context", user_id="u", text="Where do I live?")["items"] == []
    assert "Forget my address." in api.found("my address", include_ended=True)
    api.post(f"/v1/memories/{memory['id']}/undo")
    assert api.found("Where do I live?")[0] == memory["text"]


def test_a_turn_that_answers_by_its_other_words_comes_without_its_forgotten_fact(api):
    api.say("My salary is 85k. How do I descale an espresso machine with citric acid?")
    api.finish_jobs()
    api.post(f"/v1/memories/{api.memories()[0]['id']}/forget")

    [result] = api.ask("descaling the espresso machine")["results"]

    assert result["outdated"]
    assert result["text"].strip("█. ") == "How do I descale an espresso machine with citric acid?"


def test_a_forgotten_fact_that_is_told_again_is_found(api):
    for message in ("I play the oboe.", "Forget that I play the oboe.", "These days I play the oboe a lot."):
        api.say(message)
        api.finish_jobs()

    assert api.found("Which instrument do I play?") == ["These days I play the oboe a lot."]


def three_jobs(api):
    jobs = {"2019-03-01": "I work at Siemens", "2022-05-01": "I work at Bosch now", "2024-02-01": "I work at Zeiss now"}
    return [api.remember(text, occurred_at=time, pinned=True) for time, text in jobs.items()]


@pytest.mark.parametrize(
    ("question", "employer"),
    [
        ("Where did I work in 2021?", "Siemens"),
        ("Who was my employer in March 2023?", "Bosch"),
        ("Where did I work in 2025?", "Zeiss"),
        ("I changed a lot in 2021. Where do I work?", "Zeiss"),
    ],
)
def test_a_question_about_a_past_time_finds_what_held_then(api, question, employer):
    three_jobs(api)

    reply = api.post("/v1/queries", user_id="u", text=question)

    assert employer in reply["results"][0]["text"]
    assert reply["verdict"] == "clear"


def test_context_says_until_when_a_past_fact_held(api):
    three_jobs(api)

    text = api.post("/v1/context", user_id="u", text="Where did I work in 2021?")["text"]

    assert "held until 2022-05-01] I work at Siemens" in text
    assert "Bosch" not in text


@pytest.mark.parametrize("ending", ["corrected", "forgotten"])
def test_what_was_corrected_or_forgotten_does_not_answer_for_the_past(api, ending):
    memory = api.remember("I work at Siemens", occurred_at="2019-03-01")
    if ending == "corrected":
        api.post("/v1/feedback", id=memory["id"], correction="I work at Philips")
    else:
        api.post(f"/v1/memories/{memory['id']}/forget")

    assert "Siemens" not in str(api.post("/v1/queries", user_id="u", text="Where did I work in 2021?")["results"])


@pytest.mark.parametrize("way", ["route", "chat"])
def test_a_fact_that_is_forgotten_after_it_was_replaced_does_not_answer_for_the_past(api, way):
    old = api.remember("I work at Siemens", occurred_at="2019-03-01")
    api.remember("I work at Bosch now", occurred_at="2023-01-01")
    assert "I work at Siemens" in api.found("Where did I work in 2021?")
    if way == "route":
        api.post(f"/v1/memories/{old['id']}/forget")
    else:
        api.say("Forget that I work at Siemens.")

    assert api.found("Where did I work in 2021?", kinds=["memory"]) == ["I work at Bosch now"]
