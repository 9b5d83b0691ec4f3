"""Tells whose export a file is, and gives another service's as lines of recalld's."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from recalld.errors import Invalid, TooLarge
from recalld.formats import chatgpt, mem0
from recalld.formats.foreign import Line, parse_json
from recalld.formats.json_lines import numbered_objects

LARGEST_PART = 2**30
_PART = re.compile(r"conversations(-\d+)?\.json")


def is_our_own(path: Path) -> bool:
    """Whether the path is recalld's own export."""
    if path.is_dir():
        return False
    # A pipe cannot be read twice.
    if path.suffix.lower() in {".jsonl", ".ndjson"} or not path.is_file():
        return True
    with suppress(Invalid, TooLarge), path.open("rb") as content, closing(numbered_objects(content)) as objects:
        return "kind" in next(objects, (0, {}))[1]
    return False


def converted(path: Path, owner: dict[str, str], warn: Callable[[str], None]) -> Iterator[Line]:
    """Return a ChatGPT or mem0 export as lines of recalld's export."""
    if path.is_dir() or path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        parts = _unpacked_parts(path) if path.is_dir() else _archived_parts(path)
        return (line for part in parts for line in chatgpt.event_lines(part, owner))
    content = parse_json(path.read_bytes(), path.name)
    if chatgpt.is_chatgpt(content):
        return chatgpt.event_lines(content, owner)
    if isinstance(content, dict) and content.get("next"):
        warn(f"{path.name} is one page of several. Save and import the others too.")
    return mem0.memory_lines(content, owner)


def _unpacked_parts(folder: Path) -> Iterator[Any]:
    """Yield the conversation files of a folder. Some browsers unpack a zip as they download it."""
    for name in _part_names(folder, [file.name for file in folder.iterdir()]):
        yield parse_json((folder / name).read_bytes(), name)


def _archived_parts(path: Path) -> Iterator[Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            for name in _part_names(path, archive.namelist()):
                if archive.getinfo(name).file_size > LARGEST_PART:
                    raise TooLarge(f"{name} unpacks to over {LARGEST_PART // 2**20} MB.")
                yield parse_json(archive.read(name), name)
    except zipfile.BadZipFile as error:
        raise Invalid(f"{path.name} is damaged ({error}). Download it again.") from None


def _part_names(export: Path, names: list[str]) -> list[str]:
    """Return the names of the conversation files, of which a large export has several."""
    if parts := sorted(name for name in names if _PART.fullmatch(PurePosixPath(name).name)):
        return parts
    if any(name.lower().endswith(".zip") for name in names):
        raise Invalid(f"{export} holds further zips. Unpack it, and import the one with the conversations.")
    raise Invalid(f"{export} holds no conversations.json, so it is not ChatGPT's export.")
