import click

from recalld.commands._connection import key_option, url_option
from recalld.integrations.mcp import require_sdk


@click.command("mcp")
@click.option("--user", "-u", "user_id", metavar="ID", help="Who `me` is, unless the key is bound to a user.")
@click.option(
    "--space", "-s", "space_ids", metavar="ID", multiple=True, help="A space to recall from. The first is the `team`."
)
@url_option
@key_option
def command(user_id: str | None, space_ids: tuple[str, ...], url: str | None, key: str | None) -> None:
    """Serve MCP over stdio, from a running service."""
    if any("," in name for name in space_ids):
        raise click.UsageError("Give --space once for each space. For a name with a comma, use a key that names it.")
    require_sdk()
    import asyncio

    from recalld import AsyncClient
    from recalld.integrations.mcp.stdio import serve

    asyncio.run(serve(lambda: AsyncClient(url, key, retries=1), user_id, space_ids))
