"""Fit `language.npy`, which tells from a word's letters which language it is of."""

import re
import unicodedata
from collections import Counter

import numpy as np
import wordfreq
from scipy import sparse, special

from bench.datasets import lives
from recalld.text.language import BUCKETS, ENGLISH, LANGUAGE_FILE, LATIN_LANGUAGES, WEIGHT_STEP, buckets

WORDS_PER_LANGUAGE = 12_000
# Below 1, rarer words count for more than their share, which stands in for the words that no list has.
FREQUENCY_EXPONENT = 0.7
UNACCENTED_SHARE = 0.2
EPOCHS, BATCH, RATE = 6, 4096, 0.25


def chat_english() -> dict[str, float]:
    """Return the frequencies of words in the training lives, which have the slang, typos and tools of a chat."""
    development = {life.name for life in lives.load("fit")}
    fitted = (life for batch in lives.batches(held_out=False) for life in batch if life.name not in development)
    counts = Counter(word for life in fitted for each in life.messages for word in re.findall(r"\b[a-z]+\b", each.text))
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def frequencies(language: str) -> Counter[str]:
    """Return a language's commonest words, also as they are typed without accents."""
    found: Counter[str] = Counter()
    for entry, share in Counter(wordfreq.get_frequency_dict(language, "small")).most_common(WORDS_PER_LANGUAGE):
        for word in re.findall(r"[^\W\d_]+", entry):
            found[word] += share * (1 - UNACCENTED_SHARE)
            found[re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))] += share * UNACCENTED_SHARE
    if language == ENGLISH:
        found.update(chat_english())
    return found


def examples() -> tuple[sparse.csr_array, np.ndarray]:
    """Return each word's buckets, and its weight in each language. Every language weighs the same."""
    by_language = [frequencies(language) for language in LATIN_LANGUAGES]
    words = sorted(set().union(*by_language))
    weights = np.array([[each.get(word, 0) for each in by_language] for word in words], np.float32)
    weights /= weights.sum(axis=0)
    weights *= weights.sum(axis=1, keepdims=True) ** (FREQUENCY_EXPONENT - 1)
    rows = list(map(buckets, words))
    columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    inputs = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), BUCKETS))
    return inputs, weights / weights.sum(axis=1).mean()


def fit(inputs: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Fit a softmax regression by Adagrad."""
    random = np.random.default_rng(0)
    weights = np.zeros((BUCKETS, targets.shape[1]), np.float32)
    squares = np.ones_like(weights)
    for _ in range(EPOCHS):
        for rows in np.array_split(random.permutation(len(targets)), len(targets) // BATCH):
            batch, wanted = inputs[rows], targets[rows]
            gradient = batch.T @ (special.softmax(batch @ weights, axis=1) * wanted.sum(axis=1, keepdims=True) - wanted)
            squares += gradient**2
            weights -= RATE * gradient / np.sqrt(squares)
    return weights


def main() -> None:
    np.save(LANGUAGE_FILE.path, np.round(fit(*examples()) / WEIGHT_STEP).clip(-127, 127).astype(np.int8))
    LANGUAGE_FILE.write_manifest(
        [
            f"wordfreq 3.1 (Robyn Speer, CC BY-SA 4.0): the {WORDS_PER_LANGUAGE:,} commonest words of each language",
            "training/lives, without the development and held-out lives: the frequencies of their words",
        ]
    )


if __name__ == "__main__":
    main()
