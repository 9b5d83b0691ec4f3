"""SciFact nDCG@10 through the documents API, beside plain searches on the same store.

Each abstract is one Markdown document with its title as the heading, and a document ranks where its best passage does.
With --store, the loaded data is kept and a later run only asks.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from tqdm import tqdm

from bench.datasets import scifact
from bench.datasets.common import Collection
from bench.recall import our_askers
from bench.report import data_parser, print_table
from bench.systems import ours

DEPTH = 10
PASSAGES = 20


def load(system: ours.Recalld, collection: Collection) -> None:
    for document in tqdm(collection.documents, desc="EventWrite", unit="document", disable=None):
        text = f"# {' '.join(document.title.split())}\n\n{document.text}"
        system.client.post("/v1/documents", {"user_id": collection.id, "name": document.id, "text": text})


def ndcg(found: Sequence[str], relevant: frozenset[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(DEPTH)]
    reached = sum(gain for gain, document in zip(gains, dict.fromkeys(found), strict=False) if document in relevant)
    return reached / sum(gains[: len(relevant)])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--store", type=Path, help="a data folder to keep and use again")
    arguments = parser.parse_args()
    collection = scifact.load(arguments.data, arguments.half)
    with ours.start(arguments.store) as system:
        load(system, collection)
        rows = [
            {
                "": name,
                "nDCG@10": 100 * mean(ndcg(ask(collection.id, q, PASSAGES), q.evidence) for q in collection.questions),
            }
            for name, ask in our_askers(system).items()
        ]
    print_table(f"SciFact, {scifact.SPLITS[arguments.half]} split, {len(collection.questions)} claims", rows)


if __name__ == "__main__":
    main()
