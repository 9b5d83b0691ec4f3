"""Whether a context block holds the evidence when there is some, and nothing but pins when there is none, over HTTP.

The requests are model-labelled, and each goes to its owner's short facts. Those without evidence go to every owner and
to each LoCoMo chat, beside LoCoMo's own questions, which count when the block holds at least one evidence turn.
"""

from collections import defaultdict
from statistics import mean
from typing import Any

from bench import cases
from bench.datasets import locomo
from bench.datasets.common import Chat, Question
from bench.recall import load_chats
from bench.report import data_parser, print_table
from bench.systems import ours


def only_pins(context: dict[str, Any]) -> bool:
    return all(item["pinned"] for item in context["items"])


def holds(context: dict[str, Any], evidence: str) -> bool:
    return any(item["text"] == evidence for item in context["items"])


def context_of(system: ours.Recalld, chat: Chat, text: str) -> dict[str, Any]:
    now = chat.turns[-1].occurred_at
    return system.client.post("/v1/context", {"user_id": chat.id, "text": text, "touch": False, "now": str(now)})


def holds_a_turn(system: ours.Recalld, chat: Chat, question: Question) -> bool:
    return bool(question.recall(system.credit(context_of(system, chat, question.text)["items"])))


def stores_of(system: ours.Recalld, requests: list[dict[str, str]]) -> dict[str, cases.Store]:
    facts = defaultdict(list)
    for case in requests:
        facts[case["owner"]].append(case["evidence"])
    return {owner: cases.Store(system.client, texts) for owner, texts in facts.items()}


def run_facts(system: ours.Recalld, requests: list[dict[str, str]], off_topic: list[str]) -> None:
    stores = stores_of(system, requests)
    contexts = [(stores[case["owner"]].context(case["request"]), case["evidence"]) for case in requests]
    found = cases.share(holds(context, fact) for context, fact in contexts)
    empty = cases.share(only_pins(store.context(text)) for store in stores.values() for text in off_topic)
    lines = mean(len(context["items"]) for context, _ in contexts)
    rows = [{"": "Requests: evidence", **found, "mean lines": lines}, {"": "Off-topic: only pins", **empty}]
    print_table("Context over short facts", rows)


def run_locomo(system: ours.Recalld, chats: list[Chat], off_topic: list[str]) -> None:
    load_chats(system, chats)
    found = cases.share(holds_a_turn(system, chat, each) for chat in chats for each in chat.questions)
    empty = cases.share(only_pins(context_of(system, chat, text)) for chat in chats for text in off_topic)
    print_table("Context over LoCoMo", [{"": "Questions: evidence", **found}, {"": "Off-topic: only pins", **empty}])


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=["facts", "locomo"], default=["facts", "locomo"])
    arguments = parser.parse_args()
    labelled = cases.load("context", arguments.half)
    off_topic = [case["request"] for case in labelled if not case["evidence"]]
    with ours.start() as system:
        if "facts" in arguments.sets:
            run_facts(system, [case for case in labelled if case["evidence"]], off_topic)
        if "locomo" in arguments.sets:
            run_locomo(system, locomo.load(arguments.data, arguments.half), off_topic)


if __name__ == "__main__":
    main()
