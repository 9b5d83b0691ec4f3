"""What one feedback teaches, and what it leaves alone, over HTTP.

Each model-labelled case has a question with two possible answers, two paraphrases and two near misses. The right answer
is always the one that did not come first. It is taught in three ways: by a pick, by marking the first result wrong,
and by a correction, for which the right answer is not stored beforehand.

On LoCoMo, every other question gets feedback on its first result and, if that is wrong, a pick of its evidence among
the first ten. A tenth of the signals are turned round. The rest of the questions are asked before and after.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import mean

from bench import cases
from bench.client import Client
from bench.datasets import locomo
from bench.datasets.common import Chat, Question
from bench.recall import load_chats
from bench.report import data_parser, print_table
from bench.systems import ours

WAYS = ("pick", "wrong", "correction")
WRONG_SHARE = 0.1


def teach(client: Client, case: dict[str, str], way: str) -> Iterator[tuple[str, str, bool]]:
    """Each measure, with the question that was asked and whether it came out right."""
    near_misses = dict(each.partition(" >")[::2] for each in cases.parts(case["near_misses"]))
    answers = [case["one"]] if way == "correction" else [case["one"], case["other"]]
    store = cases.Store(client, [*(text.strip() for text in near_misses.values() if text.strip()), *answers])
    answer = store.ask(case["question"])
    found = [result for result in answer["results"] if result["text"] in answers]
    if len(found) < len(answers):
        return
    right = case["other"] if way == "correction" else found[1]["text"]
    paraphrases = cases.parts(case["paraphrases"])
    yield from (("Paraphrase, before", text, store.first(text) == right) for text in paraphrases)
    # A near miss whose first result is about to be corrected has to change.
    before = {text: store.first(text) for text in near_misses}
    before = {text: first for text, first in before.items() if way != "correction" or first not in answers}
    feedback = {
        "pick": {"id": found[-1]["id"], "signal": 1},
        "wrong": {"id": found[0]["id"], "signal": 0},
        "correction": {"id": found[0]["id"], "correction": right},
    }
    client.post("/v1/feedback", feedback[way] | {"query_id": answer["id"]})
    yield "Same question", case["question"], store.first(case["question"]) == right
    yield from (("Paraphrase", text, store.first(text) == right) for text in paraphrases)
    yield from (("Near miss keeps its first", text, store.first(text) == first) for text, first in before.items())


def recall_of(system: ours.Recalld, chat: Chat, questions: list[Question]) -> list[float]:
    return [each.recall(system.credit(system.search(chat.id, each, touch=False))) for each in questions]


def give_noisy_feedback(system: ours.Recalld, chat: Chat, question: Question, chance: random.Random) -> None:
    answer = system.client.post("/v1/queries", {"user_id": chat.id, "text": question.text, "touch": False})
    is_right = [turn in question.evidence for turn in system.credit(answer["results"])]
    for position in {0, is_right.index(True) if any(is_right) else 0}:
        signal = int(is_right[position] != (chance.random() < WRONG_SHARE))
        feedback = {"id": answer["results"][position]["id"], "signal": signal, "query_id": answer["id"]}
        system.client.post("/v1/feedback", feedback)


def run_locomo(system: ours.Recalld, chats: list[Chat]) -> None:
    load_chats(system, chats)
    chance, before, after = random.Random(0), [], []
    for chat in chats:
        before += recall_of(system, chat, chat.questions[1::2])
        for question in chat.questions[::2]:
            give_noisy_feedback(system, chat, question, chance)
        after += recall_of(system, chat, chat.questions[1::2])
    row = {"questions": len(before), "before": mean(before), "after": mean(after)}
    print_table("LoCoMo R@10 on the questions that got no feedback", [row], digits=2)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=["cases", "locomo"], default=["cases", "locomo"])
    arguments = parser.parse_args()
    with ours.start() as system:
        if "cases" in arguments.sets:
            outcomes = defaultdict(list)
            for way in WAYS:
                for case in cases.load("lessons", arguments.half):
                    for measure, _, is_right in teach(system.client, case, way):
                        outcomes[measure, way].append(is_right)
            rows = [{"": measure, "by": way} | cases.share(each) for (measure, way), each in sorted(outcomes.items())]
            print_table(f"The right answer is first, {arguments.half} half", rows)
        if "locomo" in arguments.sets:
            run_locomo(system, locomo.load(arguments.data, arguments.half))


if __name__ == "__main__":
    main()
