"""What every document reader shares: the formats, the limits and the result."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from recalld.domain.records import Format, ParsedPassage
from recalld.errors import TooLarge
from recalld.text.secrets import redact

LARGEST_FILE = 50 * 2**20
LARGEST_UNPACKED = 100 * 2**20
LONGEST_TEXT = 20_000_000
MOST_PASSAGES = 50_000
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
}
MEDIA_TYPES: dict[str, Format] = {
    "text/plain": "text",
    "text/markdown": "markdown",
    "text/html": "html",
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
}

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
        lines = _LINE_END.split(UNSTORABLE.sub("", _COLOUR_CODE.sub("", text)))
        text = "\n".join(line.rstrip(" \t") for line in lines)
        self.characters += len(text)
        if self.characters > LONGEST_TEXT:
            raise TooLarge(f"The document holds over {LONGEST_TEXT:,} characters of text. Split it into several.")
        text, kinds = redact(text)
        self.redacted = sorted({*self.redacted, *kinds})
        return text


def format_of(name: str) -> Format | None:
    return SUFFIXES.get(PurePosixPath(name).suffix.lower())


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise TooLarge(f"The file is larger than {LARGEST_FILE // 2**20} MB. Split it into several.")
