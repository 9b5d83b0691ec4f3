from pathlib import Path

import click

from recalld.commands._files import whole_file
from recalld.settings import load_settings


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Copy the whole database to FILE, while the service runs or not."""
    from recalld.services.erasure.backups import back_up

    settings = load_settings()
    if file.resolve().parent == settings.data_dir.resolve():
        raise click.UsageError("Put the backup outside the data folder, so that it cannot share its fate.")
    with whole_file(file) as partial:
        records = back_up(settings, partial)
    click.echo(f"Backed up {records} records to {file}.")
