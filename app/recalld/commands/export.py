import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from recalld.commands._connection import connected, owned
from recalld.commands._files import whole_file

if TYPE_CHECKING:
    from recalld import Client

_RECORDS = tuple(f'{{"kind": "{kind}"' for kind in ("event", "memory", "passage"))
_END = '{"kind": "end"}'


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path), default="-")
@click.option("--all", "everyone", is_flag=True, help="Every owner that the key reaches.")
@click.option("--scope", metavar="NAME", help="Only the records of this scope.")
@owned(required=False)
@connected
def command(client: "Client", owner: dict[str, str], everyone: bool, scope: str | None, file: Path) -> None:
    """Write an owner's or the tenant's records to FILE, as JSON Lines."""
    if bool(owner) == everyone:
        raise click.UsageError("Give one of --user, --space and --all.")
    parameters = {**owner, "all": everyone or None, "scope": scope}
    with client.stream("GET", "/v1/export", params=parameters) as response, _whole(file) as output:
        count = _copy(response.iter_lines(), output)
    click.echo(f"Exported {count} records.", err=True)


def _copy(lines: Iterator[str], output: IO[bytes]) -> int:
    from tqdm import tqdm

    line, count = next(lines), 0
    output.write(f"{line}\n".encode())
    with tqdm(total=json.loads(line)["records"], unit=" records", disable=None, leave=False) as bar:
        for line in lines:
            output.write(f"{line}\n".encode())
            count += line.startswith(_RECORDS)
            bar.update(count - bar.n)
    if line != _END:
        raise click.ClickException("The export was cut short. Run it again.")
    return count


@contextmanager
def _whole(file: Path) -> Iterator[IO[bytes]]:
    if str(file) == "-":
        yield sys.stdout.buffer
        return
    with whole_file(file) as partial, partial.open("wb") as output:
        yield output
