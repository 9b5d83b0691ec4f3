"""Fit the heads on a message's vector and the worth of a line, and write them into the package."""

import argparse
from pathlib import Path

import numpy as np

from bench.systems import ours
from recalld.ranking.requests import REQUESTS_FILE
from recalld.ranking.worth import WORTH_FILE
from recalld.services.core.runtime import open_runtime
from recalld.settings import Settings
from training.context import heads, lines, sets
from training.reader import data

FOLDS = 5
LIVES = "the probes of training/lives, without the held_out batches and each sixteenth life: model-labelled"
LISTS = "training/context/purposes.txt, the lists in training/ranker and context_development.tsv: model-labelled"
QUESTIONS = "every third question of the fit halves of LoCoMo and LongMemEval-S"
PUBLIC = "the fit halves of LoCoMo, BEAM's 500K tier, LongMemEval-S (shortened), XQuAD and Memora (look-ups by rule)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--store", type=Path, required=True, help="a data folder to fill, keep and use again")
    arguments = parser.parse_args()
    marked = [life for life in data.load_lives(None).training if life.probes]
    with ours.start(arguments.store) as system:
        probes = [list(sets.of_life(system, life)) for life in marked]
        public = sets.public_sets(system, arguments.data)

    written = heads.written_purposes(arguments.data)
    all_heads = heads.fit(marked, written)
    with open_runtime(Settings(data_dir=arguments.store, database_url=None)) as runtime:
        found = {
            name: lines.examples(runtime, all_heads, asked, lines.BUDGETS.get(name, 500))
            for name, asked in public.items()
        }
        # The heads are too sure of the probes that they were fitted on, so each life gets heads that never saw it.
        folds = []
        for fold in range(FOLDS):
            unseen = heads.fit([life for at, life in enumerate(marked) if at % FOLDS != fold], written)
            folds.append(lines.examples(runtime, unseen, (each for some in probes[fold::FOLDS] for each in some), 500))
    found["lives"] = lines.Examples(*map(np.concatenate, zip(*folds, strict=True)))

    np.savez(REQUESTS_FILE.path, **{name: each.astype(np.float16) for name, each in all_heads._asdict().items()})
    REQUESTS_FILE.write_manifest([LIVES, LISTS, QUESTIONS])
    np.savez(WORTH_FILE.path, **lines.fit(found)._asdict())
    WORTH_FILE.write_manifest([LIVES, LISTS, PUBLIC])


if __name__ == "__main__":
    main()
