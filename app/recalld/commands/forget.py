from typing import TYPE_CHECKING

import click

from recalld.commands._connection import connected, json_option
from recalld.commands._output import plain, print_json

if TYPE_CHECKING:
    from recalld import Client
    from recalld.schemas.erasure import Erased


@click.command("forget")
@click.argument("id")
@click.option("--undo", is_flag=True, help="Bring back a memory that was forgotten or replaced.")
@click.option("--erase", is_flag=True, help="Erase it for good, and blank the sentences that state it in events.")
@json_option
@connected
def command(client: "Client", id: str, undo: bool, erase: bool, as_json: bool) -> None:
    """Retire a memory, by the ID that `list` and `query` show."""
    if undo and erase:
        raise click.UsageError("Give --undo or --erase, not both.")
    if erase:
        return (print_json if as_json else _print_erased)(client.erase_memory(id))
    memory = client.undo_supersession(id) if undo else client.forget_memory(id)
    if as_json:
        return print_json(memory)
    if undo:
        return click.echo(f"Brought back: {plain(memory.text)}")
    return click.echo(
        f"Forgot: {plain(memory.text)}\nIt stays in the history. --undo brings it back; --erase erases it."
    )


def _print_erased(erased: "Erased") -> None:
    click.echo(f"Erased for good. Events in which it was blanked: {len(erased.blanked_ids)}.")
    for id in erased.restored_ids:
        click.echo(f"{id}, which it had replaced, holds again.")
    for match in erased.still_matching:
        click.echo(f"The {match.kind} {match.id} still matches: {plain(match.text)}")
