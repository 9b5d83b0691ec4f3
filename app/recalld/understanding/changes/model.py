"""The chance that a later memory changes an earlier one: a network of one hidden layer, fitted by bench.fit_changes."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recalld.understanding.changes.features import Features

WEIGHTS = Path(__file__).with_name("model.json")

Floats = NDArray[np.float32]


class ChangeModel(NamedTuple):
    rows: dict[str, int]
    """The row of `hidden` for each feature."""
    hidden: Floats
    output: Floats

    def inputs(self, features: Features) -> Floats:
        """The first is the bias."""
        values = [1.0] + [0.0] * len(self.rows)
        for name, value in features.items():
            if value and name in self.rows:
                values[self.rows[name]] = value
        return np.array(values, np.float32)

    def chances(self, inputs: Floats) -> Floats:
        chances: Floats = (1 + np.tanh(np.maximum(inputs @ self.hidden, 0) @ self.output / 2)) / 2
        return chances


def chance_of_change(features: Features) -> float:
    model = _fitted()
    return float(model.chances(model.inputs(features)))


@cache
def _fitted() -> ChangeModel:
    saved = json.loads(WEIGHTS.read_text(encoding="utf-8"))
    rows = {name: row for row, name in enumerate(saved["features"], 1)}
    hidden = np.array([saved["bias"], *saved["features"].values()], np.float32)
    return ChangeModel(rows, hidden, np.array(saved["output"], np.float32))
