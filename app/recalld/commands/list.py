from itertools import islice
from typing import TYPE_CHECKING, Any, get_args

import click

from recalld import limits
from recalld.commands._connection import connected, filtered, json_option, owned
from recalld.commands._output import print_json, print_memories
from recalld.domain.records import Status

if TYPE_CHECKING:
    from recalld import Client


@click.command("list")
@owned()
@filtered
@click.option("--status", type=click.Choice([*get_args(Status), "all"]), help="By default, those that hold.")
@click.option("--disputed", is_flag=True, help="Only memories in an open dispute.")
@click.option("--limit", "-n", "most", type=click.IntRange(1), help="Only the newest, this many.")
@json_option
@connected
def command(client: "Client", owner: dict[str, Any], most: int | None, as_json: bool, **filters: Any) -> None:
    """List an owner's memories, newest first."""
    found = client.list_memories(**owner, **filters, limit=min(most or limits.PAGE, limits.PAGE))
    (print_json if as_json else print_memories)(list(islice(found, most)))
