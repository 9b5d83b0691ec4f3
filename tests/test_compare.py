"""What a later memory means for an earlier one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.cases import read_labelled
from recalld.domain.claims import topics_of
from recalld.domain.records import DAY, Record
from recalld.understanding import compare, probe, read_memory, stated_spans

NOW = 1.75e9

CASES = {
    "replace": """
        I live in Turku. | Just moved to Ghent.
        I'm a nurse at Westbrook Clinic. | I retired in May.
        I live in Turku. | I live in Ghent.
        I live in Finland. | I live in Belgium.
        I work at Fernhill. | I work at Quillon.
        I'm a welder at Fernhill. | I'm a welder at Quillon.
        Our tests run on Travis. | Tests are on Buildkite now.
        The upload policy allows 5 files. | The upload policy allows 9 files.
        I take my porridge with salt. | No more salt in my porridge.
        Lord Aubrey is 61. | Lord Aubrey is 47.
        My favourite poet is Rilke. | Szymborska is my favourite poet.
        The demo is on Tuesdays. | We moved the demo to Thursdays.
        I have 2 goats. | I'm up to 5 goats.
        Reply to me in Dutch. | Stop using Dutch, Spanish please.
        I'm building it with Next.js. | I'm using Vue now.
        I eat lamb. | I don't eat lamb.
        My blood group is B+. | My blood group is B-.
        I take 50mg sertraline every morning. | My doctor upped my sertraline to 100mg.
        I'm married to Ivo. | Ivo and I got divorced.
        Balance is -50. | Balance is 50.
        Our cache is Redis. | We use Valkey as our cache.
        I work at Fernhill. | I was laid off last week.
        I'm 52. | I'm 53 years old.
        My rent is 700 a month. | I pay 750 a month in rent.
        My aunt lives in Turku. | My aunt's moved to Ghent.
        Parcel 17 has shipped. | Parcel 17 was delivered.
        Ines runs the choir. | Pavel runs the choir.
        I love Ibsen's plays. | I used to like Ibsen's plays.
        The page limit is 40 pages. | Page limit: 60 pages""",
    "add": """
        I'm allergic to kiwi. | I'm allergic to wasp stings.
        I'm allergic to kiwi. | I stopped eating kiwi.
        I live in Turku. | My uncle moved to Ghent.
        I live in Turku. | I may move to Ghent some day.
        I live in Turku. | I lived in Ghent as a child.
        I live in Turku. | I'm moving to Ghent next year.
        Parcel 17 has shipped. | Parcel 18 has shipped.
        The web app is in Elm. | The desktop app is in Rust.
        I keep goats. | I now keep ducks too.
        I saw Tosca in May. | I saw Aida in June.
        Lord Aubrey is 61. | Lady Maud is 47.
        I like Rilke. | I like Szymborska.
        Invoice 17 is for $300. | Invoice 18 is for $450.
        Maud has 7 goats. | Maud is 88.
        Maud lives in Turku. | Maud was born in Ghent.
        Ines lives in Turku. | Pavel has moved to Ghent.
        The Heron service is owned by Ines. | The Egret service is now owned by Pavel.
        I drink cola. | I don't drink cola after 6pm.
        My wife drinks cola. | I gave up cola.
        My job is tiring. | My job is useful.
        My name is Ines. | Call me ASAP.
        I live in Turku. | In my game I live in Dunmoor.
        My cat is called Ash. | My new cat is called Pip.
        Postage is $5 for parcels under 2 kg. | Postage is $9 for parcels under 5 kg.
        Ines owes Pavel $9. | Pavel owes Ines $9.
        Ich mag Feigen. | Ich mag Datteln.
        Я живу в Турку. | Я живу в Генте.""",
    "unclear": """
        I live in Turku and I keep goats. | I moved to Ghent.
        I live in Turku with my husband Ivo. | We moved to Ghent.
        I live in Turku with my husband. | I moved to Ghent.
        I'm a welder at Fernhill. | I work at Quillon now.
        I'm a welder at Fernhill. | I'm a teacher now.
        I live in Turku. | I live in Runosmäki.
        I live in Runosmäki. | I live in Turku.
        The depot is in Ghent. | The depot is in Ledeberg.
        I'm a 34 year old welder. | I'm a teacher now.
        The demo is on Tuesdays at 9:30. | The demo is at 11:00 now.
        The demo is at 9:30 in the annex. | The demo moved to 10.
        I live in the UK. | I live in Wales.
        I live in Belgium. | I moved to Ghent.
        I work at Fernhill. | I work for Odile.
        I like figs and dates. | I don't like figs anymore.
        I live in Turku. | I moved to Ghent in 1998.
        My dentist is Dr Moreau. | I think my dentist is Dr Petit.
        The hotel is rated ★★ | The hotel is rated ★★★★
        The flag is abC | The flag is ABc""",
    "repeat": """
        I live in Turku. | User lives in Turku
        I have two goats. | I've got 2 goats!
        I'm allergic to kiwi. | I have a kiwi allergy.
        Ich wohne in Turku. | ich wohne in Turku""",
}


def claim(text, **fields):
    times = {"occurred_at": NOW, "created_at": NOW, "last_accessed_at": NOW}
    memory = Record(id="m", kind="memory", text=text, **times | fields)
    memory.claims = read_memory(memory)
    return memory


def relation(earlier, later):
    return compare(earlier, later).relation


def relations(name):
    return {line.strip(): relation(*map(claim, line.strip().split(" | "))) for line in CASES[name].strip().splitlines()}


def exceptions(name, *expected):
    return [pair for pair, found in relations(name).items() if found not in expected]


def test_nearly_all_changes_replace_and_hardly_any_goes_unnoticed():
    assert len(exceptions("replace", "replace")) <= 3
    assert len(exceptions("replace", "replace", "dispute", "follow")) <= 1


def test_additions_stay():
    assert len(exceptions("add", "add", "follow", "dispute")) <= 1
    assert len(exceptions("add", "add", "follow")) <= 3


def test_an_unclear_or_partial_change_is_never_a_repeat():
    assert "repeat" not in relations("unclear").values()


def test_a_memory_of_two_facts_is_not_replaced_by_a_change_of_one():
    assert relation(claim("I live in Turku and I keep goats."), claim("I moved to Ghent.")) not in ("replace", "add")


@pytest.mark.parametrize(
    "pair",
    [
        "Pelio's husband is Kenan. | Rusa's husband is Davit.",
        "Goran lives in Hatburg. | Bekel lives in Jolburg.",
        "Order 4 shipped. | Order 5 shipped.",
    ],
)
def test_the_same_said_of_another_name_or_number_is_an_addition(pair):
    assert relation(*map(claim, pair.split(" | "))) == "add"


def test_other_wordings_of_the_same_are_repeats():
    assert exceptions("repeat", "repeat") == []


def test_loosely_worded_pairs_hold_a_floor():
    outcomes = [
        (pair["label"] == "addition", relation(claim(pair["earlier"]), claim(pair["later"])) == "replace")
        for pair in read_labelled("pairs_casual_held_out")
    ]
    changes, additions = ([replaced for is_addition, replaced in outcomes if is_addition == kind] for kind in (0, 1))
    assert sum(changes) >= 0.75 * len(changes) > 0
    assert sum(additions) <= 0.05 * len(additions) > 0


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ({"namespace": "session"}, {"namespace": "policy"}),
        ({"key": "billing"}, {"key": "shipping"}),
        ({"metadata": {"year": 1}}, {"metadata": {"year": 2}}),
        ({"author": "ines"}, {"author": "pavel"}),
    ],
)
@pytest.mark.parametrize("text", ["I live in Ghent.", "I live in Turku."])
def test_memories_of_different_scopes_neither_replace_nor_repeat(earlier, later, text):
    assert relation(claim("I live in Turku.", **earlier), claim(text, **later)) == "add"


@pytest.mark.parametrize(
    "pair",
    [
        "The lane is for sure closed. | I'm not sure.",
        "Maud's brother is Tobin. | Tobin died in the siege.",
        "I drink cola. | My lodger switched to cider.",
        "I go to a fencing club. | My fencing club changed its logo.",
        "Our quota is 90 crates. | We sold 70 crates in June.",
        "My phone is a Nokia. | I dropped my phone.",
        "Maud's heir is Tobin. | Tobin has left for the coast.",
        "I've been to Ghent. | I've been to Turku.",
    ],
)
def test_news_about_something_close_retires_nothing(pair):
    assert relation(*map(claim, pair.split(" | "))) in ("add", "follow", "dispute")


@pytest.mark.parametrize(
    "pair",
    [
        "The choir has 30 singers. | Membership of the choir stands at 41 singers.",
        "The lift is out of order. | The lift works again.",
        "Our rota is kept in a binder. | We scrapped the binder, the rota's gone digital now.",
    ],
)
def test_a_change_in_other_words_is_noticed(pair):
    earlier, later = map(claim, pair.split(" | "))
    assert relation(earlier, later) in ("replace", "dispute")


@pytest.mark.parametrize("text", ["I live in Turku.", "Ines: I live in Turku.", "Ines lives in Turku."])
def test_a_named_speaker_changes_a_fact_told_with_or_without_the_name(text):
    assert relation(claim(text, name="Ines"), claim("Ines: I moved to Ghent.", name="Ines")) == "replace"


SALADS = st.lists(st.sampled_from(" ".join(CASES.values()).split()), min_size=1, max_size=8).map(" ".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(SALADS | st.text(min_size=1, max_size=20), SALADS)
def test_any_two_texts_are_compared_and_a_text_repeats_itself(one, other):
    assert relation(claim(one), claim(other)) in ("add", "follow", "dispute", "replace", "repeat")
    assert relation(claim(one), claim(one)) == "repeat"


def test_the_same_key_replaces_in_any_language():
    assert relation(claim("我住在北京", key="home"), claim("我住在上海", key="home")) == "replace"


def test_the_same_words_on_another_day_are_another_happening_but_the_same_state():
    def next_day(text):
        return relation(claim(text), claim(text, occurred_at=NOW + DAY))

    assert [next_day(text) for text in ("I swam 2 km.", "I swam 2 km on 3 May.", "I swim.")] == [
        "add",
        "repeat",
        "repeat",
    ]


@pytest.mark.parametrize(
    ("old", "new"), [("I live in Turku.", "Just moved to Ghent."), ("We use Angular.", "We switched to Svelte.")]
)
def test_topics_find_a_rival_that_shares_no_word(old, new):
    assert probe(claim(new)).topics & topics_of(claim(old).claims)


@pytest.mark.parametrize(
    ("event", "role", "expected"),
    [
        ("Hi! I live in Turku, and I keep goats.", "user", ["I live in Turku"]),
        ("Since you live in Turku, try the market.", "assistant", ["you live in Turku"]),
        ("I live in Turku.", "assistant", []),
        ("You live in Turku.", "user", []),
        ("My uncle lives in Turku.", "user", []),
        ("I don't live in Turku. Do I live in Turku?", "user", []),
        ("I moved from Turku to Ghent.", "user", []),
    ],
)
def test_only_the_clauses_that_state_a_fact_are_found(event, role, expected):
    assert [event[start:end] for start, end in stated_spans(event, "I live in Turku.", role=role)] == expected
