"""Fit the ranker's coefficients, on features that the product's own code computes."""

import json
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from recalld.ranking.features import Features
from recalld.ranking.ranker import (
    AIDED_OUTLOOK,
    QUICK_FEATURES,
    RANKER_FILE,
    WORD_FEATURES,
    Ranker,
    Weights,
    outlook,
    weigh,
)
from recalld.store.database import Connection
from recalld.store.index.reading import read_words
from training.ranker.regression import Lists, fit_listwise, fit_logistic
from training.ranker.stores import Task

Tasks = dict[str, list[Task]]

# How much each set counts, for the order and for the calibration. Memora marks whole sessions, which is too coarse to
# say how likely one turn is. The messenger chats are in no fit, and so show how a new style of chat fares.
IMPORTANCE = {
    "locomo": (0.6, 0.7),
    "locomo-unnamed": (0.3, 0.3),
    "locomo-captured": (0.9, 0.3),
    "longmemeval": (0.4, 0.6),
    "beam": (0.3, 0.1),
    "lives": (0.4, 0.3),
    "scifact": (0.4, 0.3),
    "lookups": (0.15, 0.5),
    "names": (0.3, 0.3),
    "dates": (0.03, 0.4),
    "xquad": (0.08, 0.3),
    "memora": (0.1, 0),
    "facts": (0.5, 3),
    "requests": (0.15, 0.5),
}
# Most of what a chatbot is asked needs no memory.
IMPORTANCE_OF = {"off-topic": 12, "unknown": 9}
# LoCoMo marks turns. Of the several memories that one gives, not all hold the answer, and each takes a place.
MEMORY_SHARES = {"locomo-captured": 0.35}
SHRINKAGE = 0.015
LIST_LENGTH = 120
CALIBRATED_RESULTS = 10
# More of a match must never count against a record, whatever the data says.
MATCHING_SIGNALS = ("meaning", "terms", "words", "neighbours", "session", "time")
# The context serves these from lists of its own, whatever the ranker finds.
_BROAD = ("profile", "last_chat", "upcoming")


@dataclass(frozen=True, slots=True)
class Example:
    """The best candidates of one question."""

    labels: np.ndarray
    """Each candidate's share of the evidence."""
    features: Features


class Outcome(NamedTuple):
    """What the ranker saw of one question, and how it did."""

    outlook: Weights
    best: list[tuple[float, bool]]
    """How far each of the best is behind the first, and whether it is evidence. Empty if nothing fits."""
    category: str
    importance: float


def last_fitted() -> Ranker:
    """Return the coefficients in the package, which need not match the code. A new feature gets no weight."""
    saved = json.loads(RANKER_FILE.path.read_bytes())
    quick, full = (
        {name: saved[stage].get(name, 0.0) for name in names}
        for stage, names in (("quick", QUICK_FEATURES), ("full", QUICK_FEATURES + WORD_FEATURES))
    )
    return Ranker(quick, full, {}, {})


def examples(conn: Connection, tasks: Tasks, ranker: Ranker) -> dict[str, list[Example]]:
    """Return the candidates that this ranker finds best, for each question that has evidence."""

    def example(task: Task, memory_share: float) -> Example:
        found = task.candidates(conn)
        features = ranker.features(found, partial(read_words, conn))
        best = found.best(weigh(features, ranker.full), LIST_LENGTH)
        shares = np.isin(found.headers["number"], list(task.evidence)) * np.where(
            found.flags["memory"], memory_share, 1
        )
        return Example(
            shares[best] / max(shares.sum(), memory_share), {name: row[best] for name, row in features.items()}
        )

    return {
        name: [
            example(task, MEMORY_SHARES.get(name, 1)) for task in some if task.evidence and task.category not in _BROAD
        ]
        for name, some in tasks.items()
    }


def fit_weights(sets: dict[str, list[Example]], start: Weights, kept: Collection[str] = ()) -> Weights:
    """Fit a weight for each feature of `start`. One that is `kept`, or in no example, stays as it is there."""
    names = sorted(start)
    lists = [_lists(some, names, IMPORTANCE[name][0]) for name, some in sets.items()]
    never_negative = np.array([name.startswith(MATCHING_SIGNALS) for name in names])
    centre, is_kept = np.array([start[name] for name in names]), np.isin(names, list(kept))
    return _named(names, fit_listwise(lists, centre, is_kept, never_negative, SHRINKAGE))


def outcomes(conn: Connection, tasks: Tasks, ranker: Ranker) -> list[Outcome]:
    found = []
    for name in [name for name in tasks if IMPORTANCE[name][1]]:
        some = [task for task in tasks[name] if task.category not in _BROAD]
        totals = Counter(bool(task.evidence) for task in some)
        found += [_outcome(conn, task, ranker, IMPORTANCE[name][1] / totals[bool(task.evidence)]) for task in some]
    return found


def fit_anything_fits(found: list[Outcome], *, is_aided: bool) -> Weights:
    """Fit the chance that any record fits a question: with what the heads read, or without."""
    rows = [
        (each.outlook, bool(each.best), each.importance * IMPORTANCE_OF.get(each.category, 1))
        for each in found
        if not is_aided or AIDED_OUTLOOK[0] in each.outlook
    ]
    return _logistic(rows, without=() if is_aided else AIDED_OUTLOOK)


def fit_answers(found: list[Outcome]) -> Weights:
    """Fit the chance that a record answers a question that something fits."""
    rows = [
        (each.outlook | {"behind": behind}, right, each.importance) for each in found for behind, right in each.best
    ]
    return _logistic(rows, without=AIDED_OUTLOOK)


def _outcome(conn: Connection, task: Task, ranker: Ranker, importance: float) -> Outcome:
    found = task.candidates(conn)
    features = ranker.features(found, partial(read_words, conn))
    scores = weigh(features, ranker.full)
    best = found.best(scores, CALIBRATED_RESULTS)
    right = np.isin(found.headers["number"][best], list(task.evidence))
    results = list(zip(scores[best] - scores.max(), right, strict=True)) if task.evidence else []
    return Outcome(outlook(found, features, scores), results, task.category, importance)


def _logistic(rows: list[tuple[Weights, bool, float]], without: tuple[str, ...]) -> Weights:
    inputs, labels, importances = zip(*rows, strict=True)
    names = [name for name in inputs[0] if name not in without]
    values = np.array([[row[name] for name in names] for row in inputs])
    return _named(names, fit_logistic(values, np.array(labels), np.array(importances)))


def _lists(some: list[Example], names: list[str], importance: float) -> Lists:
    shape = len(some), max(len(example.labels) for example in some)
    features, targets = np.zeros((*shape, len(names)), np.float32), np.zeros(shape, np.float32)
    padding = np.ones(shape, bool)
    for row, example in enumerate(some):
        count = len(example.labels)
        for column, name in enumerate(names):
            features[row, :count, column] = example.features.get(name, 0)
        targets[row, :count], padding[row, :count] = example.labels, False
    return Lists(features, targets, padding, importance)


def _named(names: list[str], weights: np.ndarray) -> Weights:
    return {name: round(float(weight), 4) + 0.0 for name, weight in zip(names, weights, strict=True)}
