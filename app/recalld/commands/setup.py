import json
import os
from getpass import getuser
from pathlib import Path

import click

from recalld.commands._connection import agent_options, key_option, url_option
from recalld.integrations.agents import editors
from recalld.integrations.mcp import require_sdk


@click.command("setup")
@click.argument("editor", type=click.Choice(list(editors.EDITORS)))
@agent_options
@click.option("--write", is_flag=True, help="Merge them into the editor's files, and keep all else that those hold.")
@url_option
@key_option
def command(
    editor: str,
    user_id: str | None,
    space_ids: tuple[str, ...],
    scope: str | None,
    write: bool,
    url: str | None,
    key: str | None,
) -> None:
    """Print the settings that give an editor or coding agent its memory."""
    require_sdk()
    named = [("--user", user_id or getuser()), *(("--space", name) for name in space_ids), ("--scope", scope)]
    options = [word for option, value in named if value for word in (option, value)]
    files = editors.EDITORS[editor](editors.Launch(options, _variables(url, key), bool(scope)))
    if write:
        _write(files, editor)
        return
    for path, settings in files.items():
        click.echo(f"Add to {path}:", err=True)
        click.echo(json.dumps(settings, indent=2))


def _variables(url: str | None, key: str | None) -> dict[str, str]:
    """Return the variables by which this shell finds the service, as an editor does not see them."""
    given = {"RECALLD_URL": url, "RECALLD_API_KEY": key, "RECALLD_DATA_DIR": None}
    found = {name: (value or os.environ.get(name, "")).strip() for name, value in given.items()}
    if folder := found["RECALLD_DATA_DIR"]:
        found["RECALLD_DATA_DIR"] = Path(folder).resolve().as_posix()
    if url:
        from recalld.client.address import find_address

        find_address(url, key)  # It refuses to let the key in the data folder follow --url to another service.
    return {name: value for name, value in found.items() if value}


def _write(files: dict[Path, editors.Json], editor: str) -> None:
    try:
        # Every file is read before the first is changed.
        for path, settings in {path: editors.merged(path, ours) for path, ours in files.items()}.items():
            editors.save(path, settings)
            click.echo(f"Updated {path}")
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}.") from None
    click.echo(f"Restart {editor}, and keep `recalld serve` running.")
