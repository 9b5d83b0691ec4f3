"""Turns a document into passages.

The parsers are slow Python, and a hostile file can make them take any time or memory. So all but small texts are
read in a child process, where they neither hold the service's interpreter lock nor bring it down.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pkgutil import resolve_name

from recalld.domain.records import Format, ParsedPassage
from recalld.errors import Invalid, TooLarge
from recalld.formats.reading import MOST_PASSAGES, ParsedDocument, check_size

READING_SECONDS = 180
READING_MEMORY = 2 * 2**30
# Set by hand: a text this small does not repay starting a process.
_MAX_IN_PROCESS_SIZE = 100_000
_REFUSALS = {error.status: error for error in (Invalid, TooLarge)}
# By name, so that a process imports only the parser that it needs.
_TEXT_READERS: dict[Format, str] = {
    "text": "markup:read_text",
    "markdown": "markup:read_markdown",
    "html": "markup:read_html",
    "csv": "sheets.delimited:read_delimited",
    "tsv": "sheets.delimited:read_delimited",
}
_READERS: dict[Format, str] = _TEXT_READERS | {
    "pdf": "pdf.pages:read_pdf",
    "docx": "word:read_docx",
    "xlsx": "sheets.xlsx:read_xlsx",
    "ods": "sheets.ods:read_ods",
    "pptx": "slides:read_pptx",
    "epub": "epub:read_epub",
}


def read_document(content: str | bytes, format: Format) -> ParsedDocument:
    """Parse a document into redacted passages, or raise `Invalid` or `TooLarge`."""
    check_size(len(content))
    if isinstance(content, str) and format not in _TEXT_READERS:
        raise Invalid(f"A document in the format {format} must be sent as a multipart file, not as `text`.")
    # Filling in its empty cells can make a sheet much larger than its file.
    largest = _MAX_IN_PROCESS_SIZE // 10 if format in {"csv", "tsv"} else _MAX_IN_PROCESS_SIZE
    if format not in _TEXT_READERS or len(content) > largest:
        return _read_in_child(content, format)
    return _read(content, format)


def _read(content: str | bytes, format: Format) -> ParsedDocument:
    document = _parse(content, format)
    if not document.passages:
        raise Invalid("The document holds no text. To remove a document, delete it.")
    if len(document.passages) > MOST_PASSAGES:
        raise TooLarge(f"The document has over {MOST_PASSAGES:,} passages. Split it into several.")
    return document


def _parse(content: str | bytes, format: Format) -> ParsedDocument:
    read: Callable[[str | bytes], ParsedDocument] = resolve_name(f"recalld.formats.{_READERS[format]}")
    return read(content)


def _read_in_child(content: str | bytes, format: Format) -> ParsedDocument:
    # -P keeps the working folder off the child's import path.
    command = [sys.executable, "-P", "-m", __name__, format, type(content).__name__]
    data = content.encode() if isinstance(content, str) else content
    # openpyxl imports numpy, whose threads would each reserve a part of the child's memory.
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    try:
        child = subprocess.run(command, input=data, env=env, capture_output=True, timeout=READING_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise TooLarge(f"Reading the file took over {READING_SECONDS} seconds. Split it into several.") from None
    if child.returncode:
        raise _failure(child.stderr, format)
    reply = json.loads(child.stdout)
    if "status" in reply:
        raise _REFUSALS[reply["status"]](reply["detail"])
    return ParsedDocument(**reply | {"passages": [ParsedPassage(**passage) for passage in reply["passages"]]})


def _failure(traceback: bytes, format: Format) -> Invalid | TooLarge:
    """Return the error for a failed parser. It names only the exception's class, as the message may quote the file."""
    cause = traceback.decode(errors="replace").strip().rpartition("\n")[2].partition(":")[0].rpartition(".")[2]
    if cause == "MemoryError":
        return TooLarge(f"Reading the file takes over {READING_MEMORY // 2**30} GB of memory. Split it into several.")
    cause = f" ({cause})" if cause.isidentifier() else ""
    return Invalid(f"The file is broken or is not {format}{cause}. Check that it opens, and save it again.")


def _serve_parent(format: Format, content_type: str) -> None:
    with suppress(ImportError, ValueError):  # Windows has no such limit, and macOS refuses it.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (READING_MEMORY, READING_MEMORY))
    gc.set_threshold(50_000, 50)  # A parser's tree lives to the end, so walking it often is a waste.
    content = sys.stdin.buffer.read()
    try:
        reply = asdict(_read(content.decode() if content_type == "str" else content, format))
    except (Invalid, TooLarge) as refusal:
        reply = {"status": refusal.status, "detail": str(refusal)}
    sys.stdout.write(json.dumps(reply))


if __name__ == "__main__":
    _serve_parent(*sys.argv[1:])  # type: ignore[arg-type]
