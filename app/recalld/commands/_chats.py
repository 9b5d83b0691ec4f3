"""What `recalld import` asks about chats, where a file leaves it open."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import click

from recalld.commands._output import plain

if TYPE_CHECKING:
    from recalld.formats.chats.common import ChatExport

_MOST_SPEAKERS_SHOWN = 30
_ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


def chat_lines(exports: Sequence["ChatExport"], owner: dict[str, str], me: str | None) -> Iterator[dict[str, Any]]:
    """Return the chats as lines of recalld's export, with the speaker `me` as the user."""
    from recalld.formats.chats.common import event_lines

    if not owner:
        raise click.ClickException("An export of chats names no owner. Give --user or --space.")
    if me and "space_id" in owner:
        raise click.UsageError("In a space every speaker keeps their name. Leave out --me, or give --user.")
    user = _user(exports, me) if "user_id" in owner else None
    return event_lines(exports, owner, user)


def ask_date_order(date: str, orders: list[str]) -> str:
    """Ask which of these orders the file's dates are in."""
    doubt = f"The date {date} could be {' or '.join(_ORDERS[each] for each in orders)}."
    if not _can_ask():
        raise click.ClickException(f"{doubt} Give --date-order {' or '.join(orders)}.")
    return str(click.prompt(f"{doubt} Which is it?", type=click.Choice(orders), err=True))


def time_zone(name: str) -> tzinfo:
    """Return the zone of this name, for click."""
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise click.BadParameter("give a name such as Europe/Oslo.") from None


def _user(exports: Sequence["ChatExport"], me: str | None) -> str | None:
    from recalld.formats.chats.common import speakers_in

    speakers = speakers_in(exports)
    if not speakers or me == "":
        return None
    if me:
        return _speaker_named(me, speakers)
    if named := next((export.user for export in exports if export.user), None):
        click.echo(f"The file says that the user is {plain(named)}.", err=True)
        return named
    if not _can_ask():
        note = "Nobody is taken for the user, so all facts go to their speakers by name. --me names the user"
        click.echo(f"{note}: {_listed(speakers)}.", err=True)
        return None
    return _ask_speaker(speakers)


def _ask_speaker(speakers: Counter[str]) -> str | None:
    shown = speakers.most_common(_MOST_SPEAKERS_SHOWN)
    for number, (name, count) in enumerate(shown, 1):
        click.echo(f"{number:3}  {plain(name)} ({count:,} messages)", err=True)
    choices: dict[str, str | None] = {"0": None} | {str(number): name for number, (name, _) in enumerate(shown, 1)}
    chosen: str | None = click.prompt(
        "Which speaker is the user? Give the number or the name, or 0 for none",
        value_proc=lambda answer: choices[answer] if answer in choices else _speaker_named(answer, speakers),
        err=True,
    )
    return chosen


def _speaker_named(name: str, speakers: Counter[str]) -> str:
    from recalld.formats.chats.common import find_speaker

    if not (speaker := find_speaker(name, speakers)):
        raise click.UsageError(f"No speaker is named {plain(name)}. They are: {_listed(speakers)}.")
    return speaker


def _listed(speakers: Counter[str]) -> str:
    names = [plain(name) for name, _ in speakers.most_common(_MOST_SPEAKERS_SHOWN)]
    return ", ".join(names) + (" and others" if len(speakers) > len(names) else "")


def _can_ask() -> bool:
    return sys.stdin.isatty()
