import json
import sys
from typing import Any

import click

from recalld.commands._connection import agent_options, key_option, url_option
from recalld.integrations.agents.hook import HookOptions, respond, warning


class _NeverBlocking(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            # Its exit status, 2, would make Claude Code reject every prompt.
            click.echo(json.dumps(warning(error.format_message())))
            ctx.exit()


@click.command("hook", cls=_NeverBlocking)
@agent_options
@url_option
@key_option
def command(**options: Any) -> None:
    """Serve a hook of Claude Code, whose event is on standard input. `recalld setup claude-code` installs it."""
    try:
        event = json.loads(sys.stdin.buffer.read())
        output = respond(event, HookOptions(**options))
    except Exception as error:  # noqa: BLE001  Whatever goes wrong, the agent is to go on.
        output = warning(f"The hook's event could not be handled ({type(error).__name__}).")
    if output:
        click.echo(json.dumps(output))
