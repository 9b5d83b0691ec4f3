"""What scopes and metadata filters cost a query, in CPU time inside the process, on SQLite.

Each scope of one large owner is queried in turn with an owner that holds the same records without any scope.
"""

import time
from dataclasses import replace
from itertools import cycle, islice
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from bench.datasets import locomo
from bench.large_stores import Row, add_rows, embedded
from bench.report import data_parser, print_table
from recalld.schemas.queries import Query
from recalld.services.core.keys import ADMIN_CALLER
from recalld.services.core.runtime import Runtime, open_runtime
from recalld.services.search.service import answer
from recalld.settings import Settings

SHARES = {"a hundredth": 0.01, "a tenth": 0.1, "the rest": 0.89}
BATCH = 100


def fill(runtime: Runtime, pool: list[Row], total: int) -> None:
    """Store the scopes' batches in turn, as chats with several agents would arrive."""
    rows = cycle(pool)
    order = sorted((at / share, name) for name, share in SHARES.items() for at in range(int(total * share) // BATCH))
    for position, (_, scope) in enumerate(order):
        fields = {"session_id": f"s{position}", "external_id": None, "metadata": {"batch": position}}
        batch = [(replace(record, **fields), entry) for record, entry in islice(rows, BATCH)]
        add_rows(runtime.database, scope, batch)
        add_rows(runtime.database, "scoped", [(replace(record, scope=scope), entry) for record, entry in batch])


def milliseconds(runtime: Runtime, questions: list[str], ways: dict[str, dict[str, Any]]) -> dict[str, float]:
    taken: dict[str, list[float]] = {name: [] for name in ways}
    for text in questions:
        for name, fields in ways.items():
            started = time.process_time()
            answer(runtime, ADMIN_CALLER, Query(text=text, touch=False, **fields))
            taken[name].append(time.process_time() - started)
    return {f"{name}, p50 ms": 1000 * median(seconds) for name, seconds in taken.items()}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--questions", type=int, default=50)
    arguments = parser.parse_args()
    chats = locomo.load(arguments.data, arguments.half)[:2]
    questions = [question.text for question in chats[0].questions[: arguments.questions]]
    with TemporaryDirectory() as folder, open_runtime(Settings(data_dir=folder, database_url=None)) as runtime:
        fill(runtime, embedded([turn for chat in chats for turn in chat.turns]), arguments.records)
        rows = []
        for scope, share in SHARES.items():
            ways = {
                "own owner": {"user_id": scope},
                "scope": {"user_id": "scoped", "scopes": [scope]},
                "own owner, $gte admits all": {"user_id": scope, "metadata": {"batch": {"$gte": 0}}},
                "own owner, $in admits few": {"user_id": scope, "metadata": {"batch": {"$in": [0, 1, 2]}}},
            }
            rows.append({"records seen": int(arguments.records * share)} | milliseconds(runtime, questions, ways))
    print_table(f"{len(questions)} questions, in an owner of {arguments.records:,} records", rows)


if __name__ == "__main__":
    main()
