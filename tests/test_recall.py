import random

import pytest

from recalld.services.search.candidates import SMALL_OWNER_PARTS
from recalld.services.search.recall import RELEVANCE_FLOOR

FACTS = {
    "where do I live?": "I live in Porto.",
    "what is my job?": "I work as a dental hygienist.",
    "what is our pet called?": "Our parrot is called Kiwi.",
    "what can't I eat?": "I'm allergic to shellfish.",
    "what do I drive?": "My car is an old Volvo estate.",
    "which sport do I play?": "I play badminton on Tuesdays.",
}


def turn(text, **fields):
    return {"role": "user", "content": text, **fields}


def assistant(text):
    return turn(text, role="assistant")


def ranking(api, text, **fields):
    return [(each["text"], round(each["relevance"], 4)) for each in api.ask(text, touch=False, **fields)["results"]]


def remember_all(api, texts, **fields):
    for text in texts:
        api.remember(text, **fields)


def say_all(api, texts, **fields):
    api.say(*texts, capture=False, **fields)


def say_with_replies(api, texts):
    say_all(api, [each for text in texts for each in (text, assistant("Thanks, I will keep that in mind."))])


@pytest.mark.parametrize("store", [remember_all, say_all, say_with_replies])
def test_the_fact_that_answers_comes_first_however_it_was_stored(api, store):
    store(api, FACTS.values())

    assert {question: api.found(question)[0] for question in FACTS} == FACTS


@pytest.mark.parametrize("count", [1, 3, 6])
def test_relevance_tells_what_fits_even_among_few_records(api, count):
    remember_all(api, ["I'm allergic to peanuts.", *FACTS.values()][:count])

    assert ranking(api, "what am I allergic to?")[0][1] > 0.5
    assert dict(ranking(api, "plan my dinner"))["I'm allergic to peanuts."] >= RELEVANCE_FLOOR
    assert ranking(api, "explain how a steam engine works")[0][1] < RELEVANCE_FLOOR


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("where does the user live?", "I live in Porto."),
        ("What is the user's job?", "I work as a dental hygienist."),
        ("what's my name?", "I'm Priya."),
        ("what's my parrot's name?", "Our parrot is called Kiwi."),
    ],
)
def test_a_fact_is_found_as_an_agent_asks_for_it_and_by_what_it_is_about(api, question, answer):
    remember_all(api, [*FACTS.values(), "I'm Priya.", "My new number is 07700 900456."])

    text, relevance = ranking(api, question)[0]

    assert text == answer
    assert relevance > RELEVANCE_FLOOR


def test_a_memory_and_a_lone_event_of_one_text_are_equally_relevant(api):
    api.remember("I like tea.", user_id="a")
    say_all(api, ["I like tea."], user_id="b")

    assert ranking(api, "what do I drink?", user_id="a") == ranking(api, "what do I drink?", user_id="b")


def test_an_answer_is_found_by_its_question_although_sessions_interleave(api):
    asked = {"a": "Which city were you born in?", "b": "Which city do you want to retire to?"}
    answers = {"a": "Graz.", "b": "Cadiz."}
    for messages in ({key: assistant(text) for key, text in asked.items()}, answers):
        for session, message in messages.items():
            say_all(api, [message], session_id=session)

    def first_answer(question):
        return next(text for text in api.found(question) if text in answers.values())

    assert first_answer("where was I born?") == "Graz."
    assert first_answer("where will I retire?") == "Cadiz."


def test_a_neighbour_that_a_filter_hides_is_not_returned(api):
    say_all(api, [turn("Where were you born?", role="assistant", metadata={"a": 1}), turn("Graz.", metadata={"a": 2})])

    assert api.found("where was I born?", metadata={"a": 2.0}) == ["Graz."]


def test_a_name_finds_that_speakers_turn(api):
    said = {"Ines": "I started learning the violin.", "Tomas": "I started learning the trumpet."}
    say_all(api, [turn(text, name=name) for name, text in said.items()])

    assert {name: api.found(f"Which instrument is {name} learning?")[0] for name in said} == said


def test_asking_what_the_assistant_said_finds_its_turn(api):
    advice = "For hiking boots I recommend the Meindl Borneo."
    say_all(api, [*FACTS.values(), "Any advice?", assistant(advice)])

    assert api.found("which hiking boots did you recommend?")[0] == advice


@pytest.mark.parametrize(
    ("when", "dish"),
    [("last week", "risotto"), ("in March 2024", "paella"), ("on 29.12.2023", "goulash"), ("two months ago", "ramen")],
)
def test_a_date_in_the_query_is_counted_from_now(api, when, dish):
    days = {"goulash": "2023-12-29", "paella": "2024-03-14", "ramen": "2024-07-18", "risotto": "2024-09-11"}
    for cooked, day in days.items():
        say_all(api, [turn(f"I cooked {cooked}.", occurred_at=f"{day}T12:00Z")], session_id=day)

    assert api.found(f"what did I cook {when}?", now="2024-09-18T12:00Z")[0] == f"I cooked {dish}."


def test_a_date_in_a_turn_is_counted_from_its_own_time_and_offset(api):
    for place, time in {"dentist": "2025-03-09T23:30-08:00", "optician": "2025-03-10T07:30Z"}.items():
        say_all(api, [turn(f"I see the {place} tomorrow.", occurred_at=time)], session_id=place)

    def time_signals(day):
        results = api.ask(f"who do I see on {day} March 2025?", explain=True, now="2025-03-01")["results"]
        return {each["session_id"]: each["explain"]["time"] > 0 for each in results}

    assert time_signals(10) == {"dentist": True, "optician": False}
    assert time_signals(11) == {"dentist": False, "optician": True}


@pytest.mark.parametrize("family", [("ERR_4012", "ERR_4013", "ERR_4021"), ("C++", "C#", "C"), ("node.js", "vue.js")])
def test_an_identifier_beats_its_near_misses(api, family):
    say_all(api, [f"The ticket is about {identifier} again." for identifier in family])

    assert all(f" {identifier} " in api.found(identifier)[0] for identifier in family)


def test_keywords_and_keys_are_searched_but_never_the_span(api):
    remember_all(api, FACTS.values())
    api.remember("14 Elm Row", key="shipping_address")
    api.remember("Ask for Dana", keywords=["plumber"])

    assert api.found("shipping address")[0] == "14 Elm Row"
    assert api.ask("plumber")["results"][0]["span"] == [0, len("Ask for Dana")]


def test_the_meaning_of_a_long_texts_last_line_is_found(api):
    text = "The committee reviewed the quarterly figures. " * 150 + "My grandmother keeps bees behind her cottage."
    say_all(api, [*FACTS.values(), text])

    best = api.ask("who in my family makes honey?")["results"][0]

    assert best["text"][slice(*best["span"])].endswith("cottage.")


def test_other_owners_never_change_a_result(api):
    remember_all(api, FACTS.values())
    before = ranking(api, "what car do I drive to badminton?")

    say_all(api, [f"My car number {number} is at badminton." for number in range(50)], user_id="other")

    assert ranking(api, "what car do I drive to badminton?") == before


def test_a_user_and_spaces_rank_together(api):
    api.remember("I live in Porto.")
    api.remember("Refunds take five days.", space_id="shop")
    api.remember("We deploy on Tuesdays.", space_id="team")

    for text in ("Porto", "Refunds", "Tuesdays"):
        assert text in api.found(text, user_id="u", space_ids=["shop", "team"])[0]


@pytest.mark.parametrize("text", ["?", "the", "😀", "word " * 3000, " ".join(map(str, range(500)))])
def test_a_query_with_no_terms_or_very_many_is_answered(api, text):
    say_all(api, ["!!!", "it is", "I live in Porto."])

    assert len(api.found(text)) == 3


class TestALargeOwner:
    CHAT = (assistant("Which city were you born in?"), turn("Graz.", metadata={"answer": True}))

    @pytest.fixture(scope="class")
    @classmethod
    def api(cls, service):
        api, chance = service.tenant(), random.Random(0)
        words = ["red", "box", "pen", "lamp", "road", "wind", "desk", "coin", "wall", "rope", "sand", "bell"]
        filler = [turn(" ".join(chance.sample(words, 3)), metadata={"filler": True}) for _ in range(SMALL_OWNER_PARTS)]
        say_all(api, filler[:1500], session_id="early")
        say_all(api, cls.CHAT, session_id="birth")
        say_all(api, [*FACTS.values(), "The log says ERR_4012."], session_id="facts")
        say_all(api, [turn("lamp sand bell", occurred_at="2021-05-04T10:00Z")], session_id="dated")
        say_all(api, [*filler[1500:], *filler[:10]], session_id="late")
        return api

    @pytest.mark.parametrize("question", [*FACTS, "ERR_4012", "where was I born?", "what did I say on 4 May 2021?"])
    def test_its_shortlist_finds_what_an_exact_scan_finds(self, api, question):
        assert api.found(question)[0] == api.found(question, method="exact")[0]

    def test_a_turn_is_reached_through_its_neighbour(self, api):
        assert "Graz." in api.found("where was I born?")[:2]

    def test_filters_apply_before_the_shortlist(self, api):
        assert api.found("red box", metadata={"answer": True}) == ["Graz."]
        results = api.ask("where do I live?", metadata={"filler": True})["results"]
        assert [each["metadata"] for each in results] == [{"filler": True}] * 10

    def test_an_erased_record_is_found_no_more(self, api):
        (event,) = api.say("My submarine is yellow.", session_id="late", capture=False)
        assert api.found("submarine")[0] == event["text"]

        api.delete(f"/v1/events/{event['id']}")

        assert event["text"] not in api.found("submarine")


def test_a_query_that_is_only_a_date_finds_what_happened_then(api):
    api.remember("Met Dana about the office move", occurred_at="2026-05-01")
    api.remember("My wife's birthday is 3 May", occurred_at="2026-09-01")

    assert api.found("what did I do in May 2026?", now="2026-10-01")[0] == "Met Dana about the office move"


def test_a_document_that_shares_a_word_does_not_pass_a_personal_fact(api):
    api.remember("I moved to Lyon.")
    api.post("/v1/documents", user_id="u", name="lease", text="One dog may live in the flat.")

    assert api.found("Where do I live?")[0] == "I moved to Lyon."


def test_many_records_that_match_equally_well_all_fit(api):
    say_all(api, [f"My cello lesson {number} went well." for number in range(30)])

    assert min(relevance for _, relevance in ranking(api, "cello")) > 2 * RELEVANCE_FLOOR


def test_a_rare_name_is_found_before_names_that_look_like_it(api):
    names = [f"Vor{first}{second}ek" for first in ("ta", "mi", "lu", "ske", "bro") for second in "bdkmnrstvz"]
    forms = ["Did you see {} on Tuesday?", "{} called about the invoice.", "The parcel is for {}."]
    api.say(*(forms[number % 3].format(name) for number, name in enumerate(names)), session_id="s", capture=False)
    assert [name for name in names if name not in api.found(name, limit=1)[0]] == []
