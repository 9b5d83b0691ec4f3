"""Owners of 1 to 80 short facts, drawn from the model-labelled lists beside this file and split by topic."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from bench import cases
from bench.datasets.common import Half, Question, half_of
from recalld.domain.records import Record
from training.ranker.sets import NOW, Case, record

SIZES = (1, 1, 2, 3, 3, 6, 12, 25, 50, 80)
OWNERS = 320
AGES = (1, 5, 30, 200, 2000, 9000)
STYLES = (
    ["memory"],
    ["said"],
    ["memory"],
    ["answered"],
    ["memory", "said", "answered"],
    ["memory", "answered", "passage"],
    ["memory", "passage"],
    ["said", "passage"],
)
FIRST_PERSON = re.compile(r"\b(?:i|my|me)\b", re.IGNORECASE)
SURROUNDINGS = (
    "This section was last reviewed by its owner.",
    "The details are set out below, and the appendix lists the exceptions.",
    "Questions on this page go to the usual contact.",
    "See the previous chapter for the background and the reasons behind it.",
)
REPLIES = (
    "Got it, thanks for telling me.",
    "Noted! Is there anything else you'd like to share?",
    "Good to know. I'll keep that in mind.",
    "That's interesting! How do you feel about it?",
    "Understood. What can I help you with next?",
)


@dataclass
class Topic:
    name: str
    facts: dict[str, str] = field(default_factory=dict)
    """Each with a question that it answers."""
    requests: list[str] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return self.name.split()[0]


def fact_cases(_data: Path, half: Half) -> Iterator[Case]:
    chance = random.Random(0)
    topics = [topic for topic in _topics() if half_of(topic.name) == half]
    facts = [(topic, fact) for topic in topics for fact in topic.facts]
    for number in range(OWNERS):
        held = chance.sample(facts, min(SIZES[number % len(SIZES)], len(facts)))
        style = STYLES[number // len(SIZES) % len(STYLES)]
        records = [each for _, fact in held for each in _stored(fact, chance.choice(style), chance)]
        yield Case(f"facts {number}", records, [*_answerable(held, chance), *_unanswerable(held, topics, chance)])


def request_cases(_data: Path, half: Half) -> Iterator[Case]:
    """The owners of `bench.context`, whose requests seldom share a word with the fact that they need."""
    labelled = [case for case in cases.load("context", half) if case["evidence"]]
    for owner in dict.fromkeys(case["owner"] for case in labelled):
        needed = {case["request"]: case["evidence"] for case in labelled if case["owner"] == owner}
        records = [record(fact, "memory", fact) for fact in (*cases.BACKGROUND, *needed.values())]
        yield Case(owner, records, [Question(text, frozenset({fact}), "request") for text, fact in needed.items()])


def all_facts(half: Half) -> list[str]:
    return [fact for topic in _topics() if half_of(topic.name) == half for fact in topic.facts]


def off_topic(half: Half) -> list[Question]:
    return [Question(line, frozenset(), "off-topic") for line in read_lines("off_topic.txt") if half_of(line) == half]


def _stored(fact: str, style: str, chance: random.Random) -> Iterator[Record]:
    """In a chat, one fact follows another that has nothing to do with it."""
    time = NOW - timedelta(hours=chance.choice(AGES))
    if style == "passage" and not FIRST_PERSON.search(fact):
        sentences = [f"{fact}.", *chance.sample(SURROUNDINGS, chance.randrange(len(SURROUNDINGS)))]
        yield record(fact, "passage", " ".join(chance.sample(sentences, len(sentences))), document=chance.randrange(9))
        return
    if style in ("memory", "passage"):
        yield record(fact, "memory", fact, time)
        return
    yield record(fact, "event", fact, time, role="user", session_id=style)
    if style == "answered":
        yield record(f"re: {fact}", "event", chance.choice(REPLIES), time, role="assistant", session_id=style)


def _answerable(held: list[tuple[Topic, str]], chance: random.Random) -> Iterator[Question]:
    for topic, fact in held[:3]:
        yield Question(topic.facts[fact], frozenset({fact}), "question")
    for topic, _ in held[-2:]:
        bearing = frozenset(fact for other, fact in held if other is topic)
        yield Question(chance.choice(topic.requests), bearing, "request")


def _unanswerable(held: list[tuple[Topic, str]], topics: list[Topic], chance: random.Random) -> Iterator[Question]:
    subjects = {topic.subject for topic, _ in held}
    if others := [topic for topic in topics if topic.subject not in subjects]:
        other = chance.choice(others)
        yield Question(chance.choice([*other.facts.values(), chance.choice(other.requests)]), frozenset(), "unknown")


def _topics() -> list[Topic]:
    topics: list[Topic] = []
    for line in read_lines("facts.txt"):
        if line.startswith("["):
            topics.append(Topic(line.strip("[]")))
        elif line.startswith(">"):
            topics[-1].requests.append(line.removeprefix("> "))
        else:
            fact, question = line.split(" | ")
            topics[-1].facts[fact] = question
    return topics


def read_lines(name: str, beside: str = __file__) -> list[str]:
    lines = Path(beside).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]
