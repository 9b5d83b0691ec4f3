"""Runs `recalld` commands in this process, against a tenant's service."""

from click.testing import CliRunner

from recalld.cli import main


def run_against(api, *arguments, key=None, status=0, typed=None):
    """Return the command's output. `typed` answers its questions."""
    arguments = [*map(str, arguments), "--url", api.url, "--key", key or api.key]
    result = CliRunner().invoke(main, arguments, input=typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def run_on_store(settings, *arguments, status=0, **variables):
    """Return the output of a command that opens the database itself."""
    url = settings.database_url and settings.database_url.get_secret_value()
    environment = {"RECALLD_DATA_DIR": str(settings.data_dir), "RECALLD_DATABASE_URL": url, **variables}
    result = CliRunner().invoke(main, list(map(str, arguments)), env=environment, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output
