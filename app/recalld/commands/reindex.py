import click

from recalld.settings import load_settings


@click.command("reindex")
@click.option(
    "--capture",
    is_flag=True,
    help="At the next start, look for facts in every message that gave none, even if it was sent with capture off.",
)
def command(capture: bool) -> None:
    """Build the index again with RECALLD_EMBEDDING_MODEL, while the service is stopped.

    If it is interrupted, run it again: it goes on where it stopped.
    """
    from tqdm import tqdm

    from recalld.services.upkeep.reindexing import reindex

    settings = load_settings()
    steps = reindex(settings, capture=capture)
    done, total = next(steps)
    with tqdm(initial=done, total=total, unit=" records", disable=None, leave=False) as bar:
        for done, _ in steps:
            bar.update(done - bar.n)
    click.echo(f"Indexed {total} records with {settings.embedding_model}.")
