from typing import TYPE_CHECKING, Any

import click

from recalld.commands._connection import connected, given, json_option, metadata_option
from recalld.commands._output import print_answer, print_json

if TYPE_CHECKING:
    from recalld import Client


@click.command("query")
@click.argument("text", nargs=-1, required=True)
@click.option("--user", "-u", "user_id", metavar="ID", help="The user to search.")
@click.option("--space", "-s", "space_ids", metavar="ID", multiple=True, help="A space to search. May be repeated.")
@click.option("--scope", "scopes", metavar="NAME", multiple=True, help="Also search this scope. May be repeated.")
@metadata_option
@click.option("--limit", "-n", default=10, type=int)
@click.option("--kind", "kinds", multiple=True, type=click.Choice(["memory", "event", "passage"]))
@click.option("--namespace", "namespaces", multiple=True)
@click.option("--as-of", metavar="TIME", help="Ask what held at this time.")
@json_option
@connected
def command(client: "Client", text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find what answers a question. It counts as no access."""
    if options["user_id"] is None and not options["space_ids"]:
        raise click.UsageError("Name whose memory to search, with --user, --space or both.")
    answer = client.query(text=" ".join(text), touch=False, **given(options))
    (print_json if as_json else print_answer)(answer)
