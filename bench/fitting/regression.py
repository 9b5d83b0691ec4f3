"""The two convex fits, both by Newton's method."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]
"""From weights to the loss, its gradient and its Hessian."""


@dataclass(frozen=True, slots=True)
class Lists:
    """For each question, the same number of candidates."""

    features: np.ndarray
    targets: np.ndarray
    """A question's evidence shares one unit."""
    padding: np.ndarray
    importance: float

    def of(self, questions: np.ndarray) -> "Lists":
        return Lists(self.features[questions], self.targets[questions], self.padding[questions], self.importance)

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return np.where(self.padding, np.float32(-1e4), self.features @ weights.astype(np.float32))


def fit_listwise(sets: list[Lists], never_negative: np.ndarray, shrinkage: float) -> np.ndarray:
    """Weights under which a softmax over each list favours its evidence."""
    spreads = np.sqrt(np.mean([lists.features.var(axis=1).mean(axis=0) for lists in sets], axis=0)) + 0.03
    penalties = shrinkage * spreads**2

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        ridge = penalties @ weights**2 / 2, penalties * weights, np.diag(penalties)
        return tuple(map(sum, zip(ridge, *(_softmax_loss(lists, weights) for lists in sets), strict=True)))

    weights, free = np.zeros(len(penalties)), np.ones(len(penalties), bool)
    while (wrong := never_negative & ((weights := _minimise(objective, weights * free, free)) < 0)).any():
        free[np.argmin(weights * spreads * wrong)] = False
    return weights


def fit_logistic(inputs: np.ndarray, labels: np.ndarray, importances: np.ndarray) -> np.ndarray:
    importances, ridge = importances / importances.sum(), 3e-5

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        odds = inputs @ weights
        chances = np.exp(-np.logaddexp(0, -odds))
        loss = importances @ (np.logaddexp(0, odds) - labels * odds) + ridge * weights @ weights / 2
        hessian = (inputs.T * (importances * chances * (1 - chances))) @ inputs + ridge * np.eye(len(weights))
        return loss, (importances * (chances - labels)) @ inputs + ridge * weights, hessian

    return _minimise(objective, np.zeros(inputs.shape[1]), np.ones(inputs.shape[1], bool))


def _softmax_loss(lists: Lists, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    scores = lists.scores(weights)
    scores -= scores.max(axis=1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
    chances, totals = np.exp(scores), lists.targets.sum(axis=1, keepdims=True)
    rows = lists.features.reshape(-1, len(weights))
    means = (chances[:, None] @ lists.features)[:, 0]
    scaled = rows * np.sqrt(chances * totals).reshape(-1, 1)
    gradient = (chances * totals - lists.targets).ravel() @ rows
    share = lists.importance / len(scores)
    loss = -float((lists.targets * scores).sum(dtype=np.float64))
    return share * loss, share * gradient, share * (scaled.T @ scaled - (means * totals).T @ means)


def _minimise(objective: Objective, weights: np.ndarray, free: np.ndarray) -> np.ndarray:
    loss, gradient, hessian = objective(weights)
    for _ in range(50):
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        if gradient @ step < 1e-5:
            break
        while (tried := objective(weights - step))[0] > loss and gradient @ step > 1e-6:
            step /= 2
        weights, (loss, gradient, hessian) = weights - step, tried
    return weights
