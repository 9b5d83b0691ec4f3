"""Runs `recalld` commands in this process, against a tenant's service."""

from click.testing import CliRunner

from recalld.cli import main


def run_against(api, *arguments, key=None, status=0, typed=None):
    """Return the command's output. `typed` answers its questions."""
    arguments = [*map(str, arguments), "--url", api.url, "--key", key or api.key]
    result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output
