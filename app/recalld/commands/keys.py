from typing import TYPE_CHECKING, Any

import click

from recalld.commands._connection import connected, given, json_option
from recalld.commands._output import minute, print_json, print_table

if TYPE_CHECKING:
    from recalld import Client
    from recalld.schemas.keys import Key


@click.group("keys")
def command() -> None:
    """Show the admin key, and create, list and revoke others."""


@command.command("show")
def show() -> None:
    """Print the admin key alone. It needs no running service."""
    from recalld.admin_key import find_admin_key
    from recalld.settings import load_settings

    settings = load_settings()
    if not (key := find_admin_key(settings)):
        raise click.ClickException(f"There is no key in {settings.data_dir} yet. `recalld serve` makes one.")
    click.echo(key)


@command.command("create")
@click.option("--name", help="What it is for.")
@click.option("--tenant", default="default", help="Tenants share nothing.")
@click.option("--user", "-u", "user_id", metavar="ID", help="Bind it to this user.")
@click.option("--space", "-s", "space_ids", metavar="ID", multiple=True, help="A space that it may read and write.")
@click.option("--read-space", "read_space_ids", metavar="ID", multiple=True, help="A space that it may only read.")
@click.option("--read-only", is_flag=True)
@click.option("--metrics-only", is_flag=True, help="It reads /metrics, and can do nothing else.")
@click.option("--expires", "expires_at", metavar="TIME", help="Refuse it from this date or RFC 3339 time on.")
@json_option
@connected
def create(client: "Client", as_json: bool, **grant: Any) -> None:
    """Print a new key. Without a user or a space, it reaches its whole tenant."""
    issued = client.issue_key(**given(grant))
    if as_json:
        return print_json(issued)
    click.echo(issued.key)
    return click.echo(f"It is shown only this once. Its id, for `recalld keys revoke`, is {issued.id}.", err=True)


@command.command("list")
@json_option
@connected
def list_keys(client: "Client", as_json: bool) -> None:
    """List the keys, with their last use and what each reaches."""
    keys = sorted(client.list_keys(), key=lambda key: key.created_at)
    if as_json:
        return print_json(keys)
    rows = [
        (
            key.id,
            key.name,
            key.created_at.date(),
            minute(key.expires_at),
            minute(key.last_used_at),
            key.tenant,
            _reach(key),
        )
        for key in keys
    ]
    return print_table(["Id", "Name", "Created", "Expires (UTC)", "Last used (UTC)", "Tenant", "Reaches"], rows)


@command.command("revoke")
@click.argument("id", metavar="ID_OR_KEY")
@connected
def revoke(client: "Client", id: str) -> None:
    """Revoke a key at once, by the id that `keys list` shows or by the key itself."""
    from recalld.admin_key import id_of_key

    if id.startswith("rk_"):
        id = id_of_key(id.strip())
    client.revoke_key(id)
    click.echo("Revoked.")


def _reach(key: "Key") -> str:
    if key.metrics_only:
        return "the metrics"
    owners = [
        *([f"user {key.user_id}"] if key.user_id else []),
        *(f"space {name}" for name in key.space_ids),
        *(f"space {name} (to read)" for name in key.read_space_ids),
    ]
    return ", ".join(owners or ["the whole tenant"]) + ("; read-only" if key.read_only else "")
