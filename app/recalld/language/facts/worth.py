"""How likely a remark is to be worth keeping: a logistic model over its words and their shapes.

Chatter uses few words and facts use many, so the model names only common words and sees the rest as shapes. It reads
no embedding, and so works with every embedding model. `bench/fit_worth.py` fits it.
"""

import json
import math
import re
from collections.abc import Container
from functools import cache
from importlib.resources import files
from itertools import pairwise

from recalld.language.dates import has_time_expression
from recalld.language.terms import STOP_WORDS

_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?|[$€£]?\d[\d,.:]*|[\"“]|(?<!\w)'")
_SPELLED_OUT = {"m": "am", "ve": "have", "ll": "will", "d": "would", "re": "are", "s": "'s"}
_WITHOUT_APOSTROPHE = {"im": "i'm", "ive": "i've", "dont": "don't", "cant": "can't"}
_FILLERS = frozenset({"actually", "really", "also", "definitely", "absolutely", "totally", "honestly", "currently"})
_ENDINGS = ("ing", "ed", "ly", "s")


def worth(remark: str) -> float:
    weights = _weights()
    return 1 / (1 + math.exp(-sum(weights.get(feature, 0.0) for feature in features(remark, weights))))


def features(remark: str, vocabulary: Container[str]) -> set[str]:
    written = words(remark)
    shapes = [_shape(word, at) for at, word in enumerate(written)]
    seen = [word.lower() if word.lower() in vocabulary else shape for word, shape in zip(written, shapes, strict=True)]
    found = {"<bias>", *seen, *(f"{first} {second}" for first, second in pairwise(["^", *seen, "$"]))}
    for opening in (seen, shapes):
        found.update(" ".join(["^", *opening[:length]]) for length in (1, 2, 3, 4))
    return found | _measures(remark, seen, shapes)


def words(remark: str) -> list[str]:
    found = []
    for word in _WORD.findall(remark.replace("’", "'")):
        stem, _, clitic = _WITHOUT_APOSTROPHE.get(word.lower(), word).partition("'")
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


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(files(__package__).joinpath("worth.json").read_text("utf-8"))
    return weights
