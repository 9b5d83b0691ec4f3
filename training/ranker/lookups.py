"""Searches for an identifier, a rare word or a day, and for who said it. Their labels follow from the text by rule."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice, product
from pathlib import Path

from bench.datasets.common import Half, Question
from recalld.domain.records import Record
from recalld.text.terms import located_terms
from training.ranker.facts import all_facts
from training.ranker.sets import NOW, Case, memora_cases, record

PERSONAS, TURNS = 3, 400
SHAPES = ("ERR_{}", "INV-{}", "{}", "v2.{}", "PRJ{}", "job_{}.py")
SENTENCES = ("The log mentions {}.", "The reference is {}.", "We closed {} in the end.", "{} is still open.")
FRAMES = ("{}", "{}", "what about {}?", "Find the note on {}", "what was the story with {} again?")
BY_SPEAKER = {
    "user": ("what did I say about {}?", "{}"),
    "assistant": ("what did you say about {}?", "remind me what you told me about {}", "{}"),
}
NAME_OWNERS = 4
SYLLABLES = [first + second for first in "bdklmnrstvz" for second in ("a", "e", "i", "o", "u", "an", "el", "or")]
OF_A_NAME = (
    "{} plays chess",
    "I met {} at a conference",
    "{} moved abroad last year and now runs a small hotel by the sea with two cousins",
    "The parcel with the spare parts for the printer was signed for by {} at the front desk",
    "{} is a colleague",
)
FOR_A_NAME = ("{}", "Who is {}?", "what about {}?", "Tell me about {}")
DATE_OWNERS = 12
FOR_A_DAY = ("What did I say on {}?", "what did I tell you on {}", "Anything from {}?", "What came up on {}?", "{}")
DAY_FORMATS = ("%d %B", "%B %d", "%Y-%m-%d", "%d %B %Y")


def lookup_cases(data: Path, half: Half) -> Iterator[Case]:
    chance = random.Random(0)
    for case in islice((each for each in memora_cases(data, half) if each.records[0].kind == "event"), PERSONAS):
        records = case.records[:TURNS]
        questions = [*_rare_words(records, chance), *_planted_identifiers(records, chance)]
        yield Case(case.id, records, questions)


def name_cases(_data: Path, half: Half) -> Iterator[Case]:
    """Made-up names that differ by a syllable. To the model they are all alike, so one is known only by its term."""
    chance = random.Random(half)
    for number in range(NAME_OWNERS):
        syllables = chance.sample(SYLLABLES, 5)
        names = chance.sample(["".join(each).title() for each in product(syllables, repeat=3)], 60)
        records = [record(name, "memory", chance.choice(OF_A_NAME).format(name)) for name in names]
        questions = [Question(chance.choice(FOR_A_NAME).format(name), frozenset({name}), "name") for name in names[:20]]
        yield Case(f"names {number}", records, questions)


def date_cases(_data: Path, half: Half) -> Iterator[Case]:
    """One remark a day, on a few days. Only its time says which one a question means, and some days have none."""
    chance, facts = random.Random(half), all_facts(half)
    for number in range(DATE_OWNERS):
        texts = chance.sample(facts, 2 + 2 * number)
        *days, empty = (NOW - timedelta(days=age) for age in chance.sample(range(3, 150, 5), len(texts) + 1))
        told = zip(texts, days, strict=True)
        records = [record(text, "event", text, day, role="user", session_id=text) for text, day in told]
        asked = [(each.local_time, frozenset({each.id})) for each in records[:6]] + [(empty, frozenset())]
        wordings = (chance.choice(FOR_A_DAY).format(day.strftime(chance.choice(DAY_FORMATS))) for day, _ in asked)
        questions = [Question(text, evidence, "day") for text, (_, evidence) in zip(wordings, asked, strict=True)]
        yield Case(f"dates {number}", records, questions)


def _rare_words(records: list[Record], chance: random.Random) -> Iterator[Question]:
    holders, spellings = defaultdict(dict), {}
    for turn in records:
        for term, start, end in located_terms(turn.text):
            holders[term][turn.id], spellings[term] = turn, turn.text[start:end]
    rare = [term for term, some in holders.items() if len(some) == 1 and len(term) > 5]
    for term in chance.sample(rare, 30):
        (turn,) = holders[term].values()
        yield Question(chance.choice(BY_SPEAKER[turn.role]).format(spellings[term]), frozenset({turn.id}), "word")


def _planted_identifiers(records: list[Record], chance: random.Random) -> Iterator[Question]:
    """Adds families of identifiers that differ by one digit to some of the records, a few of them made long."""
    chosen = iter(chance.sample(range(len(records)), 4 * len(SHAPES)))
    for shape in SHAPES:
        first = chance.randrange(1000, 9990)
        for number in range(first, first + 4):
            at, identifier = next(chosen), shape.format(number)
            text = " ".join([records[at].text] * chance.choice((1, 1, 1, 30)))
            records[at] = replace(records[at], text=f"{text} {chance.choice(SENTENCES).format(identifier)}")
            yield Question(chance.choice(FRAMES).format(identifier), frozenset({records[at].id}), "identifier")
