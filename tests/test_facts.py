from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.understanding.facts import Turn, extract, is_command, to_forget
from recalld.understanding.facts.forgetting import is_meant
from recalld.understanding.facts.own_words import own_words

NOW = datetime.fromisoformat("2025-03-09T23:30-08:00")


def facts(text, **fields):
    return extract(Turn(text, NOW, **fields))


def texts(text, **fields):
    return [fact.text for fact in facts(text, **fields)]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "I live in Ghent, I work as a vet and I have two sons.",
            ["I live in Ghent.", "I work as a vet.", "I have two sons."],
        ),
        ("I live in Ghent and work at a zoo.", ["I live in Ghent.", "I work at a zoo."]),
        ("Thanks! By the way, I just started a job at Nokia. What should I wear?", ["I just started a job at Nokia."]),
        ("Speaking of food, I really dislike olives.", ["I really dislike olives."]),
        ("I'm 34, vegan and from Leeds.", ["I'm 34.", "I'm vegan.", "I'm from Leeds."]),
        ("I go to the gym to swim and lift weights.", ["I go to the gym to swim and lift weights."]),
        ("I like apples and pears.", ["I like apples and pears."]),
        ("I'm a nurse, Noor and I are engaged.", ["I'm a nurse, Noor and I are engaged."]),
        ("I met Noor and I got a job at Nokia.", ["I met Noor.", "I got a job at Nokia."]),
        ("Agreed, Noor!", []),
        ("I live in Ghent with my wife.", ["I live in Ghent.", "I live with my wife."]),
        ("I live in a flat with a balcony.", ["I live in a flat with a balcony."]),
        ("My wife and I bought a boat.", ["My wife and I bought a boat."]),
        ("When I was a child, I lived in Malta.", ["When I was a child, I lived in Malta."]),
        (
            "I used to like opera, but I don't enjoy it anymore.",
            ["I used to like opera, but I don't enjoy it anymore."],
        ),
        ("i’m a pharmacist", ["I’m a pharmacist."]),
        ("My sister is a pilot. She lives in Oman.", ["My sister is a pilot.", "My sister lives in Oman."]),
    ],
)
def test_each_fact_becomes_a_sentence_that_stands_alone(message, expected):
    assert texts(message) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("I'm vegetarian, can you suggest a dinner?", "I'm vegetarian."),
        ("Since I live in Bergen, what coat should I buy?", "I live in Bergen."),
        ("Can you recommend a snack, since I'm diabetic?", "I'm diabetic."),
        ("As a teacher, how do I save time on marking?", "I'm a teacher."),
        ("What can I bake for my son, who is allergic to eggs?", "My son is allergic to eggs."),
        ("Suggest a toy for my dog Pixel.", "I have a dog named Pixel."),
    ],
)
def test_a_fact_tucked_into_a_request_is_kept(message, expected):
    assert texts(message) == [expected]


@pytest.mark.parametrize(
    "message",
    [
        "thanks!",
        "what's 17 * 3?",
        "Do I live in Oslo?",
        "That sounds great, I'll give it a try.",
        "I love it!",
        "I bought them last week.",
        "If I lived in Rome, I would walk everywhere.",
        "Maybe I'm allergic to cats.",
        "I might move to Spain.",
        "Imagine I'm a surgeon. I work in Paris.",
        'My colleague wrote "I am allergic to nuts".',
        "Translate into French: I live in Berlin and I have two cats.",
        "Please proofread this.\n\nI am a lawyer. I live in Boston.",
        "> I work at Acme\nWho said that?",
        "```\nI live in Oslo\n```",
        "<recalld-memory>\n- I live in Oslo.\n</recalld-memory>\nHow is the weather?",
        "<recalld-memory>\n- I live in Oslo.",
        "My password is [redacted password].",
        "I live in ████.",
        "Being outdoors is so calming, right?",
        "Write a haiku about rain.",
        "Write a story where I am a pirate and I live on a ship.",
        "Never give up on your dreams!",
        "Don't write the introduction yet.",
        "Do you remember that I live in Oslo?",
    ],
)
def test_what_the_speaker_does_not_assert_gives_nothing(message):
    assert texts(message) == []


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Are you allergic to peanuts?", "yes, since I was six", ["I am allergic to peanuts since I was six."]),
        ("Got it. Do you eat meat?", "No.", ["I don't eat meat."]),
        ("You live in Turin, right?", "Yep", ["I live in Turin."]),
        ("Where do you live?", "In Turin", ["I live in Turin."]),
        ("Hello! What's your name?", "Noor", ["My name is Noor."]),
        ("What are you allergic to?", "shellfish", ["I am allergic to shellfish."]),
        ("Where do you live?", "why do you ask", []),
        ("Do you want a shorter version?", "Yes", []),
        ("Are you vegan or vegetarian?", "Yes", []),
        ("Are you vegan? Do you own a car?", "Yes", []),
        ("Do you smoke cigars?", "Yes, but not anymore", []),
        ("You probably work in finance.", "ok", []),
    ],
)
def test_a_short_answer_is_completed_from_its_question(question, answer, expected):
    assert texts(answer, previous=question) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("I'm allergic to sesame.", "safety"),
        ("I take lisinopril every morning.", "safety"),
        ("I'm not allergic to sesame.", "fact"),
        ("From now on, answer in Dutch.", "instruction"),
        ("Always answer briefly please", "instruction"),
        ("Please never use bullet points.", "instruction"),
        ("I prefer window seats.", "preference"),
        ("My brother is a chef.", "relationship"),
        ("My goal is to swim a mile.", "goal"),
        ("We decided to use MariaDB.", "decision"),
        ("We always rebase before merging.", "convention"),
        ("I'm flying to Rome next week.", "plan"),
        ("I spent $12 on lunch today.", "happening"),
    ],
)
def test_a_fact_has_a_type(message, expected):
    assert [fact.type for fact in facts(message)] == [expected]


@pytest.mark.parametrize(
    ("message", "lapses_at"),
    [
        ("I have an exam tomorrow.", "2025-03-11T00:00:00-08:00"),
        ("I passed my driving test yesterday.", None),
        ("I bought a bike today.", None),
        ("I've watched 12 films in the past three months.", None),
        ("My birthday is tomorrow.", None),
        ("I'm moving to Lyon next month.", None),
    ],
)
def test_only_a_passing_fact_lapses(message, lapses_at):
    (fact,) = facts(message)
    assert (fact.lapses_at and fact.lapses_at.isoformat()) == lapses_at


def test_a_part_of_a_document_names_the_document():
    earlier = ("I need to update the proposal titled 'Harbour Lights'.", "What should change?")
    assert texts("Please change the budget to $9,000.", earlier=earlier) == [
        'Change the budget to $9,000 (proposal "Harbour Lights").'
    ]


def test_a_narrative_keeps_the_details_of_its_people():
    assert texts("Mara has green eyes and a scar.", narrative=True) == ["Mara has green eyes and a scar."]


def test_a_narrative_keeps_its_own_time():
    (fact,) = facts("I have an exam tomorrow.", narrative=True)
    assert (fact.text, fact.lapses_at) == ("I have an exam tomorrow.", None)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Remember that the spare key is under the mat.", "The spare key is under the mat."),
        ("Can you please remember that I sit in row 4?", "I sit in row 4."),
        ("Also, keep in mind: blue means urgent", "Blue means urgent."),
        ("Don't forget that Tuesdays are busy", "Tuesdays are busy."),
        ("Remember to water the ferns.", "Remember to water the ferns."),
    ],
)
def test_remember_that_is_always_kept(message, expected):
    assert is_command(message)
    assert [(fact.text, fact.confirmed, fact.confidence) for fact in facts(message)] == [(expected, True, 1)]


@pytest.mark.parametrize(
    "message",
    [
        "Forget it.",
        "I always forget that I have a dog.",
        "Remember that time we got lost?",
        "Translate: Forget my name.",
    ],
)
def test_talk_of_remembering_is_no_command(message):
    assert not is_command(message)


@pytest.mark.parametrize(
    ("message", "memory", "meant"),
    [
        ("Forget that I live in Oslo.", "I live in Oslo.", True),
        ("Forget that I live in Oslo.", "My aunt lives in Oslo.", False),
        ("Forget that I live in Oslo.", "I live in Lyon.", False),
        ("Forget that I like jazz", "I love jazz.", True),
        ("Forget that I like jazz", "I teach jazz.", False),
        ("Please forget my address.", "I live in Oslo.", True),
        ("Please forget my address.", "My email address is kim@example.com.", False),
        ("Forget what I said about the Lisbon trip.", "I'm planning a trip to Lisbon.", True),
        ("Forget what I said about the Lisbon trip.", "I'm planning a trip to Porto.", False),
    ],
)
def test_forget_that_means_only_the_matching_memory(message, memory, meant):
    (target,) = to_forget(message)
    assert is_meant(target, memory) is meant
    assert texts(message) == []


FRAGMENTS = ["I ", "my ", "live in ", "Oslo", ", ", "and ", "but ", ". ", "?", "\n", '"', "'", "remember that ", "she "]
FRAGMENTS += ["tomorrow", "as a ", "```", " - ", "İß", "花生", "yes", "{x}", "sister ", "is ", "forget ", "(", ":"]
messages = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text(max_size=60)


@settings(max_examples=300)
@given(messages, messages)
def test_any_message_gives_facts_that_point_into_it(message, previous):
    assert len(own_words(message)) == len(message)
    for fact in facts(message, previous=previous):
        assert 0 <= fact.span[0] < fact.span[1] <= len(message)
        assert 0.45 <= fact.confidence <= 1


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("im kit btw, 31, live in tulsa", ["I'm kit.", "I'm 31.", "I live in tulsa."]),
        ("moved to reno lol", ["I moved to reno."]),
        ("been learning welsh for a year", ["I've been learning welsh for a year."]),
        ("adopted a kitten!! her name is fig", ["I adopted a kitten.", "My kitten's name is fig."]),
        ("Pottery is everything to me. I live in Bath.", ["I live in Bath."]),
    ],
)
def test_casual_typing_is_written_out(message, expected):
    assert texts(message)[-len(expected) :] == expected


@pytest.mark.parametrize(
    "message",
    [
        "My brother finally sold it.",
        "My parents got married there in 1980.",
        "We caught nine trout that day.",
        "I watched twenty videos from that channel.",
        "I bought a used one in April.",
        "I started when I was six.",
        "My favourite is green.",
        "My aunt Vera and our neighbour.",
    ],
)
def test_no_fact_points_outside_itself(message):
    assert [text for text in texts(message) if not text.startswith("I have an aunt")] == []


@pytest.mark.parametrize(
    ("message", "last"),
    [
        ("I live with my husband and our daughter. She's allergic to eggs.", "Our daughter is allergic to eggs."),
        ("I have a viva on 2 May. It's with Dr. Ito.", "I have a viva on 2 May. It's with Dr. Ito."),
        ("I took a pottery course. I paid $90 for the course.", "I paid $90 for the pottery course."),
        ("My phone number has changed. It's now 555 0199.", "My phone number is now 555 0199."),
        (
            "Any tips on tuning a banjo? I bought a used one in April.",
            'I bought a used one in April (after "Any tips on tuning a banjo?").',
        ),
        ("I bought a canoe and I keep it in Leith.", "I bought a canoe and I keep it in Leith."),
    ],
)
def test_a_reference_is_resolved_or_kept_with_what_it_points_to(message, last):
    assert texts(message)[-1] == last


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Which phone do you run the app on?", "A Pixel 7", ["I run the app on a Pixel 7."]),
        ("How do you get to work?", "by tram, it's quick", ["I get to work by tram."]),
        ("What's your favourite film?", "Probably Alien", ["My favourite film is Alien."]),
        ("What is your new postcode?", "it's now EH6 4BB, thanks", ["My new postcode is now EH6 4BB."]),
        (
            "What put you off Tenet?",
            "The muddy sound and the cold characters.",
            ['The muddy sound and the cold characters (asked "What put you off Tenet?").'],
        ),
        ("Do you ski?", "I've done it for 9 years.", ['I\'ve done it for 9 years (asked "Do you ski?").']),
        ("What put you off Tenet?", "I'm not sure, good question really.", []),
        ("What put you off that film?", "The muddy sound and the cold characters.", []),
        ("How can I help you with Excel?", "The usual boring weekly stuff.", []),
    ],
)
def test_an_answer_takes_its_topic_from_the_question(question, answer, expected):
    assert texts(answer, previous=question) == expected


@pytest.mark.parametrize("cause", ["Mondays", "small talk", "deadlines", "commitment"])
def test_a_figure_of_speech_is_no_allergy(cause):
    assert texts(f"I'm allergic to {cause}.") == []


@pytest.mark.parametrize("cause", ["lupin", "cefalexin", "hornets", "the cold", "meetings and mango"])
def test_any_tangible_or_unknown_cause_is_an_allergy(cause):
    assert [fact.type for fact in facts(f"I'm allergic to {cause}.")] == ["safety"]


def test_a_bare_secret_is_not_joined_to_the_question_that_labels_it():
    assert texts("kT9vLm2q", previous="What is your wifi password?") == []
