import click

from recalld.commands._connection import json_option
from recalld.commands._output import print_json, print_table
from recalld.settings import load_settings


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the database, the index and the model. Exits with 1 if it finds a fault."""
    from recalld.services.upkeep.doctor import CheckResult, examine

    findings = list(examine(load_settings()))
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        print_table(CheckResult._fields, findings)
    if any(finding.outcome == "fault" for finding in findings):
        raise SystemExit(1)
