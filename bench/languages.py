"""Memory and the context in other languages: the measures of `bench.lives` and `bench.context`, for each language."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench import lives as held
from bench.cases import share
from bench.context import our_lines
from bench.datasets import lives
from bench.probes import Judge
from bench.report import print_table
from bench.systems import ours
from recalld.inference.embedding import MULTILINGUAL_MODEL
from training.marks import Life

UNTRAINED = ("it", "tr")
_MEASURES = {
    "Lasting facts among the current memories": "lasting kept",
    "Allergies pinned": "allergies pinned",
    "Facts that ended and are still current": "ended, current",
    "Changes caught": "changes caught",
    "True facts retired": "true retired",
    "has what it needs": "needs met",
    "an old fact without its correction": "stale",
    "lines off topic": "off topic",
}


def outcomes(system: ours.Recalld, life: Life) -> Iterator[tuple[str, bool, str]]:
    """Yield the name of a measure, whether it applies, and the words concerned."""
    yield from held.outcomes(life, held.live(system, life))
    chat, judge = lives.as_chat(life), Judge(life)
    for probe in life.probes:
        lines = our_lines(system, chat, probe.text)
        yield from ((measure, applies, probe.text) for measure, applies in judge.outcomes(probe, lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["fit", "report"], default="report")
    parser.add_argument("--model", default=MULTILINGUAL_MODEL, help="RECALLD_EMBEDDING_MODEL")
    parser.add_argument("--cases", type=Path, help="a file to which to write every outcome")
    parser.add_argument("--store", type=Path, help="a data folder to keep and use again")
    arguments = parser.parse_args()
    marked = [life for life in lives.load(arguments.half, english=False) if life.probes]
    with ours.start(arguments.store, embedding_model=arguments.model) as system:
        found = [(*each, life.language) for life in marked for each in outcomes(system, life)]
    if arguments.cases:
        arguments.cases.write_text("".join(f"{row}\n" for row in sorted(found)), encoding="utf-8")
    groups: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for measure, applies, _, language in found:
        for group in (language, "untrained" if language in UNTRAINED else "trained"):
            groups[group][measure].append(applies)
    rows = [
        {"": group} | {name: _cell(groups[group][measure]) for measure, name in _MEASURES.items()}
        for group in sorted(groups, key=lambda each: (len(each), each))
    ]
    print_table(f"{len(marked)} lives with {arguments.model}: percent (cases)", rows)


def _cell(applies: list[bool]) -> str:
    return "{%:.1f} ({cases})".format(**share(applies)) if applies else ""


if __name__ == "__main__":
    main()
