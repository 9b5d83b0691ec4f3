"""What the reader finds in one message. It is a trained network, so lists of sentences hold floors."""

from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.datasets import lives
from recalld.domain.facts import EarlierTurn, Turn
from recalld.understanding import is_command, is_meant, read_message
from recalld.understanding.markup import without_markup
from recalld.understanding.reader.decoding import best_runs

NOW = datetime.fromisoformat("2025-03-09T23:30-08:00")


def read(text, previous=None, **fields):
    return read_message(Turn(text, NOW, earlier=(EarlierTurn(previous, is_own=False),) if previous else (), **fields))


def facts(text, **fields):
    return read(text, **fields).facts


def texts(text, **fields):
    return [fact.text for fact in facts(text, **fields)]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "I live in Ghent, I work as a vet and I have two sons.",
            ["I live in Ghent.", "I work as a vet.", "I have two sons."],
        ),
        ("Thanks! By the way, I just started a job at Nokia. What should I wear?", ["I just started a job at Nokia."]),
        ("Speaking of food, I really dislike olives.", ["I really dislike olives."]),
        ("My wife and I bought a boat.", ["My wife and I bought a boat."]),
        ("i’m a pharmacist", ["I’m a pharmacist."]),
        ("I'm vegetarian, can you suggest a dinner?", ["I'm vegetarian."]),
        ("Since I live in Bergen, what coat should I buy?", ["I live in Bergen."]),
        ("Can you recommend a snack, since I'm diabetic?", ["I'm diabetic."]),
        ("moved to reno", ["Moved to reno."]),
    ],
)
def test_each_fact_is_kept_in_the_speakers_own_words(message, expected):
    assert texts(message) == expected


NOT_ASSERTED = [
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
]


def test_what_the_speaker_does_not_assert_gives_next_to_nothing():
    assert len([message for message in NOT_ASSERTED if texts(message)]) <= 3


@pytest.mark.parametrize("message", [each for each in NOT_ASSERTED if each[0] in "<>`" or "█" in each or "[" in each])
def test_markup_and_withheld_words_give_nothing(message):
    assert texts(message) == []


@pytest.mark.parametrize(
    ("question", "answer", "parts"),
    [
        ("Are you allergic to peanuts?", "yes, since I was six", ["Yes", "allergic to peanuts"]),
        ("Where do you live?", "In Turin", ["Turin", "live"]),
        ("Hello! What's your name?", "Noor", ["Noor", "name"]),
        ("What are you allergic to?", "shellfish", ["Shellfish", "allergic"]),
        ("How do you get to work?", "by tram, it's quick", ["tram", "get to work"]),
    ],
)
def test_a_short_answer_is_kept_with_its_question(question, answer, parts):
    (text,) = texts(answer, previous=question)
    assert all(part in text for part in parts)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Where do you live?", "why do you ask"),
        ("Do you want a shorter version?", "Yes"),
        ("You probably work in finance.", "ok"),
    ],
)
def test_an_answer_that_tells_nothing_gives_nothing(question, answer):
    assert texts(answer, previous=question) == []


def test_a_pronoun_is_kept_with_what_it_points_to():
    assert texts("My sister is a pilot. She lives in Oman.")[-1] == "She lives in Oman (about: My sister)."


TYPES = [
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
]


def test_facts_have_their_types_and_what_is_pinned_always():
    wrong = [expected for message, expected in TYPES if [fact.type for fact in facts(message)] != [expected]]
    assert len(wrong) <= 3
    assert not {"safety", "instruction"} & set(wrong)


@pytest.mark.parametrize(
    ("message", "lapses_at"),
    [
        ("I have an exam tomorrow.", "2025-03-11T00:00:00-08:00"),
        ("I passed my driving test yesterday.", None),
        ("I bought a bike today.", None),
        ("I've watched 12 films in the past three months.", None),
        ("My birthday is tomorrow.", None),
    ],
)
def test_only_a_passing_fact_lapses(message, lapses_at):
    (fact,) = facts(message)
    assert (fact.lapses_at and fact.lapses_at.isoformat()) == lapses_at


def test_an_instruction_with_a_time_limit_ends_then():
    (fact,) = facts("Until Wednesday, write to me in Danish.")
    assert (fact.type, fact.lapses_at.isoformat()) == ("instruction", "2025-03-13T00:00:00-08:00")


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


FORGETTING = [
    ("Forget that I live in Oslo.", "I live in Oslo.", True),
    ("Forget that I live in Oslo.", "My aunt lives in Oslo.", False),
    ("Forget that I live in Oslo.", "I live in Lyon.", False),
    ("Forget that I like jazz", "I love jazz.", True),
    ("Forget that I like jazz", "I teach jazz.", False),
    ("Please forget my address.", "I live in Oslo.", True),
    ("Please forget my address.", "My email address is kim@example.com.", False),
    ("Forget what I said about the Lisbon trip.", "I'm planning a trip to Lisbon.", True),
    ("Forget what I said about the Lisbon trip.", "I'm planning a trip to Porto.", False),
]


def test_forget_that_means_the_matching_memory():
    assert all(texts(message) == [] for message, _, _ in FORGETTING)
    wrong = [meant for message, memory, meant in FORGETTING if is_meant(read(message).to_forget[0], memory) != meant]
    assert len(wrong) <= 2


FRAGMENTS = ["I ", "my ", "live in ", "Oslo", ", ", "and ", "but ", ". ", "?", "\n", '"', "'", "remember that ", "she "]
FRAGMENTS += ["tomorrow", "as a ", "```", " - ", "İß", "花生", "yes", "{x}", "sister ", "is ", "forget ", "(", ":"]
messages = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text(max_size=60)


@settings(max_examples=100)
@given(messages, messages)
def test_any_message_gives_facts_that_point_into_it(message, previous):
    assert len(without_markup(message)) == len(message)
    for fact in facts(message, previous=previous):
        assert 0 <= fact.span[0] < fact.span[1] <= len(message)
        assert 0.35 <= fact.confidence <= 1


@given(st.lists(st.lists(st.integers(-9, 9), min_size=5, max_size=5), min_size=1, max_size=12))
def test_decoded_runs_are_in_order_and_apart(scores):
    runs = best_runs(np.array(scores, np.float32), [2.0] * len(scores))
    edges = [edge for _, start, end in runs for edge in (start, end)]
    assert edges == sorted(edges)
    assert all(tag in (1, 3) and start < end <= len(scores) for tag, start, end in runs)


def test_figures_of_speech_are_seldom_allergies():
    causes = ["Mondays", "small talk", "deadlines", "commitment"]
    assert len([cause for cause in causes if texts(f"I'm allergic to {cause}.")]) <= 1


@pytest.mark.parametrize("cause", ["lupin", "cefalexin", "hornets", "the cold"])
def test_any_tangible_or_unknown_cause_is_an_allergy(cause):
    assert [fact.type for fact in facts(f"I'm allergic to {cause}.")] == ["safety"]


def test_an_answer_keeps_the_whole_question_with_a_name_that_is_unknown():
    asked = (EarlierTurn("Do you work at Qzximlejjfnwk?", is_own=False),)

    [fact] = read_message(Turn(text="Yes.", time=datetime.now().astimezone(), earlier=asked)).facts

    assert fact.text == "Yes (about: Do you work at Qzximlejjfnwk?)."


def test_an_envelope_is_read_through_and_a_block_beside_it_is_not():
    message = "<notes>\nI keep hens.\n</notes>\n<user_message>\nI am allergic to mustard.\n</user_message>"

    assert texts(message) == ["I am allergic to mustard."]


def test_the_facts_of_lives_that_training_leaves_out_hold_a_floor():
    messages = [each for life in lives.load("fit")[::4] for each in life.messages if each.role == "user"]
    found = [
        any(start < fact.span[1] and fact.span[0] < end for start, end in spans)
        for message in messages
        for spans in [[each.span for each in facts(message.text)]]
        for fact in message.facts
    ]
    assert sum(found) >= 0.8 * len(found) > 50
