"""Fits the model that tells a change from an addition, and writes its weights into the package.

It learns from model-labelled pairs, and from facts captured from the fit halves of LoCoMo, LongMemEval and Memora.
"""

import json
import zlib
from collections import Counter, defaultdict

import numpy as np

from bench.report import data_parser, print_table
from recalld.understanding.changes.compare import is_worth_asking, outcome_at
from recalld.understanding.changes.features import features_of
from recalld.understanding.changes.model import WEIGHTS, ChangeModel
from training.rules.change_examples import Example, examples

NETWORKS, UNITS, STEPS, RATE, PENALTY = 4, 12, 250, 0.02, 5.0
WITHOUT_VECTORS_WEIGHT = 0.2
LEAST_FEATURE_COUNT = 10
FOLDS = 5


def without_vectors(example: Example) -> Example:
    """As it is seen under another embedding model."""
    return example._replace(pair=example.pair._replace(cosine=None), weight=example.weight * WITHOUT_VECTORS_WEIGHT)


def fit(train: list[Example]) -> ChangeModel:
    """The mean of a few networks, which is one wider network, varies less than any of them."""
    train = train + [without_vectors(each) for each in train]
    features = [features_of(each.pair) for each in train]
    counts = Counter(name for each in features for name, value in each.items() if value)
    names = sorted(name for name, count in counts.items() if count >= LEAST_FEATURE_COUNT)
    blank = ChangeModel({name: row for row, name in enumerate(names, 1)}, None, None)
    inputs = np.stack([blank.inputs(each) for each in features])
    labels, weights = np.array([(each.is_change, each.weight) for each in train], np.float32).T
    networks = [_descend(inputs, labels, weights, seed) for seed in range(NETWORKS)]
    hidden, output = (np.hstack(layers) for layers in zip(*networks, strict=True))
    return ChangeModel(blank.rows, hidden, output / NETWORKS)


def _descend(inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> list[np.ndarray]:
    """Adam on the weighted log loss with a ridge penalty."""
    random = np.random.default_rng(seed)
    layers = [random.normal(0, 0.1, shape).astype(np.float32) for shape in ((inputs.shape[1], UNITS), UNITS)]
    means, squares = [0.0, 0.0], [0.0, 0.0]
    for step in range(1, STEPS + 1):
        for at, gradient in enumerate(_gradients(ChangeModel({}, *layers), inputs, labels, weights)):
            means[at] = 0.9 * means[at] + 0.1 * gradient
            squares[at] = 0.99 * squares[at] + 0.01 * gradient**2
            layers[at] -= RATE * means[at] / (np.sqrt(squares[at] / (1 - 0.99**step)) + 1e-6)
    return layers


def _gradients(model: ChangeModel, inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    units, errors = np.maximum(inputs @ model.hidden, 0), weights * (model.chances(inputs) - labels)
    of_hidden = inputs.T @ (np.outer(errors, model.output) * (units > 0))
    return [of_hidden + PENALTY * model.hidden, errors @ units + PENALTY * model.output]


def cross_validated(everything: list[Example]) -> list[tuple[Example, ChangeModel]]:
    """Each example with a model that never saw its topic."""
    folds = [zlib.crc32(each.topic.encode()) % FOLDS for each in everything]
    models = [fit([each for each, own in zip(everything, folds, strict=True) if own != fold]) for fold in range(FOLDS)]
    return [(each, models[fold]) for each, fold in zip(everything, folds, strict=True)]


def outcomes(tests: list[tuple[Example, ChangeModel]]) -> list[dict[str, object]]:
    counts = defaultdict(Counter)
    for example, model in tests:
        chance = float(model.chances(model.inputs(features_of(example.pair))))
        counts[example.source, example.is_change][outcome_at(chance, example.pair).relation] += 1
    return [
        {"source": source, "label": "change" if is_change else "addition", "pairs": count.total()}
        | {f"{relation} %": 100 * count[relation] / count.total() for relation in ("replace", "dispute")}
        for (source, is_change), count in sorted(counts.items())
    ]


def save(model: ChangeModel) -> None:
    def row(values: np.ndarray) -> str:
        return json.dumps([round(value, 3) + 0 for value in values.tolist()], separators=(",", ":"))

    features = ",\n".join(f'"{name}": {row(model.hidden[at])}' for name, at in model.rows.items())
    text = f'{{"output": {row(model.output)},\n"bias": {row(model.hidden[0])},\n"features": {{\n{features}\n}}}}\n'
    WEIGHTS.write_text(text, encoding="utf-8")


def main() -> None:
    everything = [each for each in examples(data_parser(__doc__).parse_args().data) if is_worth_asking(each.pair)]
    save(fit(everything))
    tests = cross_validated(everything)
    print_table("The pairs that reach the model, cross-validated by topic", outcomes(tests))
    print_table("The same without vectors", outcomes([(without_vectors(each), model) for each, model in tests]))


if __name__ == "__main__":
    main()
