"""The `recalld` command. Each module in `recalld.commands` is one subcommand, imported only when it is used."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from recalld import __version__, commands
from recalld.errors import RecalldError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in iter_modules(commands.__path__))
        return sorted(name.rstrip("_") for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name and not cmd_name.startswith("_"):
                command: click.Command = import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RecalldError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="recalld")
def main() -> None:
    """Long-term memory for chatbots."""
