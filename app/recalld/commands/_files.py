"""Files that commands write."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkstemp

import click


@contextmanager
def whole_file(target: Path) -> Iterator[Path]:
    """Yield an empty, private temporary file, which replaces the target once it is complete and on disk."""
    if target.exists() and not target.is_file():
        raise click.ClickException(f"{target} is not a regular file. Name one.")
    try:
        descriptor, name = mkstemp(dir=target.parent, prefix=f"{target.name}.", suffix=".partial")
        os.close(descriptor)
        try:
            yield Path(name)
            with Path(name).open("r+b") as written:
                os.fsync(written.fileno())
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise click.ClickException(f"Cannot write {target}: {error.strerror}.") from error
