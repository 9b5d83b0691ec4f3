import click

from recalld.integrations.agents.command import SUMMARY, run


@click.command("hook", help=SUMMARY, add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    run(arguments)
