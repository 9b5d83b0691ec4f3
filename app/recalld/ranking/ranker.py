"""The fitted ranker: a quick linear score chooses whose word vectors to read, and a second one orders the records.

`python -m bench.fit_ranker` writes the coefficients.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recalld.domain.index import Floats
from recalld.ranking.candidates import Candidates
from recalld.ranking.features import Features, quick_features, word_features
from recalld.ranking.words import parts_to_read, word_matches

# Beyond a few, more records that match equally well are no sign that none of them answers.
_RIVALS = 6

Weights = dict[str, float]
ReadWords = Callable[[NDArray[np.int64], NDArray[np.void]], list[bytes]]
"""Gives the word vectors of parts, from their owners and headers."""


@dataclass(frozen=True, slots=True)
class Ranker:
    quick: Weights
    full: Weights
    anything_fits: Weights
    anything_fits_unaided: Weights
    """For a question to which the situations do not apply."""
    answers: Weights

    def quick_scores(self, found: Candidates) -> Floats:
        return weigh(quick_features(found), self.quick)

    def features(self, found: Candidates, read_words: ReadWords) -> Features:
        features = quick_features(found)
        parts = parts_to_read(found, weigh(features, self.quick)) if found.question.terms else np.zeros(0, np.intp)
        rows = found.parts[parts]
        words = read_words(found.pool.owners[rows], found.pool.headers.take(rows))
        return features | word_features(found, word_matches(found, parts, words))

    def relevances(self, scores: Floats, outlook: dict[str, float]) -> Floats:
        """The chance that anything fits the question, times the chance that then each record answers it."""
        odds = self.answers["behind"] * (scores.astype(np.float64) - scores.max()) + _total(
            self.answers, outlook | {"behind": 0}
        )
        anything_fits = self.anything_fits if "need" in outlook else self.anything_fits_unaided
        chances: Floats = _chance(np.float64(_total(anything_fits, outlook))) * _chance(odds)
        return chances

    def signals(self, features: Features, record: int) -> dict[str, float]:
        """What each signal gave to a record's log-odds."""
        signals: dict[str, float] = defaultdict(float)
        for name, values in features.items():
            signals[name.partition(".")[0]] += self.answers["behind"] * self.full.get(name, 0) * float(values[record])
        return {name: round(value, 3) for name, value in signals.items()}


FITTED = Ranker(**json.loads(files("recalld.ranking").joinpath("ranker.json").read_bytes()))


def weigh(features: Features, weights: Weights) -> Floats:
    values = np.array(list(features.values()), np.float32)
    return np.array([weights.get(name, 0) for name in features], np.float32) @ values


def outlook(found: Candidates, features: Features, scores: Floats) -> dict[str, float]:
    """What says whether anything fits the question at all. The scores only compare records with each other."""
    rivals, question = found.best(scores, _RIVALS), found.question
    best = rivals[:3]
    all_terms = float((found.term_weights @ found.present[:, best]).max()) ** 4
    meaning = float(found.cosines[best].max())
    aided = {} if question.need is None else {"need": question.need, "expected": float(found.expected[best].max())}
    return aided | {
        "constant": 1.0,
        "meaning": meaning,
        "some_meaning": min(meaning, 0.3),
        "all_terms": all_terms,
        "all_rare_terms": all_terms * float(found.term_weights @ (1 / np.maximum(found.statistics.frequencies, 1))),
        "identifier": float(features["terms.identifier"][best].max()),
        "unreadable": float(features["terms.unreadable"][best].max()),
        "time": float(features["time.within_days"][best].max()) if question.past_periods else 0.0,
        # A close field is a sign of guessing, unless the best holds every term.
        "lead": -log(np.exp(scores[rivals] - scores[best[0]]).sum()) * (1 - all_terms),
        "records": min(log(found.statistics.records), 9) ** 2 / 10,
        "terms": log(1 + min(len(question.terms), 8)),
        "personal": float("personal" in question.intent.cues),
        "advice": float("advice" in question.intent.cues),
        "names_speaker": float(found.is_name.any()),
    }


def _total(weights: Weights, values: dict[str, float]) -> float:
    return sum(weight * values[name] for name, weight in weights.items())


def _chance(odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.maximum(odds, -500)))
