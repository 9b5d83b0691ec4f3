"""SciFact (Wadden et al. 2020) in BEIR's form: claims, and the abstracts that bear on them."""

import csv
from collections import defaultdict
from pathlib import Path

from bench.datasets.common import Collection, Document, Half, Question, open_text, read_json_lines

SPLITS = {"fit": "train", "report": "test"}


def load(data: Path, half: Half) -> Collection:
    folder = data / "scifact"
    documents = [Document(row["_id"], row["text"], row["title"]) for row in read_json_lines(folder, "corpus.jsonl")]
    claims = {row["_id"]: row["text"] for row in read_json_lines(folder, "queries.jsonl")}
    questions = [Question(claims[claim], frozenset(ids)) for claim, ids in _judgements(folder, half).items()]
    return Collection("scifact", documents, questions)


def _judgements(folder: Path, half: Half) -> dict[str, set[str]]:
    judgements = defaultdict(set)
    with open_text(folder, f"**/*{SPLITS[half]}.tsv") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            judgements[row["query-id"]].add(row["corpus-id"])
    return judgements
