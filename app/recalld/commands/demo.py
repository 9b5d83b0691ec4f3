from pathlib import Path
from tempfile import TemporaryDirectory

import click


@click.command("demo")
def command() -> None:
    """Watch a fact change, a doubt arise and a correction be learned, in a scratch store."""
    from recalld.commands._story import Story
    from recalld.services.core.runtime import open_runtime
    from recalld.settings import Settings, load_settings

    with TemporaryDirectory(prefix="recalld-demo-") as folder:
        # Only the model is taken from the environment, which may name a real database.
        scratch = Settings.model_construct(data_dir=Path(folder), embedding_model=load_settings().embedding_model)
        with open_runtime(scratch) as runtime:
            Story(runtime).tell()
    click.echo("\nThe scratch store is gone. `recalld serve` starts your own.")
