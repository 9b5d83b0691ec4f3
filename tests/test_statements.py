"""The statement reader."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recalld.domain.records import Record
from recalld.understanding.graph.hops import hop
from recalld.understanding.graph.relations import relations_in
from recalld.understanding.statements import read_statements
from recalld.understanding.statements.lexicon import TAGS


def facts(text, speaker=None):
    return [(each.subject, each.attribute, each.value) for each in read_statements(text, speaker) if each.asserted]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Just moved to Ghent", [("I", "home", "Ghent")]),
        ("The user lives in Ghent.", [("I", "home", "Ghent")]),
        ("My uncle relocated to Ghent.", [("my uncle", "home", "Ghent")]),
        ("Tinariwen is my favorite band", [("I", "favourite band", "Tinariwen")]),
        ("My niece is called Odile.", [("I", "niece", "Odile")]),
        ("I'm Odile.", [("I", "name", "Odile")]),
        ("Allergic to kiwi", [("I", "allergy", "kiwi")]),
        ("im vegan and allergic to kiwi", [("I", "diet", "vegan"), ("I", "allergy", "kiwi")]),
        ("I'm a welder at Fernhill.", [("I", "job", "a welder"), ("I", "employer", "Fernhill")]),
        ("Odile is 31. She lives in Graz.", [("odile", "age", "31"), ("odile", "home", "Graz")]),
        ("i like figs , how about you ?", [("I", "likes", "figs")]),
        ("i love goats do you have any ?", [("I", "likes", "goats")]),
        ("i am from ghent where are you from ?", [("I", "hometown", "ghent")]),
        ("me too ! i love to knit", [("I", "likes", "knit")]),
        ("i ' m vegan and i m allergic to kiwi", [("I", "diet", "vegan"), ("I", "allergy", "kiwi")]),
        ("how are you i am a welder", [("I", "job", "a welder")]),
        ("Do you think I am a welder", []),
        ("I live in Ghent?", []),
        ("Upload limit: 20 MB", [("upload limit", "is", "20 MB")]),
        ("By the way, I love figs, have you tried them?", [("I", "likes", "figs")]),
        ("As a nurse, what should I pack?", [("I", "job", "a nurse")]),
    ],
)
def test_a_clause_gives_subject_attribute_and_value(text, expected):
    assert facts(text) == expected


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("I might move to Ghent.", "supposition"),
        ("Suppose I moved to Ghent.", "supposition"),
        ("I want to move to Ghent.", "wish"),
        ("Do I live in Ghent?", "question"),
        ("Odile says I live in Ghent.", "reported"),
        ("Summarise this article.", "request"),
        ("Always cite your sources.", "instruction"),
        ("I no longer row.", "ended"),
        ("I keep goats too.", "addition"),
        ("I climbed Etna in June.", "happening"),
        ("Ich wohne jetzt in Gent.", "fragment"),
    ],
)
def test_the_mood_is_marked(text, cue):
    assert cue in read_statements(text)[-1].cues


def test_a_named_speaker_is_the_subject_in_either_person():
    assert facts("Odile: I live in Graz.", "Odile") == facts("Odile lives in Graz.") == [("odile", "home", "Graz")]


def test_spans_hold_the_clauses_without_their_joints():
    text = "Well, I row on Sundays, but I hate running."
    assert [text[slice(*each.span)] for each in read_statements(text)] == ["I row on Sundays", "I hate running"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I swim every morning.", {("Me", "pastime", "swim")}),
        ("I swam yesterday.", set()),
        ("My son plays chess.", {("my son", "play", "chess"), ("Me", "son", "my son")}),
        ("I used to play chess.", {("Me", "no longer play", "chess")}),
        ("I don t eat pork", {("Me", "not eat", "pork")}),
        ("I'd love to visit Ghent some day.", {("Me", "wish: visit", "Ghent")}),
        ("I might visit Ghent.", set()),
        ("I read while my son sleeps in my cat basket.", {("Me", "pastime", "read"), ("Me", "son", "my son")}),
        ("I like green best.", {("Me", "likes", "green")}),
        ("My landlord is Ana de la Cruz.", {("Me", "landlord", "Ana de la Cruz")}),
    ],
)
def test_relations_keep_the_mood_of_their_statement(text, expected):
    assert {(each.subject.name, each.type, each.object.name) for each in relations_in(text)} == expected


WORDS = [
    *TAGS,
    *[
        "moved",
        "lives",
        "called",
        "Maya",
        "sister",
        "job",
        "new",
        "3",
        "$5",
        "9am",
        "May",
        "days",
        "stop",
        "using",
        "is's",
        "(",
        ")",
        ",",
        ":",
        "?",
        ".",
        "-",
        '"',
        "'",
        "named",
    ],
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.text(max_size=40) | st.lists(st.sampled_from(WORDS[-26:]) | st.sampled_from(WORDS), max_size=12).map(" ".join)
)
def test_any_text_is_read_and_its_spans_lie_within_it(text):
    assert all(0 <= each.span[0] < each.span[1] <= len(text) for each in read_statements(text))
    assert all(each.type for each in relations_in(text))
    assert (
        hop(text, Record("memory", "My sister is called Maya.", 0, 0, 0)) is None or "sister" in text or "Maya" in text
    )
