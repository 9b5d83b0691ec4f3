"""Rebuild the reader and its first stage from the marked lives. It takes some hours on one core."""

import argparse
from pathlib import Path

from recalld.understanding.reader.network import READER_FILES
from recalld.understanding.rivals import RIVALS_FILE
from training.reader import data, export, fitting, rivals

LIVES = "training/lives, without the held_out batches and each sixteenth life"
WRITTEN = "training/reader/sentences.tsv and pairs/, and the fitting and development pairs in bench/labelled"
PUBLIC = "training/public: labels for the fit halves of LongMemEval and Memora"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of public data sets, to use training/public too")
    parser.add_argument("--checkpoints", type=Path, default=Path(".reader"), help="a run goes on from what is there")
    parser.add_argument("--epochs", type=int, default=12)
    options = parser.parse_args()

    lives = data.load_lives(options.data).training
    network, tokenizer = fitting.fit(lambda: lives, options.checkpoints, options.epochs)
    export.export(network, tokenizer, READER_FILES.path)
    READER_FILES.write_manifest([LIVES, WRITTEN, *([PUBLIC] if options.data else [])])
    rivals.fit(data.load_lives(None).training)
    RIVALS_FILE.write_manifest([LIVES])


main()
