"""The `recalld` command. Each module in `recalld.commands` is one subcommand, imported only when it is used."""

import sys
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Any

import click

from recalld import __version__, commands
from recalld.errors import RecalldError


def _modules() -> dict[str, str]:
    names = [module.name for module in iter_modules(commands.__path__) if not module.name.startswith("_")]
    return {name.rstrip("_"): f"{commands.__name__}.{name}" for name in names}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_modules())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = _modules().get(cmd_name)
        return import_module(module).command if module else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RecalldError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, prog_name="recalld")
def main() -> None:
    """Long-term memory for chatbots."""
    # A pipe on Windows has a legacy encoding, which lacks most characters that people store.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
