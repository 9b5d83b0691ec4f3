"""Whether a context block holds the evidence when there is some, and nothing but pins when there is none, over HTTP.

The requests are model-labelled, and go to one store of short facts. Those without evidence also go to each LoCoMo chat,
beside LoCoMo's own questions, which count when the block holds at least one evidence turn.
"""

from typing import Any

from bench import cases
from bench.datasets import locomo
from bench.datasets.common import Chat, Half, Question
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


def measure(system: ours.Recalld, chats: list[Chat], half: Half) -> dict[str, list[bool]]:
    requests = cases.load("context", half)
    evidence = {case["request"]: case["evidence"] for case in requests if case["evidence"]}
    off_topic = [case["request"] for case in requests if not case["evidence"]]
    store = cases.Store(system.client, list(evidence.values()))
    return {
        "Facts: off-topic, only pins": [only_pins(store.context(text)) for text in off_topic],
        "Facts: requests, evidence": [holds(store.context(text), fact) for text, fact in evidence.items()],
        "LoCoMo: off-topic, only pins": [only_pins(context_of(system, c, text)) for c in chats for text in off_topic],
        "LoCoMo: questions, evidence": [holds_a_turn(system, c, each) for c in chats for each in c.questions],
    }


def main() -> None:
    arguments = data_parser(__doc__).parse_args()
    chats = locomo.load(arguments.data, arguments.half)
    with ours.start() as system:
        load_chats(system, chats)
        outcomes = measure(system, chats, arguments.half)
    print_table(f"Context, {arguments.half} half", [{"": name} | cases.share(each) for name, each in outcomes.items()])


if __name__ == "__main__":
    main()
