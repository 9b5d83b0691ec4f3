"""An export's files, be they in a zip, in a folder or alone. Some browsers unpack a zip as they download it."""

import os
import zipfile
import zlib
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from recalld.errors import Invalid, TooLarge

LARGEST_EXPORT = 4 * 2**30
"""What is read of one zip, unpacked."""
LARGEST_PART = 2**30
LARGEST_UPLOAD = 2**27
"""What the service reads of one. It holds all of that in memory, beside other people's requests."""


class Upload(NamedTuple):
    """A file that was sent to the service, and has no name on its disk."""

    file: IO[bytes]

    def open(self) -> IO[bytes]:
        """Return a reader at the file's start, which may be closed without closing the file."""
        reader = os.fdopen(os.dup(self.file.fileno()), "rb")
        reader.seek(0)
        return reader


def opened(path: Path, upload: Upload | None) -> IO[bytes]:
    """Open the upload if there is one, of which the path is only the name."""
    return upload.open() if upload else path.open("rb")


class Bundle(ExitStack):
    """`names` are the files' paths within the export."""

    def __init__(self, path: Path, upload: Upload | None = None) -> None:
        super().__init__()
        self.path, self._upload, self._archive, self._unpacked = path, upload, None, 0
        is_folder = not upload and path.is_dir()
        self.is_one_file = not (is_folder or path.suffix.lower() == ".zip" or self._is_zip())
        if self.is_one_file:
            names = [path.name]
        elif is_folder:
            names = [file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()]
        else:
            try:
                self._archive = self.enter_context(zipfile.ZipFile(self.enter_context(opened(path, upload))))
            except zipfile.BadZipFile as error:
                self.close()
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
            if self._archive:
                return self._unpack(self._archive, name, size)
            with opened(self.path if self.is_one_file else self.path / name, self._upload) as file:
                self._check_upload(os.fstat(file.fileno()).st_size * (size < 0))
                return file.read(size)
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise self._damaged(error) from None

    def _is_zip(self) -> bool:
        with opened(self.path, self._upload) as file:
            return zipfile.is_zipfile(file)

    def _unpack(self, archive: zipfile.ZipFile, name: str, size: int) -> bytes:
        member, whole = archive.getinfo(name), size < 0
        size = member.file_size if whole else min(size, member.file_size)
        self._unpacked += size
        self._check_upload(self._unpacked)
        if member.flag_bits & 1:
            raise Invalid(f"{self.path.name} is encrypted. Unpack it, and import the folder.")
        if whole and member.file_size > LARGEST_PART:
            raise TooLarge(f"{name} unpacks to over {LARGEST_PART // 2**20} MB.")
        if self._unpacked > LARGEST_EXPORT:
            raise TooLarge(f"{self.path.name} unpacks to over {LARGEST_EXPORT // 2**20} MB.")
        # With the other methods, zipfile unpacks without regard to the size that is asked for.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Invalid(f"{self.path.name} is packed in an unusual way. Unpack it, and import the folder.")
        with archive.open(member) as file:
            return file.read(size)

    def _check_upload(self, size: int) -> None:
        if self._upload and size > LARGEST_UPLOAD:
            raise TooLarge(f"{self.path.name} holds over {LARGEST_UPLOAD // 2**20} MB of text. Use `recalld import`.")

    def _damaged(self, error: Exception) -> Invalid:
        return Invalid(f"{self.path.name} is damaged ({error}). Download it again.")
