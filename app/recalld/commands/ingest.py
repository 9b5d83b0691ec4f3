import json
import os
import sys
import time
from collections import Counter
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from recalld import limits
from recalld.commands._connection import connected, given, json_object, owned
from recalld.commands._folders import is_gone, named_files
from recalld.commands._output import plain
from recalld.errors import Invalid, TooLarge

if TYPE_CHECKING:
    from tqdm import tqdm

    from recalld import Client
    from recalld.schemas.documents import Document


@click.command("ingest")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--prune", is_flag=True, help="Erase the documents of these folders whose file is gone.")
@click.option(
    "--metadata", type=json_object, metavar="JSON", help="An object for every document.  [default: what each has]"
)
@click.option("--scope", metavar="NAME", help="Keep them for this scope alone, such as a repository.")
@owned()
@connected
def command(
    client: "Client",
    owner: dict[str, Any],
    paths: tuple[Path, ...],
    prune: bool,
    metadata: dict[str, Any] | None,
    scope: str | None,
) -> None:
    """Store files and folders as documents: text, Markdown, HTML, PDF, DOCX, CSV, TSV, XLSX, ODS, PPTX and EPUB.

    A document is named by its folder and its path in that, such as handbook/hr/leave.md. Unchanged files are skipped.
    """
    from tqdm import tqdm

    # Not `resolve`: a link goes by its own name.
    roots = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    listed = client.list_documents(**owner, scope=scope, unscoped=scope is None, limit=limits.PAGE)
    stored = {document.name: document for document in listed}
    with tqdm(named_files(roots, stored).items(), unit=" files", disable=None, leave=False) as bar:
        run = _Run(client, owner | given({"scope": scope}), metadata, bar)
        for name, file in bar:
            run.ingest(name, file, stored.get(name))
    if prune:
        run.prune([root for root in roots if root.is_dir()], stored)
    click.echo(", ".join(f"{count} {outcome}" for outcome, count in run.outcomes.items()) + ".")
    if run.outcomes["failed"]:
        raise SystemExit(1)


class _Run:
    def __init__(
        self, client: "Client", owner: dict[str, str], metadata: dict[str, Any] | None, bar: "tqdm[Any]"
    ) -> None:
        self._client, self._owner, self._metadata, self._bar = client, owner, metadata, bar
        self._posted: set[str] = set()
        self.outcomes = Counter(stored=0, unchanged=0, failed=0)

    def ingest(self, name: str, file: Path, stored: "Document | None") -> None:
        """Post a file unless it is unchanged, and count the outcome."""
        metadata = stored.metadata if stored and self._metadata is None else self._metadata or {}
        try:
            is_same = (
                stored and stored.status == "ready" and (stored.sha256, stored.metadata) == (_digest(file), metadata)
            )
            document = stored if stored and is_same else self._post(name, file, metadata)
        except (Invalid, TooLarge, OSError) as error:
            self._note(name, str(getattr(error, "strerror", None) or error))
            self.outcomes["failed"] += 1
            return
        self._posted.add(document.name)
        self.outcomes["unchanged" if stored and stored.version == document.version else "stored"] += 1

    def prune(self, folders: list[Path], stored: dict[str, "Document"]) -> None:
        """Erase the stored documents of these folders whose file is gone."""
        self.outcomes["erased"] = 0
        for name in sorted(stored.keys() - self._posted):
            if is_gone(name, folders):
                self._client.erase_document(stored[name].id)
                self._note(name, "erased, as its file is gone.")
                self.outcomes["erased"] += 1

    def _post(self, name: str, file: Path, metadata: dict[str, Any]) -> "Document":
        from recalld.formats.reading import check_size
        from recalld.schemas.documents import Document

        check_size(file.stat().st_size)
        fields = {**self._owner, "name": name, "metadata": json.dumps(metadata)}
        content = {"file": (f"file{file.suffix}", file.read_bytes())}
        reply = self._client.request("POST", "/v1/documents", data=fields, files=content, repeatable=True)
        posted = Document.model_validate_json(reply.content)
        if posted.redacted:
            self._note(name, f"redacted: {', '.join(posted.redacted)}.")
        document = self._once_built(posted)
        for warning in document.warnings:
            self._note(name, warning)
        return document

    def _once_built(self, document: "Document") -> "Document":
        while document.progress:
            self._bar.set_postfix_str(f"{document.progress.done}/{document.progress.total} passages")
            time.sleep(0.5)
            document = self._client.get_document(document.id)
        self._bar.set_postfix_str("")
        if document.error:
            raise Invalid(document.error)
        return document

    def _note(self, name: str, message: str) -> None:
        self._bar.write(plain(f"{name}: {message}"), file=sys.stderr)


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return file_digest(content, "sha256").hexdigest()
