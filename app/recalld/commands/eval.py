from statistics import mean
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from recalld import limits
from recalld.commands._connection import connected, json_option, owned
from recalld.commands._output import plain, print_json, print_table

if TYPE_CHECKING:
    from recalld import Client
    from recalld.client.evaluation import QuestionResult
    from recalld.schemas.queries import Method

_METHODS: dict["Method", str] = {"ranker": "recalld", "keyword": "keyword only", "vector": "vector only"}
_MISSES_SHOWN = 20


@click.command("eval")
@click.argument("file", type=click.File("rb"))
@click.option("--limit", default=10, type=click.IntRange(1, limits.RESULTS), help="How many results count.")
@json_option
@owned(required=False)
@connected
def command(client: "Client", file: BinaryIO, limit: int, owner: dict[str, str], as_json: bool) -> None:
    """Measure recall on your own questions, beside keyword-only and vector-only search.

    FILE is CSV or JSON Lines with `question`, and `expected_id` (an id, external id or document name) or
    `expected_text` (words that the record holds). `user_id`, `space_id` and `now` are optional.
    """
    from tqdm import tqdm

    from recalld.client import evaluation
    from recalld.formats.questions import read_cases

    cases, unread = read_cases(file.read())
    if unread:
        click.echo(plain(f"Columns that were not read: {', '.join(unread)}"), err=True)
    evaluation.check(cases, owner)
    outcomes = {
        label: [
            evaluation.answer(client, case, owner, method, limit)
            for case in tqdm(cases, label, leave=False, disable=None)
        ]
        for method, label in _METHODS.items()
    }
    if empty := [outcome.case.line for outcome in outcomes["vector only"] if not outcome.results]:
        click.echo(
            f"The owner on line {empty[0]} has no records ({len(empty)} such questions). Check its id.", err=True
        )
    (print_json if as_json else _print)(_report(outcomes, limit))


def _report(outcomes: dict[str, list["QuestionResult"]], limit: int) -> dict[str, Any]:
    ours = outcomes["recalld"]
    misses = [
        {"line": each.case.line, "question": each.case.question, "missed": each.missed} for each in ours if each.missed
    ]
    return {
        "questions": len(ours),
        "scores": {label: _scores(each, limit) for label, each in outcomes.items()},
        "misses": misses,
    }


def _scores(outcomes: list["QuestionResult"], limit: int) -> dict[str, float]:
    depths = sorted({1, min(5, limit), limit})
    recalls = {f"R@{depth}": mean(outcome.recall(depth) for outcome in outcomes) for depth in depths}
    return recalls | {"MRR": mean(outcome.reciprocal_rank for outcome in outcomes)}


def _print(report: dict[str, Any]) -> None:
    rows = [[label, *(f"{100 * score:.1f}" for score in scores.values())] for label, scores in report["scores"].items()]
    print_table([f"{report['questions']} questions", *report["scores"]["recalld"]], rows)
    if misses := report["misses"]:
        click.echo()
        shown = [
            (miss["line"], f"{miss['question']} -> {'; '.join(miss['missed'])}") for miss in misses[:_MISSES_SHOWN]
        ]
        print_table(["line", "not found by recalld"], shown)
    if len(misses) > _MISSES_SHOWN:
        click.echo(f"and {len(misses) - _MISSES_SHOWN} more; --json lists them all")
