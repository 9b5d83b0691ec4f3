import json
import sys
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any

import click

from recalld.commands._connection import connected, json_option, owned
from recalld.commands._output import print_json
from recalld.errors import Invalid, TooLarge

if TYPE_CHECKING:
    from recalld import Client


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, but store nothing.")
@json_option
@owned(required=False)
@connected
def command(client: "Client", owner: dict[str, str], file: Path, dry_run: bool, as_json: bool) -> None:
    """Import recalld's export, ChatGPT's (the zip or conversations.json) or mem0's.

    FILE is stored whole or not at all, and importing it again changes nothing. `-` reads recalld's export from
    standard input.
    """
    if str(file) == "-":
        result = _send(client, sys.stdin.buffer, owner, dry_run)
    elif _is_our_own(file):
        with file.open("rb") as lines:
            result = _send(client, lines, owner, dry_run)
    else:
        with TemporaryFile() as lines:
            lines.writelines(f"{json.dumps(line)}\n".encode() for line in _converted(file, owner))
            if not lines.tell():
                raise click.ClickException(f"{file} holds no messages or memories.")
            lines.seek(0)
            result = _send(client, lines, {}, dry_run)
    print_json(result) if as_json else _summarise(result)


def _is_our_own(file: Path) -> bool:
    from recalld.formats.json_lines import numbered_objects

    if file.suffix.lower() in {".jsonl", ".ndjson"} or not file.is_file():
        return True
    with suppress(Invalid, TooLarge), file.open("rb") as content, closing(numbered_objects(content)) as objects:
        return "kind" in next(objects, (0, {}))[1]
    return False


def _converted(file: Path, owner: dict[str, str]) -> Iterator[dict[str, Any]]:
    from recalld.formats import chatgpt, mem0
    from recalld.formats.foreign import parse_json

    is_archive = file.suffix.lower() == ".zip" or zipfile.is_zipfile(file)
    content = None if is_archive else parse_json(file.read_bytes(), file.name)
    if not (is_archive or chatgpt.is_chatgpt(content)):
        yield from mem0.memory_lines(content, owner)
        return
    if not owner:
        raise click.UsageError("ChatGPT's export names no owner. Give --user or --space.")
    for part in chatgpt.archived_parts(file) if is_archive else [content]:
        yield from chatgpt.event_lines(part, owner)


def _send(client: "Client", lines: IO[bytes], owner: dict[str, str], dry_run: bool) -> dict[str, Any]:
    from tqdm import tqdm

    body, parameters = iter(partial(lines.read, 2**20), b""), {**owner, "dry_run": dry_run, "progress": True}
    with (
        client.stream("POST", "/v1/import", content=body, params=parameters) as response,
        tqdm(unit=" records", disable=None, leave=False) as bar,
    ):
        for report in map(json.loads, response.iter_lines()):
            if "detail" in report:
                raise click.ClickException(report["detail"])
            if "done" not in report:
                return dict(report)
            bar.total = report["total"]
            bar.update(report["done"] - bar.n)
    raise click.ClickException("The service stopped answering. Run the import again: nothing is stored twice.")


def _summarise(result: dict[str, Any]) -> None:
    new = ", ".join(f"{result[kind]} {kind}" for kind in ("events", "memories", "documents", "passages"))
    verb = "Would import" if result["dry_run"] else "Imported"
    click.echo(f"{verb} {new}. New owners: {result['owners']}. Already stored: {result['skipped']}.")
    if result["redacted"]:
        click.echo(f"Redacted: {', '.join(result['redacted'])}.")
