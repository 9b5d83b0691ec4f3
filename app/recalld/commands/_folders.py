"""The files that `recalld ingest` takes, and the names that they get."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

import click

from recalld.commands._output import plain


def named_files(roots: list[Path], stored: Collection[str]) -> dict[str, Path]:
    """Map each document name to its file, and refuse two files with one name."""
    named: dict[str, Path] = {}
    for root in roots:
        for name, file in _documents_in(root) if root.is_dir() else [(_name_alone(root, stored), root)]:
            if named.setdefault(name, file) != file:
                raise click.UsageError(
                    f"{named[name]} and {file} would both be named {name}. Ingest a folder above them."
                )
    return named


def is_gone(name: str, folders: list[Path]) -> bool:
    """Whether the document came from one of the folders, and its file is certainly no longer there."""
    paths = [folder.parent / name for folder in folders if name.startswith(f"{folder.name}/")]
    return bool(paths) and not any(map(_may_exist, paths))


def _name(file: Path, folder: Path) -> str:
    return os.fsencode(file.relative_to(folder.parent).as_posix()).decode(errors="replace")


def _name_alone(file: Path, stored: Collection[str]) -> str:
    """Return the document name of a file that was given by itself.

    A file that came in with a folder above it keeps that name, or its old text would stay beside the new.
    """
    names = [_name(file, folder) for folder in file.parents]
    return next((name for name in reversed(names) if name in stored), names[0])


def _documents_in(folder: Path) -> list[tuple[str, Path]]:
    from recalld.formats.reading import SUFFIXES, format_of

    files = sorted(_visible_files(folder))
    documents = [(_name(file, folder), file) for file in files if format_of(file.name)]
    # An unmounted drive looks like this too, and --prune would erase all of its documents.
    if not documents:
        raise click.UsageError(f"{folder} holds no file that ends in {', '.join(SUFFIXES)}.")
    if others := Counter(file.suffix.lower() or "without an ending" for file in files if not format_of(file.name)):
        _note(f"{folder.name}: passed over {', '.join(f'{count} {end}' for end, count in others.most_common())}.")
    return documents


def _visible_files(folder: Path) -> Iterator[Path]:
    """Yield a folder's files, without hidden files and folders, or the lock files that Word puts beside open ones."""
    for parent, folders, names in os.walk(folder, onerror=_note):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
            _note(f"{_name(link, folder)}: passed over, as it links to a folder. Name it to ingest it.")
        yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))


def _may_exist(file: Path) -> bool:
    try:
        file.lstat()
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def _note(message: object) -> None:
    click.echo(plain(str(message)), err=True)
