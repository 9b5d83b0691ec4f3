"""The two convex fits: a softmax over each question's candidates, on torch, and a logistic one, on scikit-learn."""

from dataclasses import dataclass

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

LOGISTIC_RIDGE = 3e-5


@dataclass(frozen=True, slots=True)
class Lists:
    """For each question, the same number of candidates."""

    features: np.ndarray
    targets: np.ndarray
    """A question's evidence shares one unit."""
    padding: np.ndarray
    importance: float


def fit_listwise(
    sets: list[Lists], start: np.ndarray, is_kept: np.ndarray, never_negative: np.ndarray, shrinkage: float
) -> np.ndarray:
    """Fit weights under which a softmax over each list favours its evidence. They shrink towards `start`.

    While any weight that must not be negative is, the worst of them is held at zero and the others are fitted again.
    """
    spreads = np.sqrt(np.mean([lists.features.var(axis=1).mean(axis=0) for lists in sets], axis=0)) + 0.1
    # How far each weight has moved, times its feature's spread. L-BFGS converges far sooner on one scale.
    moves = torch.zeros(len(spreads), dtype=torch.float64, requires_grad=True)
    start, free = start.copy(), ~is_kept
    while True:
        _minimise(sets, moves, torch.from_numpy(start), torch.from_numpy(free / spreads), shrinkage)
        weights = start + moves.detach().numpy() * free / spreads
        if not (wrong := never_negative & (weights < 0)).any():
            return weights
        worst = np.argmin(weights * spreads * wrong)
        start[worst], free[worst] = 0, False


def fit_logistic(inputs: np.ndarray, labels: np.ndarray, importances: np.ndarray) -> np.ndarray:
    """Fit a weighted logistic regression. Its intercept is one of the inputs."""
    model = LogisticRegression(C=1 / LOGISTIC_RIDGE, fit_intercept=False, solver="newton-cholesky", tol=1e-8)
    return model.fit(inputs, labels, sample_weight=importances / importances.sum()).coef_[0]


def _minimise(
    sets: list[Lists], moves: torch.Tensor, start: torch.Tensor, scales: torch.Tensor, shrinkage: float
) -> None:
    optimiser = torch.optim.LBFGS([moves], max_iter=200, tolerance_grad=1e-4, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        ridge = shrinkage * moves.square().sum() / 2
        total = ridge + sum(_softmax_loss(lists, start + moves * scales) for lists in sets)
        total.backward()
        return total

    optimiser.step(loss)


def _softmax_loss(lists: Lists, weights: torch.Tensor) -> torch.Tensor:
    scores = (torch.from_numpy(lists.features) @ weights.float()).masked_fill(torch.from_numpy(lists.padding), -1e4)
    return lists.importance * torch.nn.functional.cross_entropy(scores.double(), torch.from_numpy(lists.targets))
