"""Rebuild a reader and its first stage from the marked lives. It takes some hours on one core."""

import argparse
import random
from functools import partial
from pathlib import Path

import torch

from recalld.inference.embedding import BUILT_IN_MODELS, DEFAULT_MODEL
from recalld.understanding.reader import chosen_for, load_reader
from recalld.understanding.reader.english import EnglishNetwork
from recalld.understanding.reader.multilingual import MultilingualNetwork
from recalld.understanding.reader.network import pieces
from recalld.understanding.rivals import rivals_file
from training.marks import Life
from training.reader import data, examples, export, fitting, rivals
from training.reader.multilingual import UpperHalf
from training.reader.network import from_base_model

LIVES = "training/lives, without the held_out batches and each sixteenth life"
LANGUAGES = "training/languages, without the held_out batches and each sixteenth life"
WRITTEN = "training/reader/sentences.tsv and pairs/, and the fitting and development pairs in bench/labelled"
PUBLIC = "training/public: labels for the fit halves of LongMemEval and Memora"
# The shares of the lives that an epoch of the multilingual reader draws. There are far more in English.
ENGLISH_SHARE, OTHERS_SHARE = 0.09, 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=BUILT_IN_MODELS, default=DEFAULT_MODEL)
    parser.add_argument("--data", type=Path, help="the folder of public data sets, to use training/public too")
    parser.add_argument("--checkpoints", type=Path, default=Path(".reader"), help="a run goes on from what is there")
    parser.add_argument("--epochs", type=int, default=12)
    options = parser.parse_args()

    torch.manual_seed(0)
    is_english = options.model == DEFAULT_MODEL
    train = _train_english if is_english else _train_multilingual
    train(data.load_lives(options.data).training, options.checkpoints / options.model, options.epochs)
    used = [LIVES, WRITTEN, *([PUBLIC] if options.data else []), *([] if is_english else [LANGUAGES])]
    (EnglishNetwork if is_english else MultilingualNetwork).files.write_manifest(used)
    with chosen_for(options.model):
        rivals.fit(data.load_lives(None, english=is_english).training, options.model)
        rivals_file().write_manifest([LIVES if is_english else LANGUAGES])


def _train_english(lives: list[Life], checkpoints: Path, epochs: int) -> None:
    network, tokenizer = from_base_model(message.text for life in lives for message in life.messages)
    fitting.fit(network, partial(examples.epoch, partial(pieces, tokenizer), lives), checkpoints, epochs)
    export.export(network, tokenizer, EnglishNetwork.files.path)


def _train_multilingual(english: list[Life], checkpoints: Path, epochs: int) -> None:
    network = UpperHalf()

    def make_examples(rng: random.Random) -> list[examples.Example]:
        others = data.load_lives(None, english=False).training
        return [
            *examples.epoch(network.lower.tokenize, english, rng, ENGLISH_SHARE, teacher=load_reader()),
            *examples.epoch(network.lower.tokenize, others, rng, OTHERS_SHARE),
        ]

    fitting.fit(network, make_examples, checkpoints, epochs)
    network.export(MultilingualNetwork.files.path)


main()
