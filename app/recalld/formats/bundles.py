"""An export's files, be they in a zip, in a folder or alone. Some browsers unpack a zip as they download it."""

import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO

from recalld.errors import Invalid, TooLarge

LARGEST_EXPORT = 4 * 2**30
"""What is read of one zip, unpacked."""
LARGEST_PART = 2**30


class Bundle(ExitStack):
    """`names` are the files' paths within the export."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path, self._archive, self._unpacked = path, None, 0
        self.is_one_file = not (path.is_dir() or path.suffix.lower() == ".zip" or zipfile.is_zipfile(path))
        if self.is_one_file:
            names = [path.name]
        elif path.is_dir():
            names = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
        else:
            try:
                self._archive = self.enter_context(zipfile.ZipFile(path))
            except zipfile.BadZipFile as error:
                raise self._damaged(error) from None
            names = self._archive.namelist()
        # macOS adds a "._" file for each one that it zips.
        self.names = sorted(name for name in names if not PurePosixPath(name).name.startswith("._"))

    def named(self, *file_names: str) -> list[str]:
        return [name for name in self.names if PurePosixPath(name).name in file_names]

    def ending_in(self, suffix: str) -> list[str]:
        return [name for name in self.names if name.lower().endswith(suffix)]

    def read(self, name: str, size: int = -1) -> bytes:
        """Return a file's content, or its first `size` bytes."""
        try:
            with self._open(name, whole=size < 0) as file:
                return file.read(size)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise self._damaged(error) from None

    def _open(self, name: str, *, whole: bool) -> IO[bytes]:
        if not self._archive:
            return (self.path if self.is_one_file else self.path / name).open("rb")
        member = self._archive.getinfo(name)
        self._unpacked += member.file_size * whole
        if member.flag_bits & 1:
            raise Invalid(f"{self.path.name} is encrypted. Unpack it, and import the folder.")
        if whole and member.file_size > LARGEST_PART:
            raise TooLarge(f"{name} unpacks to over {LARGEST_PART // 2**20} MB.")
        if self._unpacked > LARGEST_EXPORT:
            raise TooLarge(f"{self.path.name} unpacks to over {LARGEST_EXPORT // 2**20} MB.")
        return self._archive.open(member)

    def _damaged(self, error: Exception) -> Invalid:
        return Invalid(f"{self.path.name} is damaged ({error}). Download it again.")
