import sys
from typing import TYPE_CHECKING, Any

import click

from recalld.commands._connection import connected, given, json_option, owned
from recalld.commands._output import plain, print_json

if TYPE_CHECKING:
    from recalld import Client
    from recalld.schemas.memories import Memory


@click.command("remember")
@click.argument("text", nargs=-1, required=True)
@owned()
@click.option("--scope", metavar="NAME", help="Keep it for this scope alone, such as a repository.")
@click.option("--namespace", help="profile (the default), project, session, policy, kb or a name of your own.")
@click.option("--slot", "slot", metavar="KEY", help="The memory's key: a later memory with the same replaces it.")
@click.option("--pin", "pinned", is_flag=True, default=None, help="Put it in every context, and never let it decay.")
@click.option("--at", "occurred_at", metavar="TIME", help="Since when it holds.  [default: now]")
@click.option("--expires", "expires_at", metavar="TIME", help="When it leaves the results, later to be erased.")
@json_option
@connected
def command(client: "Client", owner: dict[str, Any], text: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Store a fact. With - as TEXT, it is read from standard input."""
    options["key"] = options.pop("slot")
    memory = client.store(text=_standard_input() if text == ("-",) else " ".join(text), **owner, **given(options))
    (print_json if as_json else _print_stored)(memory)


def _print_stored(memory: "Memory") -> None:
    click.echo(f"Remembered {memory.id}: {plain(memory.text)}")
    if memory.redacted:
        click.echo(f"Taken out as secret: {', '.join(memory.redacted)}")
    if memory.superseded_by:
        click.echo(f"A later memory, {memory.superseded_by}, holds in its place.")
    if memory.disputed_with:
        click.echo(f"It is disputed with {', '.join(memory.disputed_with)}.")
    if memory.status == "expired":
        click.echo("Its time has passed, so queries leave it out.")


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise click.ClickException("Standard input is not UTF-8. Convert it, or use `recalld ingest`.") from None
