"""Fit the vectors of the situations, by ridge regression on the model-labelled lists beside this file."""

import numpy as np
from sklearn.linear_model import Ridge

from recalld.inference.embedding import Embedder, unit
from recalld.ranking.situations import Situations
from training.ranker.facts import read_lines

RIDGE = 3
SHARE_OF_REQUESTS = 0.25
"""A fact may also be worded like the requests of its situation."""


def fit_situations(embedder: Embedder) -> Situations:
    lines = [line.partition(": ")[2].split(" > ") for line in read_lines("situations.txt")]
    requests, facts = ([embedder.embed(part.split(" | ")) for part in parts] for parts in zip(*lines, strict=True))
    general = embedder.embed([text for line in read_lines("general.txt") for text in line.split(" | ")])
    directions = unit(_directions(facts) + SHARE_OF_REQUESTS * _directions(requests))
    return Situations(_signs(requests, facts, general), directions, _needs(np.vstack(requests), general))


def _directions(groups: list[np.ndarray]) -> np.ndarray:
    return unit(np.array([group.mean(axis=0) for group in groups]) - np.vstack(groups).mean(axis=0))


def _signs(requests: list[np.ndarray], facts: list[np.ndarray], general: np.ndarray) -> np.ndarray:
    """A message may be a statement, so the facts are examples too."""
    groups = [*map(np.vstack, zip(requests, facts, strict=True)), general]
    membership = np.repeat(np.eye(len(groups))[:, :-1], list(map(len, groups)), axis=0)
    return _ridge(np.vstack(groups), membership)


def _needs(requests: np.ndarray, general: np.ndarray) -> np.ndarray:
    inputs = np.vstack([requests, general])
    labels = np.repeat([[1], [-1]], [len(requests), len(general)], axis=0)
    balance = np.where(labels > 0, len(general) / len(requests), 1) ** 0.5
    return _ridge(inputs * balance, labels * balance)


def _ridge(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.atleast_2d(Ridge(alpha=RIDGE, fit_intercept=False).fit(inputs, targets).coef_)
