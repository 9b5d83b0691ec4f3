from typing import TYPE_CHECKING, Any

import click

from recalld.commands._connection import connected, json_option, owned
from recalld.commands._output import print_json, print_table

if TYPE_CHECKING:
    from recalld import Client
    from recalld.schemas.stats import Stats


@click.command("stats")
@owned(required=False)
@json_option
@connected
def command(client: "Client", owner: dict[str, Any], as_json: bool) -> None:
    """Counts and rates, of one owner or of all that the key reaches."""
    (print_json if as_json else _print_stats)(client.get_stats(**owner))


def _print_stats(stats: "Stats") -> None:
    for title, amounts in (("Kind", stats.kinds), ("Namespace", stats.namespaces), ("Status", stats.statuses)):
        if amounts:
            rows = [(name, f"{each.count:,}", f"{each.tokens:,}") for name, each in amounts.items()]
            print_table([title, "Records", "Tokens"], rows)
            click.echo()
    activity = {"queries": stats.queries, "feedback": stats.feedback}
    jobs = {"pending jobs": stats.jobs.pending, "failed jobs": stats.jobs.failed}
    jobs["messages to capture"] = stats.jobs.messages
    llm = {"LLM requests": stats.llm.requests, "LLM failures": stats.llm.failures} if stats.llm.configured else {}
    rates = {f"{name.replace('_', ' ')} rate": f"{rate:.0%}" for name, rate in stats.rates if rate is not None}
    print_table(["Activity", ""], {**activity, **jobs, **llm, **rates}.items())
    if stats.unreadable.advice:
        click.echo(f"\n{stats.unreadable.advice}")
