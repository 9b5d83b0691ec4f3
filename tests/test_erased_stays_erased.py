"""Erasure follows where words came from, and nothing that was erased comes back."""

import json

import pytest

from recalld.services.upkeep import service as upkeep
from tests.service import days_ago, succeeded


def everything(api):
    return api.http.get("/v1/export", params={"all": True}).text


def bot(text):
    return {"role": "assistant", "content": text}


def chat(api, *messages, session_id="s", **fields):
    events = api.say(*messages, session_id=session_id, **fields)
    api.finish_jobs()
    return events


def memory_with(api, word, **owner):
    return next(each for each in api.memories(**owner) if word in each["text"])


def erase(api, record, **parameters):
    return api.delete(f"/v1/{'events' if record['kind'] == 'event' else 'memories'}/{record['id']}", **parameters)


def test_a_correction_loses_what_it_took_from_an_erased_record(api):
    wrong = api.remember("My dialysis at Quenby clinic is on Monday.", metadata={"ward": "Quenby 4"}, key="visit")
    first = api.post("/v1/feedback", id=wrong["id"], correction="No, Thursday")["correction"]
    second = api.post("/v1/feedback", id=first["id"], correction="No, Friday")["correction"]
    assert "Quenby" in str(second["keywords"])
    erase(api, wrong)
    assert "Quenby" not in everything(api)
    assert [(each["text"], each["key"]) for each in api.memories()] == [("No, Friday", "visit")]


def test_erasing_a_member_takes_their_words_from_what_others_made_of_them(api):
    ann, bob = (api.with_key(user_id=name, space_ids=["team"]) for name in ("ann", "bob"))
    wrong = ann.remember(
        "My scan at Quenby clinic is on Monday.", space_id="team", key="Quenby", metadata={"a": "Quenby"}
    )
    bob.post("/v1/feedback", id=wrong["id"], correction="No, Tuesday")
    ann.remember("We deploy with Nomad.", space_id="team", metadata={"why": "Quenby"}, keywords=["Quenby"])
    bob.remember("We deploy with Nomad.", space_id="team", metadata={"since": 2024})
    bobs = bob.remember("Standup is at nine.", space_id="team")
    ann.patch(f"/v1/memories/{bobs['id']}", key="Quenby slot", type="Quenby type", metadata={"b": "Quenby"})
    bob.remember("Standup is at nine.", space_id="team", metadata={"room": 4})

    api.delete("/v1/owners", user_id="ann")
    assert "Quenby" not in everything(api)
    assert {each["text"]: each["metadata"] for each in api.memories(space_id="team")} == {
        "No, Tuesday": {},
        "We deploy with Nomad.": {"since": 2024},
        "Standup is at nine.": {"room": 4},
    }
    assert ann.http.get("/v1/memories", params={"space_id": "team"}).status_code == 401


def test_erasing_a_turn_takes_the_memories_that_quote_it(api):
    question, _ = chat(api, bot("Are you allergic to Velmarin?"), "yes")
    assert "Velmarin" in api.memories()[0]["text"]
    erase(api, question)
    assert "Velmarin" not in everything(api)


def test_erasing_a_turn_takes_a_memory_that_quotes_it_though_the_memorys_own_message_has_the_words_too(api):
    first, _ = chat(api, "My sister Quorvella is a pilot.", "She lives in Oman. What do I get my sister Quorvella?")
    assert "Quorvella" in memory_with(api, "Oman")["text"]
    erase(api, first)
    assert api.memories() == []


@pytest.mark.parametrize(
    "messages",
    [
        ["My sister Quorvella is a pilot. She lives in Oman."],
        ["My sister Quorvella is a pilot.", bot("How exciting!"), "She lives in Oman."],
    ],
)
@pytest.mark.parametrize("since", [None, "edited", "repeated"])
def test_erasing_a_fact_takes_the_words_that_other_memories_borrowed_from_it(api, messages, since):
    for session_id in "ab" if since == "repeated" else "a":
        chat(api, *messages, session_id=session_id)
    borrower = memory_with(api, "Oman")
    assert "Quorvella" in borrower["text"]
    if since == "edited":
        api.patch(f"/v1/memories/{borrower['id']}", text="She lives in Oman now.")

    erased = erase(api, memory_with(api, "pilot"))

    assert (erased["memories"], erased["still_matching"]) == (1, [])
    assert "Quorvella" not in everything(api) + str(api.get("/v1/entities", user_id="u"))
    assert api.memory(borrower)["text"].startswith("She lives in Oman")


def test_erasing_a_fact_spares_what_other_memories_borrowed_from_the_rest_of_its_message(api):
    chat(api, "I play the oboe. My sister Quorvella is a pilot. She lives in Oman.")
    borrower = memory_with(api, "Oman")
    erase(api, memory_with(api, "oboe"))
    assert "Quorvella" in api.memory(borrower)["text"]


def test_erasing_a_chat_takes_its_words_from_the_history_of_an_edited_memory(api):
    chat(api, "I live at 3 Pindlewick Road.")
    api.patch(f"/v1/memories/{api.memories()[0]['id']}", text="I live in York.")
    api.delete("/v1/events", user_id="u", session_id="s")
    assert "Pindlewick" not in everything(api)
    assert [each["text"] for each in api.memories()] == ["I live in York."]


def test_erasing_a_chat_takes_its_question_from_lessons(api):
    memory, question = api.remember("The clinic opens at nine."), "When can I get my Velmarin injection?"
    asked = api.ask(question)
    api.post("/v1/feedback", id=memory["id"], signal=1, query_id=asked["id"])
    chat(api, f"Hello! {question}")
    api.delete("/v1/events", user_id="u", session_id="s")
    api.post("/v1/feedback", id=memory["id"], signal=1, query_id=asked["id"])
    assert "Velmarin" not in everything(api)


def test_erasing_a_memory_takes_its_twins(api):
    for number, city in enumerate(["Tartu", "Porto", "Tartu"]):
        chat(
            api,
            {"role": "user", "content": f"I moved to {city}.", "occurred_at": days_ago(9 - number)},
            session_id=str(number),
        )
    api.post(f"/v1/memories/{api.remember('I keep ferrets.')['id']}/forget")
    api.remember("I keep ferrets.")
    assert [erase(api, memory_with(api, word))["memories"] for word in ("Tartu", "ferrets")] == [2, 2]
    assert "Tartu" not in everything(api) + str(api.get("/v1/entities", user_id="u"))
    assert "ferrets" not in everything(api)


@pytest.mark.parametrize(
    ("word", "messages"),
    [
        ("asthma", ["I have asthma. Which sports suit someone with asthma?", bot("Swimming is easy on asthma.")]),
        ("Graz", ["I live in Graz.", bot("Nice."), "Any museums?", bot("Since you are in Graz, try the armoury.")]),
        ("72", ["I earn $72,000 a year.", bot("Good."), "Can I buy a flat?", bot("On $72k, aim for a small one.")]),
        ("Velmarin", [bot("Are you allergic to Velmarin?"), "yes"]),
    ],
)
def test_erasing_a_memory_takes_the_sentences_that_repeat_it(api, word, messages):
    chat(api, *messages)
    erased = erase(api, memory_with(api, word))
    assert [event["text"] for event in api.every("/v1/events", user_id="u") if word in event["text"]] == []
    assert erased["still_matching"] == []


def test_erasing_a_memory_takes_what_later_chats_made_of_it_and_of_its_earlier_text(api):
    chat(api, "I take warfarin every night.", bot("Warfarin needs blood tests."))
    chat(api, "I am allergic to Zelnuts.", session_id="second")
    chat(api, "Suggest a snack.", bot("Given your Zelnuts allergy, have a pear. Enjoy it!"), session_id="third")
    edited = api.patch(f"/v1/memories/{memory_with(api, 'warfarin')['id']}", text="I take a tablet.")
    for memory in (edited, memory_with(api, "Zelnuts")):
        erase(api, memory)
    assert [word in everything(api).lower() for word in ("warfarin", "zelnuts", "enjoy it")] == [False, False, True]


@pytest.mark.parametrize(
    ("fact", "unrelated"),
    [
        ("I live in Graz.", ["My brother lives in Graz.", "What is the population of Graz?", "I live for weekends."]),
        ("I work at Shell.", ["I found a shell on the beach.", "How do I write a shell script for work?"]),
        ("I like coffee.", ["Where can I buy a coffee table?", "I spilled my coffee."]),
        ("I have two cats.", ["I have two questions.", "Why do cats purr?"]),
    ],
)
def test_erasing_a_memory_spares_other_sentences_and_lists_those_that_match(api, fact, unrelated):
    chat(api, fact, capture=False)
    for number, text in enumerate(unrelated):
        chat(api, text, session_id=f"other {number}", capture=False)
    erased = erase(api, api.remember(fact))
    assert [event["text"] for event in api.every("/v1/events", user_id="u")][1:] == unrelated
    assert len(erased["blanked_ids"]) == 1
    assert {match["text"] for match in erased["still_matching"]} <= set(unrelated)


def test_the_reply_lists_documents_and_other_facts_that_still_match(api):
    document = api.post("/v1/documents", user_id="u", name="lease.md", text="The flat is in Graz.")
    brother = api.remember("My brother lives in Graz.")
    matches = erase(api, api.remember("I live in Graz."))["still_matching"]
    assert {(match["kind"], match["document_id"] or match["id"]) for match in matches} == {
        ("passage", document["id"]),
        ("memory", brother["id"]),
    }


def test_what_was_forgotten_stays_so_when_the_request_is_erased(api):
    _, request = chat(api, "I work at Fernhill.", "Forget that I work at Fernhill.")
    erase(api, request)
    assert api.memories() == []


def test_an_expiry_revives_nothing(api):
    api.remember("The gate code is 1111.", key="gate", occurred_at=days_ago(30))
    api.remember("The gate code is 2222.", key="gate", occurred_at=days_ago(20), expires_at=days_ago(8))
    upkeep.run(api.service.runtime)
    assert [(each["text"], each["status"]) for each in api.memories(status="all")] == [
        ("The gate code is 1111.", "superseded")
    ]
    assert api.found("gate code", as_of=days_ago(25)) == ["The gate code is 1111."]


@pytest.mark.parametrize("identity", [{"external_id": "m1"}, {"occurred_at": "2025-01-01T10:00:00Z"}])
@pytest.mark.parametrize("erased", ["event", "memory", "memory and event"])
def test_a_chat_that_is_sent_again_brings_nothing_back(api, identity, erased):
    message = {"role": "user", "content": "I am allergic to Velmarin.", **identity}
    [event] = chat(api, message)
    if "memory" in erased:
        erase(api, api.memories()[0])
    if "event" in erased:
        erase(api, event)
    again = chat(api, message, "And another thing.")
    assert "Velmarin" not in everything(api) + str(again)
    assert [each["text"] for each in again][1:] == ["And another thing."]


def test_an_id_may_be_used_again_for_other_words_and_an_erased_owner_filled_anew(api):
    first, second = ({"role": "user", "content": text, "external_id": "m1"} for text in ("One thing.", "Two more."))
    erase(api, chat(api, first)[0])
    assert [event["erased"] for event in (*chat(api, first), *chat(api, second))] == [True, False]
    api.delete("/v1/owners", user_id="u")
    assert [event["text"] for event in chat(api, first)] == ["One thing."]


def test_another_programs_export_brings_nothing_back_but_our_own_does(api):
    line = {"kind": "event", "user_id": "u", "id": "e1", "session_id": "s", "external_id": "n1", "role": "user"}
    foreign = json.dumps(line | {"text": "I am allergic to Velmarin.", "capture": True})
    succeeded(api.http.post("/v1/import", content=foreign))
    own = everything(api)
    api.delete("/v1/events", user_id="u", session_id="s")
    again = succeeded(api.http.post("/v1/import", content=foreign))
    assert (again["events"], again["erased"], "Velmarin" in everything(api)) == (0, 1, False)
    assert succeeded(api.http.post("/v1/import", content=own))["events"] == 1


@pytest.mark.parametrize("owner", [{"user_id": "u"}, {"space_id": "team", "author": "u"}])
@pytest.mark.parametrize("whole", [False, True])
def test_a_retry_brings_nothing_back(api, owner, whole):
    request = {"json": {"text": "I keep ferrets.", **owner}, "headers": {"Idempotency-Key": "once"}}
    memory = succeeded(api.http.post("/v1/memories", **request))
    api.delete("/v1/owners", user_id="u") if whole else erase(api, memory)
    assert api.http.post("/v1/memories", **request).status_code == 409
    assert "ferrets" not in everything(api)


def test_a_blanked_message_takes_other_words_but_not_the_erased_ones(api):
    def send(text):
        return chat(api, {"role": "user", "content": text, "external_id": "m1"})[0]["text"]

    send("I live in Oslo. Nice day.")
    erase(api, api.memories()[0])
    assert send("I live in Oslo. Nice day today.").strip("█ ") == "Nice day today."
    assert send("I live in Rome. Nice day today.") == "I live in Rome. Nice day today."
    assert "Oslo" not in everything(api)


def test_erasing_an_edited_message_covers_its_earlier_version(api):
    first, second = ({"role": "user", "content": text, "external_id": "m1"} for text in ("Is Velmarin safe?", "Hello"))
    memory = api.remember("The clinic opens at nine.")
    chat(api, first)
    api.post("/v1/feedback", id=memory["id"], signal=1, query_id=api.ask(first["content"])["id"])
    erase(api, chat(api, second)[0])
    chat(api, first | {"content": first["content"] + " "})
    assert "Velmarin" not in everything(api)


def test_erasing_a_fact_takes_it_from_another_memorys_history_but_spares_what_was_told_again(api):
    edited = api.patch(f"/v1/memories/{api.remember('I work at Fernhill.')['id']}", text="I own a canoe.")
    erase(api, api.remember("I work at Fernhill."))
    assert "Fernhill" not in everything(api)
    api.patch(f"/v1/memories/{edited['id']}", text="I have a dog called Rex.")
    api.remember("I own a canoe.")
    erase(api, edited)
    assert [each["text"] for each in api.memories()] == ["I own a canoe."]


def test_erasing_a_correction_that_was_corrected_leaves_one_value(api):
    first = api.post("/v1/feedback", id=api.remember("My dentist is Dr Aldo.")["id"], correction="No, Dr Brun")[
        "correction"
    ]
    api.post("/v1/feedback", id=first["id"], correction="No, Dr Zed")
    erase(api, first)
    assert [each["text"] for each in api.memories()] == ["No, Dr Zed"]


def test_a_longer_name_in_the_same_chat_is_another_thing(api):
    others = ["Which coffee table should I buy?", bot("Brazil exports coffee."), bot("Paris Hilton has a new show.")]
    chat(api, "I drink coffee.", "I live in Paris.", *others, capture=False)
    assert [len(erase(api, api.remember(text))["blanked_ids"]) for text in ("I drink coffee.", "I live in Paris.")] == [
        1,
        1,
    ]
