"""How the default model copes with lives in other languages, and how often it takes one language for another."""

import argparse
from collections import defaultdict
from pathlib import Path

from bench.cases import share
from bench.context import as_line, context_of
from bench.datasets import lives
from bench.datasets.common import Question
from bench.probes import Judge
from bench.recall import load_chats, not_yet_stored
from bench.report import print_table
from bench.systems import ours
from recalld.text.language import ENGLISH, language_of


def in_other_languages(half):
    """Return the lives with probes, by their language."""
    found = defaultdict(list)
    for life in (each for each in lives.load(half, english=False) if each.probes):
        found[life.language].append(life)
    return found


def taken_for_foreign(name, some):
    texts = {
        "messages": [each.text for life in some for each in life.messages if each.role != "assistant"],
        "questions": [probe.text for life in some for probe in life.probes],
    }
    for kind, own in texts.items():
        yield {"lives": name, "texts": kind} | share(language_of(text) != ENGLISH for text in own)


def outcomes(system, life):
    """Yield the name of a measure, and whether it applies."""
    judge = Judge(life)
    for memory in system.client.get("/v1/memories", user_id=life.name, status="all", limit=500)["items"]:
        yield "memories retired", memory["status"] == "superseded"
    for probe in life.probes:
        context = context_of(system, life.name, Question(probe.text, frozenset(), now=lives.NOW))
        lines = [as_line(each) for each in context["items"]]
        yield from judge.outcomes(probe, lines)
        if probe.sort == "fact":
            first = system.search(life.name, Question(probe.text, frozenset(), now=lives.NOW), 1, touch=False)
            is_stale = bool(judge.stale([as_line(each) for each in first]))
            yield "an old fact is clear", is_stale and context["verdict"] == "clear"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["fit", "report"], default="report")
    parser.add_argument("--lives", type=int, default=2, help="how many of each language to store")
    parser.add_argument("--store", type=Path, help="a data folder to keep and use again")
    arguments = parser.parse_args()
    foreign = in_other_languages(arguments.half)
    batches = {"English": lives.load(arguments.half)} | foreign
    print_table("Taken for another language", [row for each in batches.items() for row in taken_for_foreign(*each)])
    stored, measures = [life for some in foreign.values() for life in some[: arguments.lives]], defaultdict(list)
    with ours.start(arguments.store) as system:
        load_chats(system, not_yet_stored(system, list(map(lives.as_chat, stored))))
        for name, applies in (row for life in stored for row in outcomes(system, life)):
            measures[name].append(applies)
    print_table("Under the default model", [{"measure": name} | share(each) for name, each in measures.items()])


if __name__ == "__main__":
    main()
