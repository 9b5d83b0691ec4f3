from pathlib import Path

import click

from recalld.commands._connection import agent_options, key_option, url_option
from recalld.integrations.mcp import require_sdk


@click.command("mcp")
@agent_options
@click.option("--repository", metavar="FOLDER", help="Take the scope from this repository, as the hooks do.")
@url_option
@key_option
def command(
    user_id: str | None,
    space_ids: tuple[str, ...],
    scope: str | None,
    repository: str | None,
    url: str | None,
    key: str | None,
) -> None:
    """Serve MCP over stdio, from a running service."""
    if any("," in name for name in space_ids):
        raise click.UsageError("Give --space once for each space. For a name with a comma, use a key that names it.")
    require_sdk()
    import asyncio

    from recalld import AsyncClient
    from recalld.integrations.agents.repository import project_folder, scope_of
    from recalld.integrations.mcp.stdio import serve

    if repository and not scope:
        scope = scope_of(project_folder(".") if repository == "." else Path(repository).expanduser())
    asyncio.run(serve(lambda: AsyncClient(url, key, retries=1), user_id, space_ids, scope))
