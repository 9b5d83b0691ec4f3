"""Lists the terms that name nothing one can be allergic to, and writes them into the package.

It learns from the model-labelled words in labelled/allergens.tsv, and judges the embedding model's vocabulary.
"""

import textwrap
from pathlib import Path

import numpy as np

from recalld.text.terms import terms
from recalld.understanding.facts import safety
from training.rules.fit_worth import read_labels, term_vectors

LIST = Path(safety.__file__).with_name("intangibles.txt")
RIDGE = 10.0
INTANGIBLE_BELOW = -0.4


def intangibles(vectors: dict[str, np.ndarray]) -> list[str]:
    """The terms that a ridge regression on their vectors puts well on the side of what nobody can be allergic to."""
    rows = read_labels("allergens.tsv")
    sides = {term: 2 * int(row["tangible"]) - 1 for row in rows for term in terms(row["words"]) if term in vectors}
    known = np.stack([vectors[term] for term in sides])
    direction = known.T @ np.linalg.solve(known @ known.T + RIDGE * np.eye(len(known)), list(sides.values()))
    return sorted(term for term, vector in vectors.items() if sides.get(term, vector @ direction) < INTANGIBLE_BELOW)


def main() -> None:
    found = intangibles(term_vectors(row["words"] for row in read_labels("allergens.tsv")))
    LIST.write_text(textwrap.fill(" ".join(found), 120) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
