"""How likely a remark is to be worth keeping: a logistic model over its words, their shapes and its reading.

Chatter uses few words and facts use many, so the model names only common words and sees the rest as shapes. Each of
some thousands of terms also leans one way, which was learned from word vectors. It embeds nothing when it runs, and so
works with every embedding model. `bench/fit_worth.py` fits it.
"""

import json
import math
import re
from collections.abc import Container
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from recalld.text.dates import has_time_expression
from recalld.text.terms import STOP_WORDS, terms
from recalld.understanding.statements import GROUP, LISTENER, SPEAKER, read_statements

_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[$€£]?\d[\d,.:]*|[\"“]|(?<!\w)'")
_SPELLED_OUT = {"m": "am", "ve": "have", "ll": "will", "d": "would", "re": "are", "s": "'s"}
_FILLERS = frozenset({"actually", "really", "also", "definitely", "absolutely", "totally", "honestly", "currently"})
_ENDINGS = ("ing", "ed", "ly", "s")


class Model(NamedTuple):
    weights: dict[str, float]
    leanings: dict[str, float]

    def log_odds(self, remark: str) -> float:
        found = terms(remark)
        leaning = sum(self.leanings.get(term, 0.0) for term in found) / max(len(found), 1)
        return leaning + sum(self.weights.get(feature, 0.0) for feature in features(remark, self.weights))


def worth(remark: str) -> float:
    return (1 + math.tanh(_model().log_odds(remark) / 2)) / 2


def features(remark: str, vocabulary: Container[str]) -> set[str]:
    written = words(remark)
    shapes = [_shape(word, at) for at, word in enumerate(written)]
    seen = [word.lower() if word.lower() in vocabulary else shape for word, shape in zip(written, shapes, strict=True)]
    found = {"<bias>", *seen, *(f"{first} {second}" for first, second in pairwise(["^", *seen, "$"]))}
    for opening in (seen, shapes):
        found.update(" ".join(["^", *opening[:length]]) for length in (1, 2, 3, 4))
    return found | _measures(remark, seen, shapes) | _reading(remark)


def words(remark: str) -> list[str]:
    found = []
    for word in _WORD.findall(remark.replace("’", "'")):
        stem, _, clitic = word.partition("'")
        found += (
            [stem, _SPELLED_OUT[clitic]] if clitic in _SPELLED_OUT else [f"{stem}'t" if clitic == "t" else stem or word]
        )
    return [word for word in found if word.lower() not in _FILLERS]


def _shape(word: str, position: int) -> str:
    if word.lower() in STOP_WORDS:
        return word.lower()
    if not word[-1].isalpha():
        return "<quote>" if word in "\"“'" else "<number>"
    if word[0].isupper() and position > 0:
        return "<name>"
    return next((f"<{ending}>" for ending in _ENDINGS if word.endswith(ending)), "<word>")


def _measures(remark: str, seen: list[str], shapes: list[str]) -> set[str]:
    counts = {
        "rare": sum(word.startswith("<") for word in seen),
        "names": shapes.count("<name>"),
        "numbers": shapes.count("<number>"),
        "length": len(seen) // 4,
        "time": int(has_time_expression(remark)),
    }
    person = "own" if {"i", "my", "we", "our"}.intersection(seen) else "other"
    levels = {f"<{name} over {level}>" for name, count in counts.items() for level in range(min(count, 4))}
    return {f"<{person}>", *levels, *(f"<{person}>{level}" for level in levels)}


def _reading(remark: str) -> set[str]:
    found = set()
    for statement in read_statements(remark)[:1]:
        first = statement.subject.partition(" ")[0]
        who = first if first in (SPEAKER, GROUP, LISTENER, "my", "our") else "other"
        mood = "+".join(sorted(statement.cues & {"happening", "wish", "request", "instruction", "fragment"}))
        flags = {
            *statement.cues,
            f"{statement.tense} {mood}",
            f"single {statement.single}",
            f"value {bool(statement.value)}",
        }
        found |= {f"<{who} {flag}>" for flag in flags} | {f"<attribute {statement.attribute}>"}
    return found


@cache
def _model() -> Model:
    """The file lists the names that share a value together."""
    stored = json.loads(files(__package__).joinpath("keep_score.json").read_text("utf-8"))
    weights, leanings = (
        {name: float(value) for value, names in stored[part].items() for name in names.split("|")}
        for part in Model._fields
    )
    return Model(weights, leanings)
