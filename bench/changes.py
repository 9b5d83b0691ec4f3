"""Changing facts: is the old one retired, does the new one rank first, and are additions left alone?"""

from collections import Counter, defaultdict

from bench.cases import read_labelled
from bench.report import data_parser, print_table
from bench.service import serve

SETS = {
    "fit": ["pairs_development", "pairs_casual_development"],
    "report": ["pairs_held_out", "pairs_unseen", "pairs_casual_held_out"],
}
OUTCOMES = ("superseded", "disputed", "repeat", "both stay")


def outcome_of(client, owner, pair):
    earlier = client.post("/v1/memories", {"user_id": owner, "text": pair["earlier"]})
    later = client.post("/v1/memories", {"user_id": owner, "text": pair["later"]})
    earlier = client.get(f"/v1/memories/{earlier['id']}")
    if later["id"] == earlier["id"]:
        return "repeat"
    return (
        "superseded" if earlier["status"] == "superseded" else "disputed" if earlier["disputed_with"] else "both stay"
    )


def new_is_first(client, owner, pair):
    results = client.post("/v1/queries", {"user_id": owner, "text": pair["question"]})["results"]
    return bool(results) and results[0]["text"] == pair["later"]


def measure(client, name):
    counts = defaultdict(Counter)
    for number, pair in enumerate(read_labelled(name)):
        owner = f"{name}-{number}"
        found = Counter({"pairs": 1, outcome_of(client, owner, pair): 1})
        found["new first"] = bool(pair["question"]) and new_is_first(client, owner, pair)
        for label in (pair["label"], "all changes") if pair["question"] else (pair["label"],):
            counts[label] += found
    return [_row(label, counts[label]) for label in sorted(counts)]


def _row(label, count):
    shares = {f"{name} %": 100 * count[name] / count["pairs"] for name in (*OUTCOMES, "new first")}
    return {"label": label, "pairs": count["pairs"]} | shares | ({} if "change" in label else {"new first %": None})


def main():
    arguments = data_parser(__doc__).parse_args()
    with serve() as service:
        for name in SETS[arguments.half]:
            print_table(name, measure(service.client, name))


if __name__ == "__main__":
    main()
