"""Whether the default context has the cell that a question asks for, in its row and with its column's name.

Each half has 200 model-labelled questions on five tables. Each format gets an owner with all five, and
every fifth question. In a question, {0} stands for the first value of its row. `--rows` asks about one long CSV.
"""

import argparse
import time
from collections import defaultdict
from contextlib import closing
from itertools import cycle
from random import Random

from bench import cases
from bench.datasets.tables import SAMPLES, Sample, parts
from bench.report import print_table
from bench.service import KEY, serve
from recalld import Client
from tests.sample_files import TABLE_BUILDERS

FORMATS = ("xlsx", "docx", "pdf", "html", "csv")


def post(client: Client, owner: str, name: str, sample: Sample, format: str) -> None:
    # CSV has no merged cells, so whoever saves one repeats the value.
    rows = sample._replace(merges_first_column=False).as_saved if format == "csv" else sample.as_saved
    file = {"file": (f"{name}.{format}", TABLE_BUILDERS[format](rows))}
    document = client.request("POST", "/v1/documents", data={"user_id": owner}, files=file).json()
    while client.get_document(document["id"]).status == "processing":
        time.sleep(0.5)


def has_cell(client: Client, owner: str, sample: Sample, case: dict[str, str], row: list[str]) -> bool:
    """Whether one line of the context, or one passage in it, has both the column names and the whole row."""
    assert case["column"] in sample.columns
    question = case["question"].format(*row)
    block = client.request("POST", "/v1/context", json={"user_id": owner, "text": question, "touch": False}).json()
    wanted = [" ".join(f"| {' | '.join(values)} |".split()) for values in (sample.columns, row)]
    found = any(all(line in " ".join(entry.split()) for line in wanted) for entry in block["text"].split("\n- "))
    if not found:
        print(f"Missed in {owner}: {question}")
    return found


def run_formats(client: Client, questions: list[dict[str, str]]) -> None:
    samples = {name: SAMPLES[name]() for name in dict.fromkeys(case["table"] for case in questions)}
    hits = defaultdict(list)
    for format in FORMATS:
        for name, sample in samples.items():
            post(client, format, name, sample, format)
    for case, format in zip(questions, cycle(FORMATS)):
        sample = samples[case["table"]]
        found = has_cell(client, format, sample, case, sample.rows[int(case["row"])])
        for group in (format, case["table"], "all"):
            hits[group].append(found)
    print_table(
        "The cell is in the context", [{"": each, **cases.share(hits[each])} for each in (*FORMATS, *samples, "all")]
    )


def run_long(client: Client, questions: list[dict[str, str]], rows: int) -> None:
    sample, random, started = parts(rows), Random(0), time.perf_counter()
    post(client, "long", "parts", sample, "csv")
    seconds = time.perf_counter() - started
    asked = (case for case in questions if case["table"] == "parts")
    found = cases.share(has_cell(client, "long", sample, case, random.choice(sample.rows)) for case in asked)
    print_table("The cell is in the context", [{"rows": rows, "seconds to store": seconds, **found}])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, help="the length of the one table")
    parser.add_argument("--half", choices=["fit", "report"], default="report", help="tune on `fit` alone")
    arguments = parser.parse_args()
    rows, questions = arguments.rows, cases.load("tables", arguments.half)
    with serve() as service, closing(Client(service.url, KEY, timeout=None)) as client:
        run_long(client, questions, rows) if rows else run_formats(client, questions)


if __name__ == "__main__":
    main()
