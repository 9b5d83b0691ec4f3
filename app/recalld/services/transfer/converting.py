"""Turns another program's export into lines of our own, for an import that names its file."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, tzinfo
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NoReturn
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from recalld.errors import Invalid
from recalld.formats import exports
from recalld.formats.bundles import Upload
from recalld.formats.chats.common import ChatExport, event_lines, find_speaker, speakers_in
from recalld.formats.foreign import Line
from recalld.schemas.transfer import Importing
from recalld.services.transfer.spool import disk_errors

_MOST_SPEAKERS_NAMED = 30


@contextmanager
def as_our_own(folder: Path, request: Importing, file: IO[bytes]) -> Iterator[tuple[Importing, IO[bytes], list[str]]]:
    """Yield the request and the lines to import in the file's place, and the warnings of reading it."""
    name, upload, warnings = Path(request.filename or ""), Upload(file), list[str]()
    if not request.filename:
        yield request, file, warnings
        return
    if exports.is_our_own(name, upload):
        with upload.open() as lines:
            yield request, lines, warnings
        return
    with disk_errors(), TemporaryFile(dir=folder) as converted:
        converted.writelines(f"{json.dumps(line)}\n".encode() for line in _lines(request, name, upload, warnings))
        if not converted.tell():
            raise Invalid(f"{name} holds no messages or memories.")
        converted.seek(0)
        # Each line names its owner already.
        yield request.model_copy(update={"user_id": None, "space_id": None}), converted, warnings


def _lines(request: Importing, name: Path, upload: Upload, warnings: list[str]) -> Iterable[Line]:
    owner = request.model_dump(include={"user_id", "space_id"}, exclude_none=True)
    choices = exports.ImportChoices(warnings.append, _refuse_to_guess, request.date_order, _zone(request.timezone))
    found = exports.read_export(name, owner, choices, upload)
    if not isinstance(found, list):
        return found
    if not owner:
        raise Invalid("user_id: an export of chats names no owner. Name the user or the space that is to have them.")
    return event_lines(found, owner, _user_among(found, request))


def _user_among(found: list[ChatExport], request: Importing) -> str | None:
    if request.speaker and (request.space_id or request.keep_speakers):
        raise Invalid("speaker: in a space, or if none of them is the user, every speaker keeps their name. Name none.")
    if not (speakers := speakers_in(found)) or request.space_id or request.keep_speakers:
        return None
    stated = next((export.user for export in found if export.user), None)
    if user := find_speaker(request.speaker, speakers) if request.speaker else stated:
        return user
    names = ", ".join(name for name, _ in speakers.most_common(_MOST_SPEAKERS_NAMED))
    raise Invalid(f"speaker: say which of these is the user, or that none is (keep_speakers): {names}.")


def _refuse_to_guess(date: str, orders: list[str]) -> NoReturn:
    raise Invalid(f"date_order: the date {date} can be read in more than one way. Choose {' or '.join(orders)}.")


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name == "UTC" else ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Invalid("timezone: the service knows no such zone. Give a name such as Europe/Oslo, or UTC.") from None
