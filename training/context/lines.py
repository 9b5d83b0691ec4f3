"""Fits the worth of a line, on features that the product's own code computes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from bench.datasets import lives
from recalld.ranking.worth import AIDED, FEATURES, WorthModel
from recalld.schemas.context import ContextRequest
from recalld.services.core.keys import ADMIN_CALLER
from recalld.services.core.runtime import Runtime
from recalld.services.search import choosing
from recalld.services.search.searcher import Searcher
from training.ranker.stores import Task

# For each set: how much it counts, and how many needless lines a missed one weighs as. Only the lives say which lines
# are on topic. Elsewhere, most of what ranks near the evidence is on topic too, and has no label.
WEIGHTS = {
    "lives": (1, 1.6),
    "locomo-captured": (0.12, 36),
    "beam": (0.05, 16),
    "longmemeval": (0.08, 10),
    "facts": (0.25, 4),
    "requests": (0.06, 4),
    "lookups": (0.04, 4),
    "names": (0.02, 4),
    "dates": (0.02, 4),
    "xquad": (0.04, 8),
}
BUDGETS = {"beam": 2000}
_NETWORKS, _HIDDEN, _EPOCHS, _BATCH = 4, 32, 10, 512
_UNAIDED_SHARE = 0.12
_COST_WHERE_NOTHING_FITS = 3


class Examples(NamedTuple):
    """A row for each candidate of each question."""

    features: np.ndarray
    worths: np.ndarray
    costs: np.ndarray
    """What a needless line costs."""


def examples(runtime: Runtime, tasks: Iterable[Task], budget: int) -> Examples:
    rows, worths, costs = [], [], []
    for task in tasks:
        question, times = task.question, {"now": task.now, "as_of": task.now if task.now == lives.NOW else None}
        request = ContextRequest(user_id=task.owner.name, text=question.text, max_tokens=budget, **times)
        with runtime.database.read() as conn:
            search = Searcher(runtime, conn, ADMIN_CALLER, request, question, history=choosing.wants_history(question))
            results, features = choosing.described(search, question, choosing.candidates(search, question, request))
        rows += list(features)
        worths += [task.worths.get(result.record.number, 0) for result in results]
        costs += [1 if task.worths else _COST_WHERE_NOTHING_FITS] * len(results)
    return Examples(*(np.array(each, np.float32) for each in (rows, worths, costs)))


def fit(sets: dict[str, Examples]) -> WorthModel:
    """Fit a few small networks, and join them into one that gives their mean."""
    features = torch.from_numpy(np.vstack([each.features for each in sets.values()]))
    needed, needless = (
        torch.from_numpy(np.concatenate(each)) for each in zip(*map(_weights, sets.items()), strict=True)
    )
    mean, spread = features.mean(0), features.std(0) + 0.05
    is_unaided = torch.tensor([name not in AIDED for name in FEATURES])
    networks = []
    for seed in range(_NETWORKS):
        torch.manual_seed(seed)
        network = nn.Sequential(nn.Linear(len(FEATURES), _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
        steps = _EPOCHS * (len(features) // _BATCH + 1)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
        for rows in (rows for _ in range(_EPOCHS) for rows in torch.randperm(len(features)).split(_BATCH)):
            # Now and then without what only a model with heads gives, so that the network does for others too.
            seen = features[rows] * (is_unaided | (torch.rand(len(rows), 1) > _UNAIDED_SHARE))
            odds = network((seen - mean) / spread)[:, 0]
            loss = needed[rows] @ nn.functional.softplus(-odds) + needless[rows] @ nn.functional.softplus(odds)
            optimiser.zero_grad()
            (loss * len(features) / len(rows)).backward()
            optimiser.step()
            schedule.step()
        networks.append([each.detach() for each in network.parameters()])
    first, first_bias, second, second_bias = (torch.cat(each) for each in zip(*networks, strict=True))
    hidden = torch.vstack([(first / spread).T, first_bias - first @ (mean / spread)])
    return WorthModel(hidden.numpy(), torch.cat([second.flatten(), second_bias.sum()[None]]).numpy() / _NETWORKS)


def _weights(named: tuple[str, Examples]) -> tuple[np.ndarray, np.ndarray]:
    (importance, miss), (_, worths, costs) = WEIGHTS[named[0]], named[1]
    return importance * miss * worths / len(worths), importance * costs * (1 - worths) / len(worths)
