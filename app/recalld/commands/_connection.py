"""The options of commands that talk to the service."""

import gc
import json
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from recalld import Client

Command = Callable[..., Any]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
url_option = click.option("--url", help="The service's address.  [default: RECALLD_URL, else http://127.0.0.1:8420]")
key_option = click.option("--key", help="An API key.  [default: RECALLD_API_KEY, else the key in the data folder]")


def json_object(text: str) -> dict[str, Any]:
    """Convert an option's value."""
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError):
        raise ValueError("give a JSON object.") from None


metadata_option = click.option("--metadata", type=json_object, metavar="JSON", help="A filter on metadata.")
_MEMORY_FILTERS = (
    click.option("--scope", metavar="NAME", help="Only those of this scope."),
    click.option("--unscoped", is_flag=True, default=None, help="Only those without a scope."),
    click.option("--namespace"),
    click.option("--type"),
    click.option("--since", metavar="TIME"),
    click.option("--until", metavar="TIME"),
    metadata_option,
)


def filtered(command: Command) -> Command:
    """Add the options that choose among an owner's memories."""
    for option in reversed(_MEMORY_FILTERS):
        command = option(command)
    return command


def agent_options(command: Command) -> Command:
    """Add the options that say whose memory an editor or agent has."""
    options = (
        click.option("--user", "-u", "user_id", metavar="ID", help="The user, unless the key is bound to one."),
        click.option(
            "--space",
            "-s",
            "space_ids",
            metavar="ID",
            multiple=True,
            help="A space to recall from. The first is the team's.",
        ),
        click.option("--scope", metavar="NAME", help="The scope to recall from and store in."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def connected(command: Command) -> Command:
    """Add --url and --key to a command, and pass it `client`."""

    @url_option
    @key_option
    @wraps(command)
    def run(url: str | None, key: str | None, **arguments: Any) -> Any:
        with _connect(url, key) as client:
            return command(client=client, **arguments)

    return run


def _connect(url: str | None, key: str | None) -> "Client":
    # Most of a command's time goes into imports. What they make lives to the end, so the collector need not walk it.
    gc.disable()
    try:
        from recalld import Client

        # A person can interrupt a long request, but cannot lengthen a timeout.
        return Client(url, key, timeout=None, retries=2)
    finally:
        gc.freeze()
        gc.enable()


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that were set, so that the service's defaults apply to the others."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def owned(*, required: bool = True) -> Callable[[Command], Command]:
    """Adds --user and --space, and passes `owner`: `{"user_id": ...}`, `{"space_id": ...}` or, if allowed, `{}`."""

    def add_options(command: Command) -> Command:
        @click.option("--user", "-u", "user_id", metavar="ID", help="The user who owns it.")
        @click.option("--space", "-s", "space_id", metavar="ID", help="The space that owns it.")
        @wraps(command)
        def run(user_id: str | None, space_id: str | None, **arguments: Any) -> Any:
            owner = given({"user_id": user_id, "space_id": space_id})
            if len(owner) > 1 or (required and not owner):
                raise click.UsageError("Name one owner, with either --user or --space.")
            return command(owner=owner, **arguments)

        return run

    return add_options
