from typing import TYPE_CHECKING

import click

from recalld.commands._connection import connected, json_option
from recalld.commands._output import minute, print_json, print_table

if TYPE_CHECKING:
    from recalld import Client


@click.command("owners")
@click.option("--tenants", is_flag=True, help="List every tenant with its totals instead. It needs the admin key.")
@json_option
@connected
def command(client: "Client", tenants: bool, as_json: bool) -> None:
    """List the users and spaces that the key reaches, with their counts and last activity."""
    if as_json:
        print_json(list(client.list_tenants(limit=500) if tenants else client.list_owners(limit=500)))
    elif tenants:
        totals = [
            (each.users, each.spaces, each.keys, minute(each.last_active_at), each.name)
            for each in client.list_tenants(limit=500)
        ]
        print_table(["Users", "Spaces", "Keys", "Last active (UTC)", "Tenant"], totals)
    else:
        rows = [
            (
                each.memories,
                each.events,
                each.passages,
                minute(each.last_active_at),
                f"user {each.user_id}" if each.user_id else f"space {each.space_id}",
            )
            for each in client.list_owners(limit=500)
        ]
        print_table(["Memories", "Events", "Passages", "Last active (UTC)", "Owner"], rows)
