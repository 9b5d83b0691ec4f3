"""PersonaExt (Zhu et al. 2023): utterances with a subject, a relation and an object.

Measure only: fit nothing on it. The `fit` half is there for reading errors.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.datasets.common import Half, half_of, read_json_lines


@dataclass(frozen=True, slots=True)
class Triple:
    text: str
    """Lower case, with spaces around punctuation, as published."""
    subject: str
    relation: str
    object: str


def load(data: Path, half: Half) -> list[Triple]:
    triples = [_triple(triple) for entry in read_json_lines(data, "personaext*.jsonl") for triple in entry["triplets"]]
    # The set names no conversations, so it is split by utterance.
    return [triple for triple in triples if half_of(triple.text) == half]


def _triple(entry: dict[str, Any]) -> Triple:
    tokens = entry["tokens"]
    subject, value = (" ".join(tokens[position] for position in entry[end]) for end in ("head", "tail"))
    return Triple(" ".join(tokens), subject, entry["label"], value)
