"""The fitted ranker: a quick linear score chooses whose word vectors to read, and a second one orders the records.

`python -m training.ranker` writes the coefficients.
"""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from math import log
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from recalld.domain.index import Floats
from recalld.errors import StartupError
from recalld.inference import pinned
from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.ranking.candidates import Candidates
from recalld.ranking.features import Features, quick_features, word_features
from recalld.ranking.weights import log_odds
from recalld.ranking.words import parts_to_read, word_matches

# What `quick_features`, `word_features` and `outlook` can give. The fitted file must have been made for the same.
QUICK_FEATURES = (
    "meaning.in_passage",
    "meaning.own",
    "meaning.wanted",
    "meaning.wanted_for_task",
    "meaning.wanted_of_fact",
    "neighbours.meaning",
    "neighbours.question",
    "neighbours.terms_before",
    "record.among_people",
    "record.dated",
    "record.fact_of_speaker",
    "record.in_dialogue",
    "record.long",
    "record.novelty",
    "record.numeric",
    "record.opens_session",
    "record.passage",
    "record.passage_to_personal",
    "record.position",
    "record.position_among_people",
    "record.second_person",
    "session.terms",
    "speaker.about_self",
    "speaker.assistant",
    "speaker.assistant_asked_for",
    "speaker.assistant_at_length",
    "speaker.assistant_not_asked_for",
    "speaker.named_first",
    "terms.all_and_rare",
    "terms.bm25",
    "terms.identifier",
    "terms.in_passage",
    "terms.of_assistant",
    "terms.only_assistant",
    "terms.unreadable",
    "time.mentioned",
    "time.says_when",
    "time.within_days",
    "time.within_weeks",
)
WORD_FEATURES = (
    "neighbours.words",
    "neighbours.words_among_people",
    "neighbours.words_before",
    "session.words",
    "words.related",
)
AIDED_OUTLOOK = ("general", "task", "wanted")
OUTLOOK_FEATURES = (
    *AIDED_OUTLOOK,
    "constant",
    "meaning",
    "some_meaning",
    "all_terms",
    "all_rare_terms",
    "identifier",
    "unreadable",
    "time",
    "lead",
    "records",
    "terms",
    "personal",
    "names_speaker",
)
RANKER_FILE = FittedFile(
    FITTED_FOLDER / "ranker.json",
    script="python -m training.ranker --data DATA --cache CACHE",
    base_model=pinned.EMBEDDER,
    features=QUICK_FEATURES + WORD_FEATURES + OUTLOOK_FEATURES,
)

# Beyond a few, more records that match equally well are no sign that none of them answers.
_RIVALS = 6

Weights = dict[str, float]
ReadWords = Callable[[NDArray[np.int64], NDArray[np.void]], list[bytes]]
"""Gives the word vectors of parts, from their owners and headers."""


class Scored(NamedTuple):
    """A question's candidates, with what the ranker made of each."""

    found: Candidates
    features: Features
    scores: Floats
    relevances: Floats


@dataclass(frozen=True, slots=True)
class Ranker:
    quick: Weights
    full: Weights
    anything_fits_unaided: Weights
    answers: Weights
    anything_fits: Weights | None = None
    """For a question that the heads have read. It is fitted with them, for each embedding model."""

    def quick_scores(self, found: Candidates) -> Floats:
        return weigh(quick_features(found), self.quick)

    def features(self, found: Candidates, read_words: ReadWords) -> Features:
        features = quick_features(found)
        parts = parts_to_read(found, weigh(features, self.quick)) if found.question.terms else np.zeros(0, np.intp)
        rows = found.parts[parts]
        words = read_words(found.pool.owners[rows], found.pool.headers.take(rows))
        return features | word_features(found, word_matches(found, parts, words))

    def score(self, found: Candidates, read_words: ReadWords) -> Scored:
        features = self.features(found, read_words)
        scores = weigh(features, self.full)
        return Scored(found, features, scores, self.relevances(scores, outlook(found, features, scores)))

    def relevances(self, scores: Floats, outlook: dict[str, float]) -> Floats:
        """The chance that anything fits the question, times the chance that then each record answers it."""
        odds = self.answers["behind"] * (scores.astype(np.float64) - scores.max()) + _total(
            self.answers, outlook | {"behind": 0}
        )
        anything_fits = self.anything_fits if self.anything_fits and "wanted" in outlook else self.anything_fits_unaided
        chances: Floats = _chance(np.float64(_total(anything_fits, outlook))) * _chance(odds)
        return chances

    def signals(self, features: Features, record: int) -> dict[str, float]:
        """What each signal gave to a record's log-odds."""
        signals: dict[str, float] = defaultdict(float)
        for name, values in features.items():
            signals[name.partition(".")[0]] += self.answers["behind"] * self.full[name] * float(values[record])
        return {name: round(value, 3) for name, value in signals.items()}


@cache
def fitted_ranker(path: Path = RANKER_FILE.path) -> Ranker:
    """Load a ranker's coefficients, once they are checked against their manifest."""
    return Ranker(**json.loads(replace(RANKER_FILE, path=path).verify().read_bytes()))


class _LoadedOnUse:
    # Not at import: the script that replaces a stale file has to import this module.
    def __getattr__(self, name: str) -> Any:
        return getattr(fitted_ranker(), name)


FITTED = cast(Ranker, _LoadedOnUse())


def weigh(features: Features, weights: Weights) -> Floats:
    values = np.array(list(features.values()), np.float32)
    try:
        return np.array([weights[name] for name in features], np.float32) @ values
    except KeyError as error:
        raise StartupError(f"The ranker has no weight for {error}. Declare it, and run: {RANKER_FILE.script}") from None


def outlook(found: Candidates, features: Features, scores: Floats) -> dict[str, float]:
    """What says whether anything fits the question at all. The scores only compare records with each other."""
    rivals, question = found.best(scores, _RIVALS), found.question
    best = rivals[:3]
    all_terms = float((found.term_weights @ found.present[:, best]).max()) ** 4
    meaning = float(found.cosines[best].max())
    aided = {}
    if wanted := question.wanted:
        general = min(max(log_odds(wanted.chance_of("general")), -6), 6)
        aided = {"general": general, "task": wanted.chance_of("task"), "wanted": float(found.wanted[best].max())}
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
        "names_speaker": float(found.is_name.any()),
    }


def _total(weights: Weights, values: dict[str, float]) -> float:
    return sum(weight * values[name] for name, weight in weights.items())


def _chance(odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.maximum(odds, -500)))
