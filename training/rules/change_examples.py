"""The pairs of memories from which the model of changes learns."""

import random
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.cases import parts, read_labelled
from bench.datasets import memora
from bench.updates import preference_changes
from recalld.inference.embedding import DEFAULT_MODEL, load_embedder
from recalld.understanding.changes.pairs import ComparedMemory, Pair
from recalld.understanding.facts import Turn, extract
from training.ranker.captured import locomo_captured, longmemeval_captured
from training.ranker.sets import record

# The rules were written from the development pairs, so those flatter them.
WRITTEN = {"pairs_fitting": 1.0, "pairs_casual_development": 1.0, "pairs_development": 0.5}
UNLABELLED_WEIGHT = 0.3
MOST_PER_CHAT = 400

_load_once = cache(load_embedder)


class Example(NamedTuple):
    source: str
    topic: str
    pair: Pair
    is_change: bool
    weight: float


def examples(data: Path) -> list[Example]:
    return [*_written(), *_crossed(), *_profiles(), *_from_chats(data), *_from_memora(data)]


def _written() -> Iterator[Example]:
    for source, weight in WRITTEN.items():
        for row in read_labelled(source):
            if row["label"] != "repeat":
                pair = _pair(_claim(row["earlier"]), _claim(row["later"]))
                yield Example(source, row["topic"], pair, row["label"] != "addition", weight)


def _crossed() -> Iterator[Example]:
    """A later memory meets its neighbours too. Those written for another fact of the topic are additions."""
    for topic, grouped in groupby(read_labelled("pairs_fitting"), key=lambda row: row["topic"]):
        rows = list(grouped)
        facts = {row["earlier"]: _claim(row["earlier"]) for row in rows}
        for row in rows:
            others = [claim for text, claim in facts.items() if text != row["earlier"]]
            yield from _additions("neighbours", topic, _with_nearest(_claim(row["later"]), others, 2))


def _profiles() -> Iterator[Example]:
    """Each line holds facts about one person or thing that are all true at once."""
    for line in (Path(__file__).with_name("labelled") / "profiles.txt").read_text(encoding="utf-8").splitlines():
        claims = [_claim(text) for text in parts(line)]
        for later in claims:
            others = [each for each in claims if each is not later]
            yield from (Example("profiles", line, pair, False, 0.5) for pair in _with_nearest(later, others, 5))


def _from_chats(data: Path) -> Iterator[Example]:
    """Hardly any two facts of a chat conflict, so they are taken as additions."""
    for case in (*locomo_captured(data, "fit"), *longmemeval_captured(data, "fit")):
        claims = [_claim(each.text, each.name) for each in case.records if each.kind == "memory"]
        pairs = [pair for at, later in enumerate(claims) for pair in _with_nearest(later, claims[:at], 3)]
        yield from _additions("chats", case.id, random.Random(0).sample(pairs, min(len(pairs), MOST_PER_CHAT)))


def _from_memora(data: Path) -> Iterator[Example]:
    """The facts that name an item, before and after the taste for it was changed or withdrawn."""
    for persona in memora.load(data, "fit"):
        for before, after, item in preference_changes(persona):
            for earlier, later in zip(_naming(item, before)[:1], _naming(item, after), strict=False):
                yield Example("Memora", persona.id, _pair(earlier, later), True, 1.0)


def _naming(item: str, session: memora.Session) -> list[ComparedMemory]:
    turns = (Turn(text=turn.text, time=turn.occurred_at) for turn in session.turns if turn.role == "user")
    return [_claim(fact.text) for turn in turns for fact in extract(turn) if item.lower() in fact.text.lower()]


def _additions(source: str, topic: str, pairs: list[Pair]) -> Iterator[Example]:
    """Without those that a rule suspects, since nobody has labelled them."""
    return (Example(source, topic, pair, False, UNLABELLED_WEIGHT) for pair in pairs if not pair.findings)


def _with_nearest(later: ComparedMemory, others: list[ComparedMemory], count: int) -> list[Pair]:
    nearest = sorted(others, key=lambda other: -_cosine(other, later))[:count]
    return [_pair(earlier, later) for earlier in nearest]


def _pair(earlier: ComparedMemory, later: ComparedMemory) -> Pair:
    return Pair.of(earlier, later, _cosine(earlier, later))


def _claim(text: str, speaker: str | None = None) -> ComparedMemory:
    return ComparedMemory(record("memory", "memory", text, name=speaker))


def _cosine(one: ComparedMemory, other: ComparedMemory) -> float:
    return float(_vector(one.record.text) @ _vector(other.record.text))


@cache
def _vector(text: str) -> np.ndarray:
    return _load_once(DEFAULT_MODEL).embed([text])[0]
