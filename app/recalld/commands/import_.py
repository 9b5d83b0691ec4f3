import json
import sys
from collections.abc import Callable, Iterable, Iterator
from datetime import tzinfo
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from recalld.commands._chats import ask_date_order, chat_lines, time_zone
from recalld.commands._connection import connected, given, json_option, owned
from recalld.commands._output import plain, print_json

if TYPE_CHECKING:
    from tqdm import tqdm

    from recalld import Client

# Each part of a chat import is one transaction, after which queries find it.
_PART_MESSAGES = 200
_PART_BYTES = 2**19

Result = dict[str, Any]


@click.command("import")
@click.argument("file", type=click.Path(exists=True, allow_dash=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Check the file and count what is new, but store nothing.")
@click.option("--from-tenant", metavar="NAME", help="The tenant that FILE was exported from, if it is not the key's.")
@click.option("--scope", metavar="NAME", help="The scope for what has none in FILE.")
@click.option("--me", metavar="NAME", help="The speaker who is the user, in a chat among people.  [default: ask]")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="Of WhatsApp's dates.  [default: ask]")
@click.option("--timezone", type=time_zone, metavar="ZONE", help="Of times without one.  [default: this machine's]")
@json_option
@owned(required=False)
@connected
def command(
    client: "Client",
    owner: dict[str, str],
    file: Path,
    as_json: bool,
    me: str | None,
    date_order: str | None,
    timezone: tzinfo | None,
    **options: Any,
) -> None:
    """Import recalld's export, mem0's, or chats: of ChatGPT, Claude, Claude Code, Open WebUI, LibreChat, WhatsApp,
    Telegram or Slack.

    FILE may be a zip or a folder. Importing it again adds only what is new. Chats are stored part by part, and anything
    else whole or not at all. `-` reads recalld's export from standard input.
    """
    from tqdm import tqdm

    from recalld.formats import exports

    send, new_bar = partial(_send, client, given(options)), partial(tqdm, unit=" records", disable=None, leave=False)
    if str(file) == "-" or exports.is_our_own(file):
        with click.open_file(file, "rb") as lines, new_bar() as bar:
            result = _send(client, owner | given(options), _chunks(lines), bar)
    else:
        found = exports.read_export(file, owner, exports.ImportChoices(_warn, ask_date_order, date_order, timezone))
        parts = list(_parts(chat_lines(found, owner, me))) if isinstance(found, list) else [list(map(_encoded, found))]
        if not any(parts):
            raise click.ClickException(f"{file} holds no messages or memories.")
        with new_bar(total=sum(map(len, parts))) as bar:
            result = _send_parts(send, parts, bar)
    (print_json if as_json else _summarise)(result)
    if result["events"] and not (as_json or result["dry_run"]):
        _tell_backlog(client, owner)


def _warn(message: str) -> None:
    click.echo(plain(message), err=True)


def _chunks(lines: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(lines.read, 2**20), b"")


def _encoded(line: dict[str, Any]) -> bytes:
    return f"{json.dumps(line)}\n".encode()


def _parts(lines: Iterable[dict[str, Any]]) -> Iterator[list[bytes]]:
    part, size = [], 0
    for line in map(_encoded, lines):
        part.append(line)
        if len(part) == _PART_MESSAGES or (size := size + len(line)) > _PART_BYTES:
            yield part
            part, size = [], 0
    yield from [part] if part else []


def _send_parts(send: Callable[..., Result], parts: list[list[bytes]], bar: "tqdm[Any]") -> Result:
    """Send each part as an import of its own, and return the sum of their results."""
    total: Result = {}
    for part in parts:
        try:
            result = send(part, bar)
        except BaseException:
            if total.get("events") and not total["dry_run"]:
                bar.write(f"Stopped after {total['events']:,} new messages. Importing again adds the rest.", sys.stderr)
            raise
        total = {name: _added(total[name], value) for name, value in result.items()} if total else result
    # In a dry run, the owner is new to every part.
    return total | ({"owners": min(total["owners"], 1)} if len(parts) > 1 else {})


def _added(one: Any, other: Any) -> Any:
    if isinstance(one, list):
        return sorted({*one, *other})
    return one if isinstance(one, bool | str) else one + other


def _send(client: "Client", parameters: dict[str, Any], body: Iterable[bytes], bar: "tqdm[Any]") -> Result:
    start = bar.n
    with client.stream("POST", "/v1/import", content=iter(body), params=parameters | {"progress": True}) as response:
        for report in map(json.loads, response.iter_lines()):
            if "detail" in report:
                raise click.ClickException(report["detail"])
            if "done" not in report:
                return dict(report)
            bar.total = bar.total or report["total"]
            bar.update(start + report["done"] - bar.n)
    raise click.ClickException("The service stopped answering. Run the import again: nothing is stored twice.")


def _tell_backlog(client: "Client", owner: dict[str, Any]) -> None:
    if waiting := client.get_stats(**owner).jobs.messages:
        click.echo(f"Queries find them now. Facts are still to be captured from {waiting:,}: see `recalld stats`.")


def _summarise(result: Result) -> None:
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
