"""Keeps an import out of memory, in files without a name that go when the process does."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from recalld.errors import StorageFull


@contextmanager
def disk_errors() -> Iterator[None]:
    """Turn a failure of the disk into `StorageFull`."""
    try:
        yield
    except OSError as error:
        raise StorageFull(
            f"The data folder cannot hold the import ({error.strerror}), so nothing was stored."
        ) from error


class Spool:
    """A temporary file that holds an import's values outside memory."""

    def __init__(self, folder: Path) -> None:
        with disk_errors():
            self._file = TemporaryFile(dir=folder)  # noqa: SIM115 - see `close`

    def put(self, value: Any) -> int:
        with disk_errors():
            position = self._file.seek(0, os.SEEK_END)
            pickle.dump(value, self._file)
            self._file.flush()
        return position

    def get(self, position: int) -> Any:
        self._file.seek(position)
        return pickle.load(self._file)

    def close(self) -> None:
        with disk_errors():
            self._file.close()
