"""Fits the model that decides which remarks are worth keeping, and writes its weights into the package.

It learns from the fit halves of LongMemEval, LoCoMo and Memora: from model-labelled remarks, which labelled/worth.tsv
names by digest, from Memora's sessions without a memory, and from the sentences in labelled/worth_written.tsv.
"""

import csv
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.datasets import locomo, longmemeval, memora
from bench.datasets.common import Turn
from bench.report import data_parser, print_table
from recalld.language.facts import worth
from recalld.language.facts.own_words import own_words
from recalld.language.facts.remarks import remarks

LABELS = Path(__file__).with_name("labelled")
WEIGHTS = Path(worth.__file__).with_name("worth.json")
LEAST_WORD_COUNT = 4
LEAST_FEATURE_COUNT = 2
PENALTY = 1.0
SMALL_TALK_WEIGHT = 0.15
FOLDS = 5


@dataclass(frozen=True)
class Example:
    source: str
    text: str
    keep: bool
    weight: float = 1.0


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def read_labels(name: str) -> list[dict[str, str]]:
    with (LABELS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def examples(data: Path) -> list[Example]:
    labels = {row["digest"]: row["keep"] == "1" for row in read_labels("worth.tsv")}
    sessions = [session for persona in memora.load(data, "fit") for session in persona.sessions]
    sources = {
        "LongMemEval": [turn for chat in longmemeval.load(data, "fit") for turn in chat.turns],
        "LoCoMo": [turn for chat in locomo.load(data, "fit") for turn in chat.turns],
        "Memora": [turn for session in sessions for turn in session.turns],
    }
    found = [Example("written", row["text"], row["keep"] == "1") for row in read_labels("worth_written.tsv")]
    for source, turns in sources.items():
        found += [Example(source, text, labels.pop(key)) for key, text in _remarks(turns) if key in labels]
    small_talk = dict(_remarks(turn for session in sessions if session.type == "no_memory" for turn in session.turns))
    return found + [Example("small talk", text, False, SMALL_TALK_WEIGHT) for text in small_talk.values()]


def _remarks(turns: Iterable[Turn]) -> Iterator[tuple[str, str]]:
    for text in (own_words(turn.text) for turn in turns if turn.role == "user"):
        for remark in remarks(text):
            if not remark.asks:
                yield digest(text[slice(*remark.head)]), text[slice(*remark.span)]


def fit(train: list[Example]) -> dict[str, float]:
    counts = Counter(word.lower() for each in train if each.weight == 1 for word in set(worth.words(each.text)))
    vocabulary = {word for word, count in counts.items() if count >= LEAST_WORD_COUNT and word[-1].isalpha()}
    rows = [worth.features(each.text, vocabulary) for each in train]
    seen = Counter(feature for row in rows for feature in row)
    names = sorted(feature for feature, count in seen.items() if count >= LEAST_FEATURE_COUNT)
    weights = _descend(rows, {name: at for at, name in enumerate(names)}, train)
    # A word stays however small its weight: being listed is what makes it common.
    return {n: round(w, 2) for n, w in zip(names, weights.tolist(), strict=True) if abs(w) >= 0.04 or n in vocabulary}


def _descend(rows: list[set[str]], columns: dict[str, int], train: list[Example]) -> np.ndarray:
    """Adagrad on the weighted log loss with a ridge penalty."""
    row, column = np.array(sorted((at, columns[n]) for at, names in enumerate(rows) for n in names if n in columns)).T
    truth, importance = np.array([(each.keep, each.weight) for each in train]).T
    weights, squares = np.zeros(len(columns)), np.full(len(columns), 1e-9)
    for _ in range(400):
        errors = importance * (1 / (1 + np.exp(-np.bincount(row, weights[column], len(rows)))) - truth)
        gradient = np.bincount(column, errors[row], len(columns)) + PENALTY * weights
        squares += gradient**2
        weights -= 0.3 * gradient / np.sqrt(squares)
    return weights


def validate(source: str, everything: list[Example]) -> dict[str, object]:
    """Precision and recall on one source: by folds, and with that source left out whole."""
    own = [each for each in everything if each.source == source]
    others = [each for each in everything if each.source != source]
    folded = []
    for fold in range(FOLDS):
        folded += _predict(fit(others + [each for at, each in enumerate(own) if at % FOLDS != fold]), own[fold::FOLDS])
    row: dict[str, object] = {"source": source, "remarks": len(own)}
    for name, pairs in {"folds": folded, "left out": _predict(fit(others), own)}.items():
        right = sum(kept and keep for kept, keep in pairs)
        row[f"precision, {name}"] = 100 * right / sum(kept for kept, _ in pairs)
        row[f"recall, {name}"] = 100 * right / sum(keep for _, keep in pairs)
    return row


def _predict(weights: dict[str, float], test: list[Example]) -> list[tuple[bool, bool]]:
    return [(sum(weights.get(name, 0) for name in worth.features(each.text, weights)) > 0, each.keep) for each in test]


def main() -> None:
    everything = examples(data_parser(__doc__).parse_args().data)
    WEIGHTS.write_text(json.dumps(fit(everything), indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
    sources = ("LongMemEval", "LoCoMo", "Memora", "written")
    print_table("Remarks kept at even odds, %", [validate(source, everything) for source in sources])


if __name__ == "__main__":
    main()
