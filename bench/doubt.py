"""How often the verdict is `ambiguous`, over HTTP: on real ties, on questions with one answer, and on lists.

The cases are model-labelled. A tie in which one memory supersedes the other counts as missed.
"""

import argparse

from bench import cases
from bench.report import print_table
from bench.service import serve

SORTS = {"tie": "Real ties", "one": "One answer", "list": "A list, or facts that all hold"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["fit", "report"], default="report", help="tune on `fit` alone")
    half = parser.parse_args().half
    doubted: dict[str, list[bool]] = {sort: [] for sort in SORTS}
    with serve() as service:
        for case in cases.load("doubt", half):
            answer = cases.Store(service.client, cases.parts(case["memories"])).ask(case["question"])
            doubted[case["sort"]].append(answer["verdict"] == "ambiguous")
    print_table(f"Ambiguous verdicts, {half} half", [{"": SORTS[sort]} | cases.share(doubted[sort]) for sort in SORTS])


if __name__ == "__main__":
    main()
