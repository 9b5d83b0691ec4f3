"""Fit the ranker on the fit halves and write its coefficients into the package.

With --without, a set is left out whole, which shows how the ranker does on a style of text that it never saw.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

import recalld.ranking
from bench.fitting.situations import fit_situations
from bench.fitting.stores import SETS, Stores
from bench.fitting.training import fit
from recalld.inference.embedding import DEFAULT_MODEL

COEFFICIENTS = Path(recalld.ranking.__file__).with_name("ranker.json")
SITUATIONS = COEFFICIENTS.with_name("situations.npy")
EVERY = {"xquad": 4}  # It has many more questions than its weight calls for.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for vectors and stores, about 8 GB")
    parser.add_argument("--without", choices=SETS, nargs="*", default=[], help="sets to leave out, with their variants")
    parser.add_argument("--output", type=Path, default=COEFFICIENTS)
    arguments = parser.parse_args()
    stores = Stores(arguments.data, arguments.cache, DEFAULT_MODEL, "fit")
    if arguments.output == COEFFICIENTS:
        np.save(SITUATIONS, np.vstack(fit_situations(stores.embedder)).astype(np.float16))
    names = [name for name in SETS if not name.startswith(tuple(arguments.without))]
    tasks = {name: stores.tasks(name)[:: EVERY.get(name, 1)] for name in names}
    with stores.database.read() as conn:
        arguments.output.write_text(json.dumps(asdict(fit(conn, tasks)), indent=2) + "\n")
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
