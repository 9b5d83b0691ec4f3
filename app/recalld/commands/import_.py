import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any

import click

from recalld.commands._connection import connected, given, json_option, owned
from recalld.commands._output import print_json

if TYPE_CHECKING:
    from recalld import Client


@click.command("import")
@click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, but store nothing.")
@click.option("--from-tenant", metavar="NAME", help="The tenant that FILE was exported from, if it is not the key's.")
@click.option("--scope", metavar="NAME", help="The scope for what has none in FILE.")
@json_option
@owned(required=False)
@connected
def command(client: "Client", owner: dict[str, str], file: Path, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Import recalld's export, ChatGPT's (the zip, its folder or conversations.json) or mem0's.

    FILE is stored whole or not at all, and importing it again changes nothing. `-` reads recalld's export from
    standard input.
    """
    with _opened(file, owner) as (lines, new_owner):
        result = _send(client, lines, new_owner | given(options), dry_run)
    (print_json if as_json else _summarise)(result)


@contextmanager
def _opened(file: Path, owner: dict[str, str]) -> Iterator[tuple[IO[bytes], dict[str, str]]]:
    """Lines in recalld's form, and the owner that the service is still to put in them."""
    from recalld.formats import exports

    if str(file) == "-":
        yield sys.stdin.buffer, owner
    elif exports.is_our_own(file):
        with file.open("rb") as lines:
            yield lines, owner
    else:
        with TemporaryFile() as lines:
            converted = exports.converted(file, owner, warn=partial(click.echo, err=True))
            lines.writelines(f"{json.dumps(line)}\n".encode() for line in converted)
            if not lines.tell():
                raise click.ClickException(f"{file} holds no messages or memories.")
            lines.seek(0)
            yield lines, {}


def _send(client: "Client", lines: IO[bytes], target: dict[str, str], dry_run: bool) -> dict[str, Any]:
    from tqdm import tqdm

    body, parameters = iter(partial(lines.read, 2**20), b""), {**target, "dry_run": dry_run, "progress": True}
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
    click.echo(f"Tenant: {result['tenant']}.")
    if result["erased"]:
        click.echo(f"Erased before, and left out: {result['erased']}.")
    if result["unwritable_space_ids"]:
        click.echo(f"Left out, as this key may not write there: {', '.join(result['unwritable_space_ids'])}.")
    if result["redacted"]:
        click.echo(f"Redacted: {', '.join(result['redacted'])}.")
