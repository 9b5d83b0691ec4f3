"""Fits the model that decides which remarks are worth keeping, and writes its weights into the package.

It learns from the fit halves of LongMemEval, LoCoMo and Memora: from model-labelled remarks, which labelled/worth.tsv
names by digest, from Memora's and LongMemEval's own marks, and from the sentences in labelled/worth_written.tsv.
"""

import csv
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from bench.datasets import locomo, longmemeval, memora
from bench.datasets.common import Turn
from bench.report import data_parser, print_table
from recalld.inference.embedding import DEFAULT_MODEL, load_embedder
from recalld.text.terms import terms
from recalld.understanding.facts import keep_score as worth
from recalld.understanding.facts.casual import written_out
from recalld.understanding.facts.own_words import own_words
from recalld.understanding.facts.remarks import remarks

LABELS = Path(__file__).with_name("labelled")
WEIGHTS = Path(worth.__file__).with_name("worth.json")
LEAST_WORD_COUNT = 4
LEAST_FEATURE_COUNT = 2
LEAST_LEANING = 0.4
VECTOR_SCALE = 3.5
PENALTY = 1.2
MARK_WEIGHTS = {"Memora": 0.3, "LongMemEval": 0.9}
WRITTEN_WEIGHT = 2.0
LOWER_CASE_SHARE = 0.3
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
    found = [
        Example("written", written_out(row["text"]), row["keep"] == "1", WRITTEN_WEIGHT)
        for row in read_labels("worth_written.tsv")
    ]
    for source, turns in sources.items():
        found += [Example(source, text, labels.pop(key)) for key, text in _remarks(turns) if key in labels]
    small_talk = dict(_remarks(turn for session in sessions if session.type == "no_memory" for turn in session.turns))
    found += [Example("Memora", text, False, MARK_WEIGHTS["Memora"]) for text in small_talk.values()]
    return found


def marked_turns(data: Path) -> list[tuple[str, list[str]]]:
    """The source and the remarks of each turn that is marked as holding a fact. No mark says which remark holds it."""
    sessions = (session for persona in memora.load(data, "fit") for session in persona.sessions)
    turns = [("Memora", turn) for session in sessions for turn in session.turns if turn.states_fact]
    for chat in longmemeval.load(data, "fit"):
        evidence = {turn for question in chat.questions for turn in question.evidence}
        turns += [("LongMemEval", turn) for turn in chat.turns if turn.id in evidence]
    return [(source, texts) for source, turn in turns if (texts := [text for _, text in _remarks([turn])])]


def with_marked(
    labelled: list[Example], marked: list[tuple[str, list[str]]], vectors: dict[str, np.ndarray]
) -> list[Example]:
    """Adds the remark of each marked turn that a first model likes best."""
    first = fit(labelled, vectors)
    best = {(source, max(texts, key=first.log_odds)) for source, texts in marked}
    return labelled + [Example(source, text, True, MARK_WEIGHTS[source]) for source, text in sorted(best)]


def _remarks(turns: Iterable[Turn]) -> Iterator[tuple[str, str]]:
    for text in (own_words(turn.text) for turn in turns if turn.role == "user"):
        for remark in remarks(text):
            if not remark.asks:
                yield digest(text[slice(*remark.head)]), written_out(text[slice(*remark.span)])


def _also_in_lower_case(train: list[Example]) -> list[Example]:
    """Many people type no capitals, and the model must not need them to see a name."""
    lowered = [
        replace(each, text=written_out(each.text.lower()), weight=each.weight * LOWER_CASE_SHARE) for each in train
    ]
    return train + [
        low for each, low in zip(train, lowered, strict=True) if each.weight >= 1 and low.text[1:] != each.text[1:]
    ]


def term_vectors(texts: Iterable[str]) -> dict[str, np.ndarray]:
    """A centred vector for each term of these texts and of the default embedding model's vocabulary."""
    vocabulary = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json")).get_vocab()
    words = {
        word for text in (*vocabulary, *texts) for word in text.lower().split() if word.isascii() and word.isalpha()
    }
    shortest = {
        term: word for word in sorted(words, key=lambda w: (-len(w), w)) for term in terms(word) if len(word) > 2
    }
    vectors = load_embedder(DEFAULT_MODEL).embed(list(shortest.values()))
    return dict(zip(shortest, VECTOR_SCALE * (vectors - vectors.mean(axis=0)), strict=True))


def fit(train: list[Example], vectors: dict[str, np.ndarray]) -> worth.Model:
    counts = Counter(word.lower() for each in train if each.weight >= 1 for word in set(worth.words(each.text)))
    vocabulary = {word for word, count in counts.items() if count >= LEAST_WORD_COUNT and word[-1].isalpha()}
    train = _also_in_lower_case(train)
    rows = [worth.features(each.text, vocabulary) for each in train]
    seen = Counter(feature for row in rows for feature in row)
    names = sorted(feature for feature, count in seen.items() if count >= LEAST_FEATURE_COUNT)
    dense = np.stack([_mean_vector(each.text, vectors) for each in train])
    weights, direction = _descend(rows, {name: at for at, name in enumerate(names)}, dense, train)
    leanings = {term: round(float(vector @ direction), 1) for term, vector in vectors.items()}
    # A word stays however small its weight: being listed is what makes it common.
    kept = {n: round(w, 2) for n, w in zip(names, weights.tolist(), strict=True) if abs(w) >= 0.04 or n in vocabulary}
    return worth.Model(kept, {term: value for term, value in leanings.items() if abs(value) >= LEAST_LEANING})


def _mean_vector(text: str, vectors: dict[str, np.ndarray]) -> np.ndarray:
    found, zero = terms(text), np.zeros_like(next(iter(vectors.values())))
    return sum((vectors.get(term, zero) for term in found), zero) / max(len(found), 1)


def _descend(
    rows: list[set[str]], columns: dict[str, int], dense: np.ndarray, train: list[Example]
) -> list[np.ndarray]:
    """Adagrad on the weighted log loss with a ridge penalty. Gives the sparse weights and the dense ones."""
    row, column = np.array(sorted((at, columns[n]) for at, names in enumerate(rows) for n in names if n in columns)).T
    truth, importance = np.array([(each.keep, each.weight) for each in train]).T
    dense, weights, squares = dense.astype(float), np.zeros(len(columns) + dense.shape[1]), 1e-9
    for _ in range(250):
        log_odds = np.bincount(row, weights[column], len(rows)) + dense @ weights[len(columns) :]
        errors = importance * ((1 + np.tanh(log_odds / 2)) / 2 - truth)
        gradient = np.concatenate([np.bincount(column, errors[row], len(columns)), errors @ dense]) + PENALTY * weights
        squares += gradient**2
        weights -= 0.3 * gradient / np.sqrt(squares)
    return np.split(weights, [len(columns)])


def validate(source: str, everything: list[Example], vectors: dict[str, np.ndarray]) -> dict[str, object]:
    """Precision and recall on one source: by folds, and with that source left out whole."""
    own = [each for each in everything if each.source == source and each.weight >= 1]
    others = [each for each in everything if each.source != source]
    folded = []
    for fold in range(FOLDS):
        train = others + [each for at, each in enumerate(own) if at % FOLDS != fold]
        folded += _predict(fit(train, vectors), own[fold::FOLDS])
    row: dict[str, object] = {"source": source, "remarks": len(own)}
    for name, pairs in {"folds": folded, "left out": _predict(fit(others, vectors), own)}.items():
        right = sum(kept and keep for kept, keep in pairs)
        row[f"precision, {name}"] = 100 * right / sum(kept for kept, _ in pairs)
        row[f"recall, {name}"] = 100 * right / sum(keep for _, keep in pairs)
    return row


def _predict(model: worth.Model, test: list[Example]) -> list[tuple[bool, bool]]:
    return [(model.log_odds(each.text) > 0, each.keep) for each in test]


def save(model: worth.Model) -> None:
    parts = {}
    for part, values in model._asdict().items():
        ordered = groupby(sorted(values, key=lambda name: (values[name], name)), key=values.get)
        parts[part] = {str(value + 0.0): "|".join(names) for value, names in ordered}
    WEIGHTS.write_text(json.dumps(parts, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    data = data_parser(__doc__).parse_args().data
    labelled = examples(data)
    vectors = term_vectors(each.text for each in labelled)
    everything = with_marked(labelled, marked_turns(data), vectors)
    save(fit(everything, vectors))
    sources = ("LongMemEval", "LoCoMo", "Memora", "written")
    print_table("Remarks kept at even odds, %", [validate(source, everything, vectors) for source in sources])


if __name__ == "__main__":
    main()
