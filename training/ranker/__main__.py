"""Fit the ranker on the fit halves and write its coefficients into the package.

With --without, a set is left out whole, which shows how the ranker does on a style of text that it never saw.
"""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from recalld.inference.embedding import DEFAULT_MODEL
from recalld.ranking.ranker import RANKER_FILE
from recalld.ranking.situations import SITUATIONS_FILE
from training.ranker.fitting import fit
from training.ranker.provenance import SITUATIONS_DATA, ranker_data
from training.ranker.situations import fit_situations
from training.ranker.stores import SETS, Stores

EVERY = {"xquad": 4}  # It has many more questions than its weight calls for.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for vectors and stores, about 8 GB")
    parser.add_argument("--without", choices=SETS, nargs="*", default=[], help="sets to leave out, with their variants")
    parser.add_argument("--output", type=Path, default=RANKER_FILE.path)
    arguments = parser.parse_args()
    stores = Stores(arguments.data, arguments.cache, DEFAULT_MODEL, "fit")
    if arguments.output == RANKER_FILE.path:
        np.save(SITUATIONS_FILE.path, np.vstack(fit_situations(stores.embedder)).astype(np.float16))
        SITUATIONS_FILE.write_manifest(SITUATIONS_DATA)
    names = [name for name in SETS if not name.startswith(tuple(arguments.without))]
    tasks = {name: stores.tasks(name)[:: EVERY.get(name, 1)] for name in names}
    with stores.database.read() as conn:
        arguments.output.write_text(json.dumps(asdict(fit(conn, tasks)), indent=2) + "\n")
    replace(RANKER_FILE, path=arguments.output).write_manifest(ranker_data(names))
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
