"""The command line of `recalld hook`. Whatever goes wrong, it ends with status 0, so that the agent goes on."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from typing import NoReturn

from recalld.errors import Invalid, RecalldError
from recalld.integrations.agents.hook import HookOptions, respond, warning

SUMMARY = "Serve a hook of Claude Code, whose event is on standard input. `recalld setup claude-code` installs it."


class _HookParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # The usual exit status, 2, would make Claude Code reject every prompt.
        raise Invalid(f"recalld hook: {message}.")


def run(arguments: Sequence[str]) -> None:
    """Serve the event on standard input, and print the hook's output."""
    try:
        options = _options(arguments)
        output = respond(json.loads(sys.stdin.buffer.read()), options)
    except RecalldError as error:
        output = warning(str(error))
    except Exception as error:  # noqa: BLE001
        output = warning(f"The hook's event could not be handled ({type(error).__name__}).")
    if output:
        print(json.dumps(output))


def _options(arguments: Sequence[str]) -> HookOptions:
    parser = _HookParser(prog="recalld hook", description=SUMMARY)
    add = parser.add_argument
    add("-u", "--user", dest="user_id", metavar="ID", help="unless the key is bound to one; by default your login name")
    add("-s", "--space", dest="space_ids", metavar="ID", action="append", default=[], help="a space to recall from")
    add("--scope", metavar="NAME", help="by default the repository's")
    add("--url", help="by default RECALLD_URL, else the local service")
    add("--key", help="by default RECALLD_API_KEY, else the key in the data folder")
    return HookOptions(**vars(parser.parse_args(arguments)))
