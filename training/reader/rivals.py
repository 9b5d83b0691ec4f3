"""Fits the first stage, which picks the pairs that the network compares."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, time
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from recalld.domain.records import Record
from recalld.understanding import read_memory, rivals
from training.marks import Fact, Life
from training.reader import data
from training.reader.examples import vector_of

_INVERSE_PENALTY = 0.5
_LEAST_WEIGHT = 0.05


class Crowd(NamedTuple):
    """A fact as a memory, and all that hold when it arrives, each with its cosine."""

    fact: Fact
    memory: Record
    others: list[tuple[Record, float]]


def crowds(life: Life, model: str) -> Iterator[Crowd]:
    memories = {number: _as_memory(life, fact) for number, fact in life.facts.items()}
    for number, fact in life.facts.items():
        held = (memories[each.number] for each in data.current_before(life, fact.message, number))
        vector = vector_of(memories[number].text, model)
        yield Crowd(fact, memories[number], [(each, float(vector_of(each.text, model) @ vector)) for each in held])


def fit(lives: Sequence[Life], model: str) -> None:
    """Write the weights for the chosen reader, whose embedding model this is."""
    rows, targets = [], []
    for fact, memory, others in (crowd for life in lives for crowd in crowds(life, model)):
        rows += [rivals.features(other, memory, cosine) for other, cosine in others]
        targets += [other.number in fact.relations for other, _ in others]
    columns = DictVectorizer()
    fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500).fit(columns.fit_transform(rows), targets)
    named = zip(columns.get_feature_names_out(), fitted.coef_[0].tolist(), strict=True)
    weights = {name: round(weight, 2) for name, weight in named if abs(weight) >= _LEAST_WEIGHT}
    rivals.rivals_file().path.write_text(
        json.dumps({"bias": round(fitted.intercept_[0], 2)} | weights, indent=0) + "\n"
    )


def _as_memory(life: Life, fact: Fact) -> Record:
    message = life.messages[fact.message]
    at = datetime.combine(message.day, time(12), UTC).timestamp() + fact.message
    memory = Record("memory", data.memory_text(life, fact), at, at, at, number=fact.number, name=message.speaker)
    memory.session_id, memory.claims = str(message.chat), read_memory(memory)
    return memory
