"""The fitted ranker: a quick linear score chooses whose word vectors to read, and a second one orders the records.

`python -m bench.fit_ranker` writes the coefficients.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from recalld.ranking.candidates import Candidates
from recalld.ranking.entries import Floats
from recalld.ranking.features import Features, quick_features, word_features
from recalld.ranking.words import parts_to_read, word_matches

Weights = dict[str, float]
ReadWords = Callable[[NDArray[np.int64], NDArray[np.void]], list[bytes]]
"""Gives the word vectors of parts, from their owners and headers."""


@dataclass(frozen=True, slots=True)
class Ranker:
    quick: Weights
    full: Weights
    calibration: Weights

    def quick_scores(self, found: Candidates) -> Floats:
        return weigh(quick_features(found), self.quick)

    def features(self, found: Candidates, read_words: ReadWords) -> Features:
        features = quick_features(found)
        parts = parts_to_read(found, weigh(features, self.quick)) if found.question.terms else np.zeros(0, np.intp)
        rows = found.parts[parts]
        words = read_words(found.pool.owners[rows], found.pool.headers.take(rows))
        return features | word_features(found, word_matches(found, parts, words))

    def relevances(self, scores: Floats, outlook: dict[str, float]) -> Floats:
        """The chance that each record answers, which keeps the order of the scores."""
        shift = sum(self.calibration[name] * value for name, value in outlook.items())
        odds = self.calibration["score"] * scores.astype(np.float64) + shift
        return 1 / (1 + np.exp(-odds.clip(-50, 50)))

    def signals(self, features: Features, record: int) -> dict[str, float]:
        """What each signal gave to a record's log-odds."""
        signals: dict[str, float] = defaultdict(float)
        for name, values in features.items():
            signals[name.partition(".")[0]] += self.calibration["score"] * self.full.get(name, 0) * float(values[record])
        return {name: round(value, 3) for name, value in signals.items()}


FITTED = Ranker(**json.loads(files("recalld.ranking").joinpath("ranker.json").read_bytes()))


def weigh(features: Features, weights: Weights) -> Floats:
    values = np.array(list(features.values()), np.float32)
    return np.array([weights.get(name, 0) for name in features], np.float32) @ values


def outlook(found: Candidates, features: Features, scores: Floats) -> dict[str, float]:
    """What says whether anything fits the question at all. The scores only compare records with each other."""
    best = int(scores.argmax())
    return {
        "constant": 1.0,
        "best_score": float(scores[best]),
        "best_meaning": float(found.cosines.max()),
        "best_words": float(features["words.own"].max()),
        "records": float(np.log(len(found))),
        "personal": float("personal" in found.question.cues or found.is_name.any()),
    }
