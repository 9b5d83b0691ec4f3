"""Fit the ranker on the fit halves and write its coefficients into the package. Then run `training.context`.

The coefficients shrink towards those in the package, so what a set taught is kept though --without leaves it out.
With --afresh they shrink towards zero, and such a set shows how the ranker does on a style that it never saw.
"""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from recalld.inference.embedding import DEFAULT_MODEL
from recalld.ranking.ranker import RANKER_FILE, Ranker
from recalld.ranking.tuning import Tuning
from training.context import heads
from training.context.lives import split_for
from training.ranker import fitting
from training.ranker.provenance import described
from training.ranker.stores import open_stores

# These have more questions than their weight calls for.
EVERY = {"locomo-unnamed": 2}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for vectors and stores")
    parser.add_argument("--without", choices=fitting.IMPORTANCE, nargs="*", default=[], help="also their variants")
    parser.add_argument("--afresh", action="store_true", help="do not start from the coefficients in the package")
    parser.add_argument("--output", type=Path, default=RANKER_FILE.path)
    arguments = parser.parse_args()
    names = [name for name in fitting.IMPORTANCE if not name.startswith(tuple(arguments.without))]
    last, lives = fitting.last_fitted(), split_for(DEFAULT_MODEL)
    with open_stores(
        arguments.data, arguments.cache, DEFAULT_MODEL, "fit", lives.stored, Tuning(None, last, None)
    ) as stores:
        unseen = heads.fit(stores.runtime.embedder.embed, lives.others, heads.written_purposes(arguments.data))
        tasks = {name: stores.tuned(heads=unseen).tasks(name, EVERY.get(name, 1)) for name in names}
        with stores.runtime.database.read() as conn:
            examples = fitting.examples(conn, tasks, last)
            starts = (dict.fromkeys(each, 0.0) if arguments.afresh else each for each in (last.quick, last.full))
            # The other passages are too easy to say how far terms and meaning count in one.
            kept = () if arguments.afresh or "scifact" in names else ("meaning.in_passage", "terms.in_passage")
            ranker = Ranker(*(fitting.fit_weights(examples, start, kept) for start in starts), {}, {})
            outcomes = fitting.outcomes(conn, tasks, ranker)
    anything_fits, answers = fitting.fit_anything_fits(outcomes, is_aided=False), fitting.fit_answers(outcomes)
    fields = asdict(replace(ranker, anything_fits_unaided=anything_fits, answers=answers))
    arguments.output.write_text(json.dumps({name: each for name, each in fields.items() if each}, indent=2) + "\n")
    start = (
        []
        if arguments.afresh
        else ["shrunk towards the coefficients before, which were fitted on SciFact and Memora too"]
    )
    replace(RANKER_FILE, path=arguments.output).write_manifest([*described(names), *start])
    print(f"Wrote {arguments.output}")


if __name__ == "__main__":
    main()
