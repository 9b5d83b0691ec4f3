from datetime import datetime
from pathlib import Path

import click

from recalld.settings import load_settings


@click.command("restore")
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yes", "-y", is_flag=True, help="Replace the present data without asking.")
@click.option(
    "--erased-since",
    type=click.DateTime(["%Y-%m-%dT%H:%M:%S%z"]),
    metavar="TIME",
    help="After a restore by other means: erase again what was erased since, say, 2025-03-09T08:00:00Z.",
)
def command(file: Path | None, yes: bool, erased_since: datetime | None) -> None:
    """Replace the database with the backup FILE, while the service runs or not.

    What was erased since the backup stays erased, and keys that were revoked stay revoked.
    """
    from recalld.services.erasure.backups import erase_since, restore

    settings = load_settings()
    if erased_since and not file:
        erased = erase_since(settings, erased_since.timestamp())
        return click.echo(f"Owners erased again: {erased.owners}. Records erased again: {erased.records}.")
    if erased_since or not file:
        raise click.UsageError("Give either FILE or --erased-since.")
    if not yes and any(settings.data_dir.glob("*.db")):
        click.confirm(f"All that {settings.data_dir} gained since the backup will be lost. Go on (--yes)?", abort=True)
    try:
        restored = restore(settings, file)
    except OSError as error:
        raise click.ClickException(f"Cannot restore into {settings.data_dir}: {error.strerror}.") from error
    stay = f"Owners who stay erased: {restored.erased.owners}. Records that stay erased: {restored.erased.records}."
    return click.echo(f"Restored {restored.records} records. {stay}")
