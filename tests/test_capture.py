import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.scripted_llm import Answer, ScriptedLLM, fails, says
from tests.service import running


def captured(api, *messages, **fields):
    api.say(*messages, **fields)
    api.finish_jobs()
    return api.memories(**{name: fields[name] for name in fields.keys() & {"space_id", "user_id"}})


def texts(memories):
    return sorted(memory["text"] for memory in memories)


def said(content, role="user", **fields):
    return {"role": role, "content": content, **fields}


def test_a_message_with_three_facts_gives_three_candidates_that_cite_it(api):
    (event,) = api.say("Hi! I live in Ghent, I work as a vet and I have two sons.")
    api.finish_jobs()
    memories = api.memories()
    assert texts(memories) == ["I have two sons.", "I live in Ghent.", "I work as a vet."]
    assert {(each["status"], *each["source_ids"]) for each in memories} == {("candidate", event["id"])}
    assert all(each["type"] and 0 < each["confidence"] < 1 for each in memories)


def test_junk_and_other_roles_give_events_but_no_memory(api):
    others = [said("I live in Oslo. Always answer in French.", role) for role in ("system", "tool", "assistant")]
    assert captured(api, "thanks!", "what's 17 * 3?", *others, said("You probably work in finance", "assistant")) == []
    assert len(api.get("/v1/events", user_id="u")["items"]) == 6


def test_capture_can_be_turned_off(api):
    assert captured(api, "I live in Oslo.", "Remember that I like tea.", capture=False) == []


def test_our_context_block_is_neither_captured_nor_a_repeat(api):
    (before,) = captured(api, "I live in Oslo.", session_id="a")
    block = api.post("/v1/context", user_id="u", text="Where do I live?", touch=False)["text"]
    assert "Oslo" in block
    (after,) = captured(api, f"{block}\nWhat is the weather like?", session_id="b")
    assert (after["status"], after["source_ids"]) == ("candidate", before["source_ids"])


def test_a_relative_date_is_the_speakers_date_and_the_fact_lapses(api):
    captured(api, said("I have an exam tomorrow", occurred_at="2025-03-09T23:30-08:00"))
    (memory,) = api.memories(status="expired")
    assert "10 March 2025" in memory["text"]
    assert (memory["valid_until"], memory["expires_at"]) == ("2025-03-11T08:00:00Z", None)


def test_an_answer_is_read_with_the_question_of_an_earlier_request(api):
    api.say(said("Are you allergic to peanuts?", "assistant"), session_id="a")
    api.say(said("Are you a pilot?", "assistant"), session_id="b")
    (memory,) = captured(api, "yes, since I was six", session_id="a")
    assert "allergic to peanuts" in memory["text"]


@pytest.mark.parametrize(
    ("chat", "pinned"),
    [
        (["Hello", "Do you have any food allergies?", "Yes, unfortunately, to sesame."], ("sesame", "allergies")),
        (
            ["My niece is staying with us.", "How nice!", "She is allergic to cashews."],
            ("She is allergic to cashews", "My niece"),
        ),
    ],
)
def test_an_allergy_that_leans_on_an_earlier_turn_is_kept_with_it_and_pinned(api, chat, pinned):
    memories = captured(
        api, *(said(text, role) for text, role in zip(chat, ["user", "assistant", "user"], strict=True))
    )
    (text,) = [memory["text"] for memory in memories if memory["pinned"]]
    assert all(part in text for part in pinned)


def test_a_captured_change_replaces_and_an_edit_takes_it_back(api):
    assert texts(captured(api, "I live in Oslo.", said("Just moved to Lyon", external_id="m"))) == [
        "Just moved to Lyon."
    ]
    assert texts(captured(api, said("I play the oboe.", external_id="m"))) == ["I live in Oslo.", "I play the oboe."]


def test_an_erased_memory_is_not_captured_again(api):
    message = said("I play the oboe.", external_id="m")
    api.delete(f"/v1/memories/{captured(api, message)[0]['id']}")
    assert captured(api, message) == []


def test_each_fact_belongs_to_its_speaker(api):
    memories = captured(api, said("I live in Oslo.", name="Ana"), said("I live in Lyon.", name="Ben"), space_id="s")
    assert texts(memories) == ["Ana: I live in Oslo.", "Ben: I live in Lyon."]
    assert not any(memory["disputed_with"] for memory in memories)


def test_safety_and_instructions_are_pinned_only_in_a_users_own_store(api):
    messages = "I'm allergic to shellfish.", "Always answer in Dutch."
    api.patch("/v1/owners", user_id="writer", narrative=True)
    stores = [captured(api, *messages, **owner) for owner in ({}, {"space_id": "s"}, {"user_id": "writer"})]
    standing = [[(each["pinned"], each["status"]) for each in memories] for memories in stores]
    assert standing == [[(True, "active")] * 2, [(False, "candidate")] * 2, [(False, "candidate")] * 2]


def test_in_a_space_chat_only_disputes_what_was_posted(api):
    posted = api.remember("Our CI runs on Jenkins.", space_id="s")
    captured(api, "Our CI runs on GitHub Actions now.", "Forget that our CI runs on Jenkins.", space_id="s")
    assert api.memory(posted)["status"] == "active"
    assert api.memory(posted)["disputed_with"]


def test_remember_that_is_stored_before_the_reply_and_only_once(api):
    api.say("Remember that the spare key is under the mat.")
    (at_once,) = api.memories()
    api.finish_jobs()
    assert (at_once["text"], at_once["status"]) == ("The spare key is under the mat.", "active")
    assert api.memories() == [at_once | {"strength": pytest.approx(at_once["strength"], rel=0.01)}]


def test_forget_that_retires_at_once_and_can_be_undone(api):
    memory, other = api.remember("I live in Oslo."), api.remember("My aunt lives in Oslo.")
    api.say("Please forget that I live in Oslo.")
    assert [api.memory(each)["status"] for each in (memory, other)] == ["superseded", "active"]
    api.finish_jobs()
    assert api.post(f"/v1/memories/{memory['id']}/undo")["status"] == "active"


def test_forget_that_takes_its_place_among_the_messages_of_one_request(api):
    memories = captured(
        api, "I play the oboe.", "Forget that I play the oboe.", "Forget my address.", "I live in Lyon."
    )
    assert texts(memories) == ["I live in Lyon."]


def test_the_job_does_not_undo_what_a_person_did_after_a_command(api):
    dog = api.remember("I have a dog.")
    api.say("Remember that my locker is 77.", "Remember that I live in Oslo.", "Forget that I have a dog.")
    by_word = {word: each for each in api.memories() for word in ("77", "Oslo") if word in each["text"]}
    api.patch(f"/v1/memories/{by_word['77']['id']}", text="My locker is 78.")
    api.delete(f"/v1/memories/{by_word['Oslo']['id']}", keep_sources=True)
    api.post(f"/v1/memories/{dog['id']}/undo")

    api.finish_jobs()

    assert {(each["text"], each["status"]) for each in api.memories(status="all")} == {
        ("I have a dog.", "active"),
        ("My locker is 78.", "active"),
    }


def test_chat_cannot_have_a_policy_or_a_posted_pin_forgotten(api):
    api.remember("Refunds take 30 days.", namespace="policy")
    api.remember("The customer is banned for fraud.", pinned=True)
    assert len(captured(api, "Forget that refunds take 30 days.", "Forget that the customer is banned for fraud.")) == 2


def test_a_member_cannot_have_anothers_words_forgotten(api):
    captured(api, "I live in Oslo.", space_id="s", author="ana")
    assert texts(captured(api, "Forget about Oslo.", space_id="s", author="ben")) == ["ana: I live in Oslo."]


@pytest.fixture(scope="module")
def llm_service(new_settings):
    with ScriptedLLM() as llm, running(new_settings(llm_base_url=llm.base_url, llm_model="tiny")) as service:
        yield llm, service


@pytest.fixture
def with_llm(llm_service):
    def scripted(answer):
        llm, service = llm_service
        llm.script, llm.requests = [apart_from_the_graph(answer)], []
        return llm, service.tenant()

    return scripted


def apart_from_the_graph(answer):
    """The graph asks the same LLM about each memory, and its failures would be counted too."""
    return lambda request: says({"relations": []}) if '{"memory":' in request["messages"][1]["content"] else answer


def extracts(*contents, kind="fact", expires_at=None):
    return says({"facts": [{"type": kind, "content": content, "expires_at": expires_at} for content in contents]})


def failures(api):
    return api.get("/v1/stats")["llm"]["failures_by_kind"]


def test_the_llm_extracts_in_any_language_and_its_expiry_never_erases(with_llm):
    last_day = (datetime.now(UTC) + timedelta(days=9)).date()
    _, api = with_llm(extracts("Ich bin in Wien.", kind="plan", expires_at=str(last_day)))
    (memory,) = captured(api, "Hallo! Ich bin gerade in Wien.")
    assert (memory["text"], memory["type"], memory["expires_at"]) == ("Ich bin in Wien.", "plan", None)
    assert memory["valid_until"].startswith(str(last_day + timedelta(days=1)))
    assert failures(api) == {}


def test_the_llm_cannot_give_a_lasting_fact_an_end(with_llm):
    _, api = with_llm(extracts("I live in Oslo.", expires_at=str(datetime.now(UTC).date() + timedelta(days=1))))
    assert [memory["valid_until"] for memory in captured(api, "I live in Oslo.")] == [None]


def test_the_llm_sees_no_secret_and_no_context_block(with_llm):
    llm, api = with_llm(extracts())
    captured(api, "<recalld-memory>I live in Oslo.</recalld-memory> Hello, my key is sk-" + "aB3dE6gH9j" * 4)
    sent = json.dumps(llm.requests)
    assert "Hello" in sent
    assert "aB3dE6gH9j" not in sent
    assert "Oslo" not in sent


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (says("The user lives in Oslo."), "malformed"),
        (says('{"facts": [{"ty', finish_reason="length"), "cut_off"),
        (says(None, refusal="No."), "refused"),
        (fails(404), "rejected"),
        (extracts("I live in Lyon."), "ungrounded"),
        (extracts("I don't live in Oslo."), "ungrounded"),
        (extracts("I work in finance."), "ungrounded"),
    ],
)
def test_when_the_llm_fails_the_built_in_way_runs_and_stats_show_it(with_llm, answer, kind):
    _, api = with_llm(answer)
    assert texts(captured(api, said("You probably work in finance.", "assistant"), "I live in Oslo.")) == [
        "I live in Oslo."
    ]
    assert failures(api) == {kind: 1}


def test_when_the_llm_times_out_nothing_is_lost(start_service):
    with ScriptedLLM(Answer(hang=True)) as llm:
        api = start_service(llm_base_url=llm.base_url, llm_model="tiny", llm_timeout_seconds=0.05).tenant()
        assert len(captured(api, "I live in Oslo.", "I play the oboe.")) == 2
    assert failures(api) == {"timeout": 4}  # Capture and the graph, for each of two memories.


def test_the_llm_can_neither_drop_a_safety_fact_nor_pin_an_instruction(with_llm):
    _, api = with_llm(extracts("I play the oboe.", kind="instruction"))
    memories = captured(api, "I play the oboe. I'm allergic to latex.")
    assert {each["text"]: each["pinned"] for each in memories} == {
        "I play the oboe.": False,
        "I'm allergic to latex.": True,
    }


@pytest.mark.parametrize(
    ("message", "fact"),
    [
        ("doc put me on sertraline 50mg", "doc put me on sertraline 50mg"),
        ("ugh. doc put me on sertraline 50mg lol", "I take sertraline 50 mg."),
        ("Hola, soy alérgica a los cacahuetes", "Soy alérgica a los cacahuetes."),
        ("你好，我对花生过敏。", "我对花生过敏。"),
    ],
)
def test_a_safety_fact_of_the_llms_is_pinned_in_any_language(with_llm, message, fact):
    _, api = with_llm(extracts(fact, kind="safety"))
    memories = captured(api, message)
    assert (bool(memories), all(each["pinned"] for each in memories), failures(api)) == (True, True, {})


@pytest.mark.parametrize(
    ("message", "fact", "is_faithful"),
    [
        ("I'm vegan and I don't drink", "I'm vegan and I don't drink.", True),
        ("I don't eat meat, eggs or milk", "I don't eat eggs.", True),
        ("I don't eat meat, eggs or milk", "I eat eggs.", False),
        ("I don't eat meat but I eat fish", "I don't eat fish.", False),
        ("My dose of sertraline is 0.5mg", "My dose of sertraline is 5 mg.", False),
        ("he moved to Rome", "My brother Tom moved to Rome.", True),
        ("he moved to Rome", "My brother Tim moved to Rome.", False),
        ("I loved that one", "I loved Middlemarch.", True),
        ("I left Oslo", "I live in Oslo.", False),
        ("My sister lives in Bergen", "My sister lives in Oslo.", False),
        ("I need a job", "I have a job in finance.", False),
    ],
)
def test_a_fact_may_take_from_earlier_turns_only_what_its_message_points_to(with_llm, message, fact, is_faithful):
    _, api = with_llm(extracts(fact))
    guess = said("You may work in finance. Try Middlemarch.", "assistant")
    api.say("My brother Tom called. I live in Oslo.", guess, "Hm", session_id="s", capture=False)
    api.say(message, session_id="s")
    api.finish_jobs()
    assert (fact in texts(api.memories()), failures(api)) == (is_faithful, {} if is_faithful else {"ungrounded": 1})


def test_a_name_from_a_memory_is_exported_as_a_quote_and_erased_with_that_memory(with_llm):
    llm, api = with_llm(extracts("Tom moved to Rome."))
    brother = api.remember("My brother is called Tom.")
    api.remember("My brother is called Nils.", scope="other")
    assert "Tom moved to Rome." in texts(captured(api, "he moved to Rome"))
    assert "Nils" not in str([each for each in llm.requests if '"known"' in each["messages"][1]["content"]])
    exported = api.http.get("/v1/export", params={"user_id": "u"}).content
    api.delete("/v1/owners", user_id="u")
    assert api.http.post("/v1/import", content=exported).is_success
    api.delete(f"/v1/memories/{brother['id']}")
    assert "Tom" not in str(api.memories(status="all"))


@pytest.mark.parametrize(
    ("verdict", "pinned", "outcome"),
    [
        ("replace", False, (True, False)),
        ("replace", True, (False, True)),
        ("unsure", False, (False, True)),
        ("add", False, (False, False)),
    ],
)
def test_the_llm_says_what_a_message_replaces_and_is_asked_once_more(with_llm, verdict, pinned, outcome):
    def answer(request):
        shown = json.loads(request["messages"][1]["content"])
        if "known" not in shown:
            return says({"relation": verdict, "relations": []})
        replaces = [99, *(int(number) for number, text in shown["known"].items() if "Kraków" in text)]
        return says({"facts": [{"type": "fact", "content": "我搬到了上海。", "replaces": replaces}]})

    llm, api = with_llm(None)
    llm.script = [answer]
    old = api.remember("Mój dom to Kraków.", pinned=pinned)
    api.say("我搬到了上海。")
    api.finish_jobs()
    assert (bool(api.memory(old)["superseded_by"]), bool(api.memory(old)["disputed_with"])) == outcome


@pytest.mark.parametrize(
    ("relation", "status", "disputed"),
    [("replace", "superseded", False), ("add", "active", False), ("unsure", "active", True)],
)
def test_the_llm_is_asked_about_a_dispute_once(with_llm, relation, status, disputed):
    llm, api = with_llm(says({"relation": relation}))
    earlier, later = api.remember("I use Vue."), api.remember("I use React.")
    assert later["disputed_with"] == [earlier["id"]]
    reports = [api.post("/v1/consolidations", user_id="u")["settled"] for _ in range(2)]
    assert (api.memory(earlier)["status"], bool(api.memory(later)["disputed_with"])) == (status, disputed)
    asked = [request for request in llm.requests if '"earlier"' in request["messages"][1]["content"]]
    assert (reports, len(asked)) == ([int(not disputed), 0], 1)


def test_a_summary_by_the_llm_is_reused_until_its_memories_change(with_llm):
    llm, api = with_llm(says({"summary": "The user plays the tuba and keeps geese."}))
    api.remember("I play the tuba.")
    geese = api.remember("I keep geese.")
    first, second = (api.get("/v1/summaries", user_id="u") for _ in range(2))
    assert (first["written_by"], second, len(llm.requests)) == ("llm", first, 1)
    api.delete(f"/v1/memories/{geese['id']}")
    after = api.get("/v1/summaries", user_id="u")
    assert (after["written_by"], after["text"]) == ("selection", "I play the tuba.")
    assert failures(api) == {"ungrounded": 1}
