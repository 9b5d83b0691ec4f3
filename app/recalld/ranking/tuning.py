"""What is fitted for one embedding model, and which models have it. `python -m training.context` writes the files."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from recalld.domain.claims import TOPICS
from recalld.domain.index import Floats
from recalld.domain.question import PURPOSES
from recalld.inference import pinned
from recalld.inference.embedding import DEFAULT_MODEL, MULTILINGUAL_MODEL
from recalld.inference.manifests import FITTED_FOLDER, FittedFile
from recalld.ranking import worth
from recalld.ranking.ranker import OUTLOOK_FEATURES, Ranker, fitted_ranker
from recalld.ranking.requests import RequestHeads
from recalld.ranking.worth import WorthModel

HEADS, CALIBRATION, WORTH = "requests.npz", "calibration.json", "worth.npz"
_FEATURES = (
    *(f"requests: {each}" for each in (*PURPOSES, *TOPICS)),
    *(f"calibration: {each}" for each in OUTLOOK_FEATURES),
    *(f"worth: {each}" for each in worth.FEATURES),
)
TUNING_FOLDERS = {
    model: FittedFile(
        FITTED_FOLDER / f"context_{name}",
        f"python -m training.context --model {model} --data DATA --cache CACHE",
        base_model,
        _FEATURES,
    )
    for model, name, base_model in [
        (DEFAULT_MODEL, "english", pinned.EMBEDDER),
        (MULTILINGUAL_MODEL, "multilingual", pinned.MULTILINGUAL),
    ]
}


class Tuning(NamedTuple):
    """The fitted parts of a search under one embedding model."""

    heads: RequestHeads | None
    """None for a model that nothing was fitted for, which is unaided."""
    ranker: Ranker
    """Its order is the same for every model. Its relevances are calibrated for this one."""
    worth: WorthModel


@cache
def tuning_for(model: str) -> Tuning:
    """Load a model's files, once they are checked against their manifest.

    Any other model gets the default one's worth, which was also fitted to do without heads and cosines.
    """
    if model not in TUNING_FOLDERS:
        return Tuning(None, fitted_ranker(), tuning_for(DEFAULT_MODEL).worth)
    folder = TUNING_FOLDERS[model].verify()
    ranker = replace(fitted_ranker(), **json.loads((folder / CALIBRATION).read_bytes()))
    return Tuning(RequestHeads(**_arrays(folder / HEADS)), ranker, WorthModel(**_arrays(folder / WORTH)))


def _arrays(path: Path) -> dict[str, Floats]:
    with np.load(path) as saved:
        return {name: saved[name].astype(np.float32) for name in saved.files}
