"""What every document reader shares: the formats, the limits and the result."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from recalld.domain.records import Format, ParsedPassage
from recalld.errors import TooLarge
from recalld.text.secrets import redact

LARGEST_FILE = 50 * 2**20
LARGEST_UNPACKED = 100 * 2**20
LONGEST_TEXT = 20_000_000
MOST_PASSAGES = 50_000
MOST_CELLS = 2_000_000
SUFFIXES: dict[str, Format] = {
    ".txt": "text",
    ".text": "text",
    ".rst": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".docx": "docx",
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".ods": "ods",
    ".pptx": "pptx",
    ".epub": "epub",
}
MEDIA_TYPES: dict[str, Format] = {
    "text/plain": "text",
    "text/markdown": "markdown",
    "text/html": "html",
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": "xlsx",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
    "application/epub+zip": "epub",
}

_MOST_PLACES_NAMED = 20
_LINE_END = re.compile(r"\r\n?|\n")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
UNSTORABLE = re.compile("[\x00\ud800-\udfff\ufeff]")


@dataclass(slots=True)
class ParsedDocument:
    """A document's passages, with the kinds of secret redacted and any warnings."""

    passages: list[ParsedPassage] = field(default_factory=list)
    redacted: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    characters: int = 0

    def admit(self, text: str) -> str:
        """Return the text as it may be stored: within the limit, with plain line ends and without secrets."""
        text = cleaned(text)
        self.characters += len(text)
        check_length(self.characters)
        text, kinds = redact(text)
        self.note_redacted(kinds)
        return text

    def note_redacted(self, kinds: list[str]) -> None:
        if kinds:
            self.redacted = sorted({*self.redacted, *kinds})

    def warn(self, message: str) -> None:
        """Add a warning, once."""
        if (message := redact(cleaned(message))[0]) not in self.warnings:
            self.warnings.append(message)


def cleaned(text: str) -> str:
    """Return the text with plain line ends, and without trailing spaces or what cannot be stored."""
    lines = _LINE_END.split(UNSTORABLE.sub("", _COLOUR_CODE.sub("", text)))
    return "\n".join(line.rstrip(" \t") for line in lines)


def listed(noun: str, places: Iterable[object]) -> str:
    """Name places for a warning: "page 3", "pages 3, 4", or the first of many with a count of the rest."""
    names = list(dict.fromkeys(map(str, places)))
    rest = f" and {len(names) - _MOST_PLACES_NAMED:,} more" if len(names) > _MOST_PLACES_NAMED else ""
    return f"{noun}{'s' * (len(names) > 1)} {', '.join(names[:_MOST_PLACES_NAMED])}{rest}"


def format_of(name: str) -> Format | None:
    return SUFFIXES.get(PurePosixPath(name).suffix.lower())


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise TooLarge(f"The file is larger than {LARGEST_FILE // 2**20} MB. Split it into several.")


def check_length(characters: int) -> None:
    if characters > LONGEST_TEXT:
        raise TooLarge(f"The document holds over {LONGEST_TEXT:,} characters of text. Split it into several.")


def check_cells(count: int) -> None:
    if count > MOST_CELLS:
        raise TooLarge(f"The document has over {MOST_CELLS:,} cells in tables. Split it into several.")
