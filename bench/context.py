"""What reaches the prompt: the context over HTTP, beside plain searches and peers that are cut to the same budget.

`lives` asks each marked life's probes. `beam` and `locomo` count the evidence turns that have a line, which may be an
excerpt of the turn or a memory captured from it. `facts` sends model-labelled requests to owners of short facts.
With --store, the loaded data is kept and a later run only asks.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import Any

from bench import cases
from bench.datasets import beam, lives, locomo
from bench.datasets.common import Chat, Question
from bench.probes import Judge, Line
from bench.recall import asker, load_chats, not_yet_stored
from bench.report import data_parser, print_table
from bench.systems import PEERS, add_environments_option, ours
from bench.systems.base import System
from recalld.text.tokens import count_tokens

BUDGET = 500
_MOST_RESULTS = 50
Lines = Callable[[Chat, str], list[Line]]


def context_of(system: ours.Recalld, owner: str, question: Question, **fields: Any) -> dict[str, Any]:
    body = {"user_id": owner, "text": question.text, "touch": False, "now": question.now and str(question.now)}
    return system.client.post("/v1/context", body | fields)


def only_pins(context: dict[str, Any]) -> bool:
    return all(item["pinned"] for item in context["items"])


def our_lines(system: ours.Recalld, chat: Chat, text: str) -> list[Line]:
    # Without `as_of`, the plans that were ahead then would lapse as the calendar moves on.
    items = context_of(system, chat.id, Question(text, frozenset(), now=lives.NOW), as_of=str(lives.NOW))["items"]
    return list(map(as_line, items))


def as_line(item: dict[str, Any]) -> Line:
    return Line(item["text"], frozenset(int(turn) for turn in ours.origins(item) if turn), item.get("pinned", False))


def first_results(system: System, chat: Chat, text: str, **options: Any) -> list[Line]:
    """Return the whole messages behind the first results, as far as the budget goes."""
    found = asker(system, **options)(chat.id, Question(text, frozenset(), now=lives.NOW), _MOST_RESULTS)
    lines = [Line(chat.turns[int(turn)].text, frozenset({int(turn)})) for turn in found if turn]
    spent = accumulate(count_tokens(line.text) + 1 for line in lines)
    return [line for line, tokens in zip(lines, spent, strict=True) if tokens <= BUDGET]


def run_lives(system: ours.Recalld, arguments: argparse.Namespace) -> None:
    marked = [(life, lives.as_chat(life)) for life in lives.load(arguments.half) if life.probes]
    chats = [chat for _, chat in marked]
    load_chats(system, not_yet_stored(system, chats))
    hybrid = partial(first_results, system, method="hybrid", kinds=["event"], touch=False)
    systems: dict[str, Lines] = {"recalld": partial(our_lines, system), "hybrid search": hybrid}
    rows = []
    with ExitStack() as stack:
        for name in arguments.peers:
            load_chats(peer := stack.enter_context(PEERS[name](arguments.environments)), chats)
            systems[name] = partial(first_results, peer)
        for name, lines_for in systems.items():
            outcomes = defaultdict(list)
            for life, chat in marked:
                judge = Judge(life)
                for probe in life.probes:
                    for measure, applies in judge.outcomes(probe, lines_for(chat, probe.text)):
                        outcomes[measure].append(applies)
            rows += [{"": name, "measure": each} | cases.share(outcomes[each]) for each in sorted(outcomes)]
    print_table(f"Context of {BUDGET} tokens over {len(marked)} lives", rows)


def run_beam(system: ours.Recalld, arguments: argparse.Namespace) -> None:
    chats = beam.load(arguments.data, arguments.half)[: arguments.chats]
    load_chats(system, not_yet_stored(system, chats))
    asked = [(chat.id, question) for chat in chats for question in chat.questions]
    finders = {f"{size} tokens": partial(_turns_shown, system, max_tokens=size) for size in (BUDGET, 4 * BUDGET)}
    finders["R@10"] = partial(asker(system, touch=False), limit=10)
    rows = []
    for name, find in finders.items():
        found = [(question, set(find(owner, question))) for owner, question in asked]
        updates = [(turns & each.evidence, each.outdated) for each, turns in found if each.outdated]
        only_old = cases.share(bool(shown) and shown <= outdated for shown, outdated in updates)
        evidence = mean(question.recall(turns) for question, turns in found)
        rows.append({"": name, "evidence": evidence, "updates": only_old["cases"], "only the old": only_old["%"]})
    print_table(f"BEAM, {len(chats)} chats, {len(asked)} questions", rows)


def run_locomo(system: ours.Recalld, arguments: argparse.Namespace) -> None:
    chats = locomo.load(arguments.data, arguments.half)[: arguments.chats]
    load_chats(system, not_yet_stored(system, chats))
    found = [each.recall(_turns_shown(system, chat.id, each)) > 0 for chat in chats for each in chat.questions]
    off_topic = [Question(text, frozenset()) for text in _off_topic(arguments)]
    empty = cases.share(only_pins(context_of(system, chat.id, each)) for chat in chats for each in off_topic)
    rows = [{"": "Questions: some evidence", **cases.share(found)}, {"": "Off-topic: only pins", **empty}]
    print_table("Context over LoCoMo", rows)


def run_facts(system: ours.Recalld, arguments: argparse.Namespace) -> None:
    requests, facts = [case for case in cases.load("context", arguments.half) if case["evidence"]], defaultdict(list)
    for case in requests:
        facts[case["owner"]].append(case["evidence"])
    stores = {owner: cases.Store(system.client, texts) for owner, texts in facts.items()}
    contexts = [(stores[case["owner"]].context(case["request"])["items"], case["evidence"]) for case in requests]
    found = cases.share(any(item["text"] == fact for item in items) for items, fact in contexts)
    empty = cases.share(only_pins(store.context(text)) for store in stores.values() for text in _off_topic(arguments))
    lines = mean(len(items) for items, _ in contexts)
    rows = [{"": "Requests: evidence", **found, "mean lines": lines}, {"": "Off-topic: only pins", **empty}]
    print_table("Context over short facts", rows)


def _turns_shown(system: ours.Recalld, owner: str, question: Question, **fields: Any) -> Sequence[str]:
    return system.credit(context_of(system, owner, question, **fields)["items"])


def _off_topic(arguments: argparse.Namespace) -> list[str]:
    return [case["request"] for case in cases.load("context", arguments.half) if not case["evidence"]]


SETS = {"lives": run_lives, "beam": run_beam, "locomo": run_locomo, "facts": run_facts}


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--chats", type=int, help="only the first so many of BEAM and LoCoMo")
    parser.add_argument("--store", type=Path, help="a data folder to keep and use again")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=[], help="also ask these, on the lives")
    add_environments_option(parser)
    arguments = parser.parse_args()
    with ours.start(arguments.store) as system:
        for name in arguments.sets:
            SETS[name](system, arguments)


if __name__ == "__main__":
    main()
