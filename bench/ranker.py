"""Measure the ranker in process: ranking, the relevance floor and calibration.

`bench.recall` measures through the service. This one also takes other coefficients, such as those of
`training.ranker --without`, and keeps its vectors on disk.
"""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import mean

import numpy as np

from bench.datasets import lives
from bench.report import data_parser, print_table
from recalld.inference.embedding import DEFAULT_MODEL, MULTILINGUAL_MODEL
from recalld.ranking.ranker import fitted_ranker
from recalld.ranking.tuning import tuning_for
from recalld.services.search.recall import RELEVANCE_FLOOR, Hit, as_hits, score
from training.ranker.stores import SETS, Stores, Task, open_stores

Results = list[tuple[Task, list[Hit]]]
METHODS = ("ranker", "hybrid", "keyword", "vector")
BANDS = (0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)


def ranking(results: Results) -> dict[str, float]:
    found = [([hit.number in task.evidence for hit in hits], len(task.evidence)) for task, hits in results]
    gains = 1 / np.log2(np.arange(2, 12))
    recalls = {f"R@{k}": 100 * mean(sum(right[:k]) / total for right, total in found) for k in (1, 5, 10)}
    return recalls | {
        "nDCG@10": 100 * mean(gains[: len(right)] @ right / gains[:total].sum() for right, total in found)
    }


def is_served(task: Task, hits: list[Hit]) -> bool:
    """Evidence is over the floor or, where there is none, nothing is."""
    fitting = {hit.number for hit in hits if hit.relevance >= RELEVANCE_FLOOR}
    return bool(fitting & task.evidence) if task.evidence else not fitting


def floor_rows(name: str, results: Results) -> list[dict]:
    groups = defaultdict(list)
    for task, hits in results:
        kind = task.category if name == "facts" or not task.evidence else "answerable"
        few = ", 1 to 3 records" if len(hits) <= 3 else ""
        for label in {kind, kind + few}:
            groups[label].append(is_served(task, hits))
    return [{"": name, "kind": kind, "n": len(ok), "right": 100.0 * mean(ok)} for kind, ok in sorted(groups.items())]


def calibration_row(name: str, results: Results) -> dict:
    bands = defaultdict(list)
    for task, hits in results:
        for hit in hits:
            bands[np.searchsorted(BANDS[1:-1], hit.relevance)].append(hit.number in task.evidence)
    labels = [f"{low}-{high}" for low, high in pairwise(BANDS)]
    return {"": name} | {label: 100.0 * mean(bands[i]) if bands[i] else None for i, label in enumerate(labels)}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for vectors and stores")
    parser.add_argument("--sets", choices=SETS, nargs="+", default=list(SETS))
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--coefficients", type=Path, help="of the ranker, in place of the package's")
    arguments = parser.parse_args()
    tuning = tuning_for(arguments.model)
    if arguments.coefficients:
        tuning = tuning._replace(ranker=fitted_ranker(arguments.coefficients))
    marked = [life for life in lives.load(arguments.half, english=arguments.model != MULTILINGUAL_MODEL) if life.probes]
    with open_stores(arguments.data, arguments.cache, arguments.model, arguments.half, marked, tuning) as stores:
        measure(stores, arguments.sets)


def search(stores: Stores, tasks: list[Task], method: str) -> Results:
    ranker = stores.runtime.tuning.ranker
    with stores.runtime.database.read() as conn:
        scored = ((task, score(conn, [task.owner], task.question, task.filters, method, ranker)) for task in tasks)
        return [
            (task, as_hits(each, each.found.best(each.relevances, 10), method, ranker, False)) for task, each in scored
        ]


def measure(stores: Stores, sets: list[str]) -> None:
    rankings, floors, calibrations = [], [], []
    for name in sets:
        tasks = stores.tasks(name)
        answerable = [task for task in tasks if task.evidence]
        rankings += [{"": name, "method": method} | ranking(search(stores, answerable, method)) for method in METHODS]
        results = search(stores, tasks, "ranker")
        floors += floor_rows(name, results)
        calibrations.append(calibration_row(name, results))
    print_table(f"Ranking, {stores.half} half, {stores.runtime.embedder.name}", rankings)
    print_table(f"At the floor of {RELEVANCE_FLOOR}", floors)
    print_table("Results that are evidence (%), by relevance", calibrations)


if __name__ == "__main__":
    main()
