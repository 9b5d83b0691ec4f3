"""Fit the ranker's coefficients, on features that the product's own code computes."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from recalld.domain.records import Filters
from recalld.ranking.candidates import Candidates
from recalld.ranking.features import Features, quick_features
from recalld.ranking.ranker import QUICK_FEATURES, WORD_FEATURES, Ranker, Weights, outlook, weigh
from recalld.services.search.candidates import gather
from recalld.store.database import Connection
from recalld.store.index.reading import read_words
from training.ranker.regression import Lists, fit_listwise, fit_logistic
from training.ranker.stores import Task

Tasks = dict[str, list[Task]]

# How much each set counts, for the order and for the calibration. Memora marks whole sessions, which is too coarse to
# say how likely one turn is.
IMPORTANCE = {
    "locomo": (0.5, 1),
    "locomo-unnamed": (0.25, 0.3),
    "locomo-captured": (0.6, 0),
    "longmemeval": (0.4, 0.6),
    "longmemeval-captured": (0.15, 0),
    "scifact": (0.4, 0.3),
    "lookups": (0.15, 0.5),
    "names": (0.3, 0.1),
    "xquad": (0.15, 0.2),
    "memora": (0.1, 0),
    "facts": (0.5, 3),
    "requests": (0.15, 0.5),
}
# Most of what a chatbot is asked needs no memory.
IMPORTANCE_OF = {"off-topic": 12, "unknown": 9}
SHRINKAGE = 3e-3
LIST_LENGTH = 200
CALIBRATED_RESULTS = 10
OF_SITUATIONS = ("need", "expected")
# More of a match must never count against a record, whatever the data says.
MATCHING_SIGNALS = ("meaning", "terms", "words", "neighbours", "session", "time")


@dataclass(frozen=True, slots=True)
class Example:
    """The best candidates of one question."""

    task: Task
    numbers: np.ndarray
    features: Features

    @property
    def labels(self) -> np.ndarray:
        return np.isin(self.numbers, list(self.task.evidence))


def fit(conn: Connection, tasks: Tasks) -> Ranker:
    ranker = Ranker(fit_weights(examples(conn, tasks, _quick_view), QUICK_FEATURES), {}, {}, {}, {})
    full = fit_weights(examples(conn, tasks, partial(full_view, conn, ranker)), QUICK_FEATURES + WORD_FEATURES)
    return calibrated(conn, tasks, replace(ranker, full=full))


def examples(
    conn: Connection, tasks: Tasks, view: Callable[[Candidates], tuple[Features, np.ndarray]]
) -> dict[str, list[Example]]:
    """`view` gives the features, and the scores by which the best candidates are chosen."""

    def example(task: Task) -> Example:
        found = _candidates(conn, task)
        features, scores = view(found)
        best = found.best(scores, LIST_LENGTH)
        return Example(task, found.headers["number"][best], {name: row[best] for name, row in features.items()})

    return {name: [example(task) for task in some if task.evidence] for name, some in tasks.items()}


def full_view(conn: Connection, ranker: Ranker, found: Candidates) -> tuple[Features, np.ndarray]:
    return ranker.features(found, partial(read_words, conn)), ranker.quick_scores(found)


def fit_weights(sets: dict[str, list[Example]], features: tuple[str, ...]) -> Weights:
    """Fit a weight for each feature. One that no example has gets zero."""
    names = sorted(features)
    lists = [_lists(some, names, IMPORTANCE[name][0]) for name, some in sets.items()]
    never_negative = np.array([name.startswith(MATCHING_SIGNALS) for name in names])
    return _named(names, fit_listwise(lists, never_negative, SHRINKAGE))


def calibrated(conn: Connection, tasks: Tasks, ranker: Ranker) -> Ranker:
    questions, results = [], []
    for name in [name for name in tasks if IMPORTANCE[name][1]]:
        totals = Counter(bool(task.evidence) for task in tasks[name])
        for task in tasks[name]:
            importance = IMPORTANCE[name][1] / totals[bool(task.evidence)]
            shared, best = _outlook_and_best(conn, task, ranker)
            questions.append((shared, bool(task.evidence), importance * IMPORTANCE_OF.get(task.category, 1)))
            results += [(shared | {"behind": behind}, right, importance) for behind, right in best if task.evidence]
    return replace(
        ranker,
        anything_fits=_logistic([row for row in questions if "need" in row[0]]),
        anything_fits_unaided=_logistic(questions, without=OF_SITUATIONS),
        answers=_logistic(results, without=OF_SITUATIONS),
    )


def _outlook_and_best(conn: Connection, task: Task, ranker: Ranker) -> tuple[Weights, list[tuple[float, bool]]]:
    found = _candidates(conn, task)
    features = ranker.features(found, partial(read_words, conn))
    scores = weigh(features, ranker.full)
    best = found.best(scores, CALIBRATED_RESULTS)
    right = np.isin(found.headers["number"][best], list(task.evidence))
    return outlook(found, features, scores), list(zip(scores[best] - scores.max(), right, strict=True))


def _logistic(rows: list[tuple[dict[str, float], bool, float]], without: tuple[str, ...] = ()) -> Weights:
    inputs, labels, importances = zip(*rows, strict=True)
    names = [name for name in inputs[0] if name not in without]
    values = np.array([[row[name] for name in names] for row in inputs])
    return _named(names, fit_logistic(values, np.array(labels), np.array(importances)))


def _candidates(conn: Connection, task: Task) -> Candidates:
    return gather(conn, [task.owner], task.question, Filters(), exact=True)


def _quick_view(found: Candidates) -> tuple[Features, np.ndarray]:
    features = quick_features(found)
    return features, features["meaning.own"] + features["neighbours.meaning"] + features["terms.bm25"] / 2


def _lists(some: list[Example], names: list[str], importance: float) -> Lists:
    shape = len(some), max(len(example.numbers) for example in some)
    features, targets = np.zeros((*shape, len(names)), np.float32), np.zeros(shape, np.float32)
    padding = np.ones(shape, bool)
    for row, example in enumerate(some):
        count = len(example.numbers)
        for name, values in example.features.items():
            features[row, :count, names.index(name)] = values
        targets[row, :count], padding[row, :count] = example.labels / len(example.task.evidence), False
    return Lists(features, targets, padding, importance)


def _named(names: list[str], weights: np.ndarray) -> Weights:
    return {name: round(float(weight), 4) + 0.0 for name, weight in zip(names, weights, strict=True)}
