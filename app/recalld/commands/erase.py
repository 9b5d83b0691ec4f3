from typing import TYPE_CHECKING, Any, get_args

import click

from recalld.commands._connection import connected, filtered, json_option, owned
from recalld.commands._output import print_json
from recalld.domain.records import Status

if TYPE_CHECKING:
    from recalld import Client


@click.command("erase")
@owned()
@filtered
@click.option("--status", type=click.Choice([*get_args(Status), "all"]), help="By default, any.")
@click.option("--dry-run", is_flag=True, help="Count what matches, and erase nothing.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@json_option
@connected
def command(client: "Client", owner: dict[str, Any], dry_run: bool, yes: bool, as_json: bool, **filters: Any) -> None:
    """Erase for good the memories that match a filter. `list --status all` with the same filter shows them."""
    if not (dry_run or yes) and (count := client.erase_memories(**owner, **filters, dry_run=True).memories):
        click.confirm(f"Memories that match: {count}. Erase them for good?", abort=True, err=True)
    erased = client.erase_memories(**owner, **filters, dry_run=dry_run)
    if as_json:
        return print_json(erased)
    if dry_run:
        return click.echo(f"Memories that would be erased: {erased.memories}.")
    return click.echo(f"Memories erased: {erased.memories}. Events blanked: {len(erased.blanked_ids)}.")
