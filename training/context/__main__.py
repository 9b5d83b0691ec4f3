"""Fit an embedding model's heads, calibration and worth of a line, and write them into the package."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from recalld.inference.embedding import DEFAULT_MODEL
from recalld.ranking.ranker import fitted_ranker
from recalld.ranking.tuning import CALIBRATION, HEADS, TUNING_FOLDERS, WORTH, Tuning
from training.context import heads, lines
from training.context.lives import split_for
from training.ranker import fitting
from training.ranker.provenance import described
from training.ranker.stores import open_stores

# The sets, and of each the share of its questions. Those with long chats take too long under a larger model.
EVERY = {"lives": 1, "facts": 2, "requests": 1, "lookups": 2, "names": 1, "dates": 1, "xquad": 2}
EVERY_UNDER_THE_DEFAULT = EVERY | {"facts": 1, "locomo-captured": 2, "longmemeval": 1, "beam": 1}
HEADS_DATA = (
    "the heads: the lives' probes, the lists in training/context and context_development.tsv, all model-labelled, "
    "and every third question of LoCoMo's fit half"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=TUNING_FOLDERS, default=DEFAULT_MODEL)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for vectors and stores")
    arguments = parser.parse_args()
    model, ranker, written = arguments.model, fitted_ranker(), heads.written_purposes(arguments.data)
    lives, sets = split_for(model), EVERY_UNDER_THE_DEFAULT if model == DEFAULT_MODEL else EVERY
    with open_stores(arguments.data, arguments.cache, model, "fit", lives.stored, Tuning(None, ranker, None)) as stores:
        embed = stores.runtime.embedder.embed
        stores = stores.tuned(heads=heads.fit(embed, lives.others, written))
        tasks = {name: stores.tasks(name, every) for name, every in sets.items()}
        with stores.runtime.database.read() as conn:
            outcomes = fitting.outcomes(conn, tasks, ranker)
        calibration = {
            "anything_fits": fitting.fit_anything_fits(outcomes, is_aided=True),
            "answers": fitting.fit_answers(outcomes),
        }
        runtime = stores.tuned(ranker=replace(ranker, **calibration)).runtime
        found = {name: lines.examples(runtime, some, lines.BUDGETS.get(name, 500)) for name, some in tasks.items()}
        all_heads = heads.fit(embed, [*lives.stored, *lives.others], written + heads.calibrating_purposes())

    folder = TUNING_FOLDERS[model].path
    folder.mkdir(exist_ok=True)
    np.savez(folder / HEADS, **{name: each.astype(np.float16) for name, each in all_heads._asdict().items()})
    (folder / CALIBRATION).write_text(json.dumps(calibration, indent=2) + "\n")
    np.savez(folder / WORTH, **lines.fit(found)._asdict())
    TUNING_FOLDERS[model].write_manifest([HEADS_DATA, *described(sets)])
    print(f"Wrote {folder}")


if __name__ == "__main__":
    main()
