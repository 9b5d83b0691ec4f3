"""Searches for an identifier or a rare word, and for who said it. Their labels follow from the text by rule."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.datasets.common import Half, Question
from bench.fitting.sets import Case, memora_cases
from recalld.language.terms import located_terms
from recalld.records import Record

TURNS = 400
SHAPES = ("ERR_{}", "INV-{}", "{}", "v2.{}", "PRJ{}", "job_{}.py")
SENTENCES = ("The log mentions {}.", "The reference is {}.", "We closed {} in the end.", "{} is still open.")
FRAMES = ("{}", "{}", "what about {}?", "Find the note on {}", "what was the story with {} again?")
BY_SPEAKER = {
    "user": ("what did I say about {}?", "{}"),
    "assistant": ("what did you say about {}?", "remind me what you told me about {}", "{}"),
}


def lookup_cases(data: Path, half: Half) -> Iterator[Case]:
    chance = random.Random(0)
    for case in memora_cases(data, half):
        if case.records[0].kind == "event":
            records = case.records[:TURNS]
            questions = [*_rare_words(records, chance), *_planted_identifiers(records, chance)]
            yield Case(case.id, records, questions)


def _rare_words(records: list[Record], chance: random.Random) -> Iterator[Question]:
    holders, spellings = defaultdict(dict), {}
    for record in records:
        for term, start, end in located_terms(record.text):
            holders[term][record.id], spellings[term] = record, record.text[start:end]
    rare = [term for term, some in holders.items() if len(some) == 1 and len(term) > 5]
    for term in chance.sample(rare, 30):
        (record,) = holders[term].values()
        yield Question(chance.choice(BY_SPEAKER[record.role]).format(spellings[term]), frozenset({record.id}), "word")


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
