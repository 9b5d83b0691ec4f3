"""Slack's export: users.json, lists of channels, and a folder for each channel with a file for each day."""

import html
import re
from collections import defaultdict
from datetime import UTC, datetime, tzinfo
from pathlib import PurePosixPath
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, Field, RootModel

from recalld.formats.bundles import Bundle
from recalld.formats.chats.common import ChatExport, ExportedChat, ExportedMessage, distinct_names
from recalld.formats.foreign import parse_json, shaped

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
# Other subtypes are notices, such as that somebody joined.
_SAID = {None, "thread_broadcast", "reply_broadcast", "file_share", "me_message", "bot_message"}
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")

_Timestamp = Annotated[str, Field(pattern=r"^[0-9]{1,11}(\.[0-9]{1,9})?$")]


class _SlackProfile(BaseModel):
    real_name: str | None = None
    display_name: str | None = None


class _Listed(BaseModel):
    """A user or a channel."""

    id: str
    name: str | None = None
    real_name: str | None = None
    profile: _SlackProfile = _SlackProfile()
    tz: str | None = None
    is_bot: bool = False


class _SlackMessage(BaseModel):
    ts: _Timestamp | None = None
    thread_ts: _Timestamp | None = None
    subtype: str | None = None
    user: str | None = None
    user_profile: _SlackProfile | None = None
    username: str | None = None
    bot_id: str | None = None
    text: str | None = None


def day_files(bundle: Bundle) -> list[str]:
    return [name for name in bundle.names if _DAY_FILE.fullmatch(PurePosixPath(name).name)]


def read_export(bundle: Bundle) -> ChatExport:
    users = {user.id: user for user in _listed(bundle, "users.json", "org_users.json")}
    ids = {channel.name: channel.id for channel in _listed(bundle, *_CHANNEL_LISTS)}
    said: list[tuple[str, _SlackMessage]] = []
    for name in day_files(bundle):
        day = shaped(RootModel[list[_SlackMessage]], parse_json(bundle.read(name), name), name).root
        channel = PurePosixPath(name).parent.name or bundle.path.name
        said += [(channel, each) for each in day if each.ts and each.subtype in _SAID]
    names = _names(users, [each for _, each in said])
    # A thread is a chat of its own, so that a reply stands next to what it answers.
    threads: dict[tuple[str, str | None], list[ExportedMessage]] = defaultdict(list)
    for channel, each in sorted(said, key=lambda pair: float(pair[1].ts or 0)):
        threads[channel, each.thread_ts].append(_message(each, ids.get(channel, channel), users, names))
    chats = [
        ExportedChat("-".join(filter(None, ["slack", ids.get(channel, channel), thread])), channel, messages)
        for (channel, thread), messages in threads.items()
    ]
    return ChatExport("slack", chats, ids_are_global=True)


def _listed(bundle: Bundle, *lists: str) -> list[_Listed]:
    contents: list[tuple[str, Any]] = [(name, parse_json(bundle.read(name), name)) for name in bundle.named(*lists)]
    return [each for name, content in contents for each in shaped(RootModel[list[_Listed]], content, name).root]


def _names(users: dict[str, _Listed], messages: list[_SlackMessage]) -> dict[str, str]:
    """Return each person's name. Guests from other workspaces are named only in their messages."""
    guests = {each.user: each.user_profile.real_name for each in messages if each.user and each.user_profile}
    members = {key: user.profile.real_name or user.real_name or user.name for key, user in users.items()}
    return distinct_names({key: name or key for key, name in (guests | members).items()})


def _message(message: _SlackMessage, channel: str, users: dict[str, _Listed], names: dict[str, str]) -> ExportedMessage:
    user = users.get(message.user or "")
    is_bot = user.is_bot if user else bool(message.bot_id) or message.user == "USLACKBOT"
    speaker = names.get(message.user or "") or message.username or message.user or message.bot_id or "unknown"
    text = html.unescape(_REFERENCE.sub(lambda found: _shown(found, names), message.text or ""))
    time = datetime.fromtimestamp(float(message.ts or 0), _zone(user))
    return ExportedMessage(f"{channel}-{message.ts}", "assistant" if is_bot else "user", text, time, speaker)


def _shown(reference: re.Match[str], names: dict[str, str]) -> str:
    """Return a mention, a channel or a link as a reader sees it."""
    kind, target, label = reference.groups()
    if kind == "@":
        return f"@{names.get(target) or label or target}"
    if kind:
        return f"#{label or target}" if kind == "#" else label or f"@{target}"
    return f"{label} ({target})" if label and label not in target else label or target


def _zone(user: _Listed | None) -> tzinfo:
    try:
        return ZoneInfo(user.tz) if user and user.tz else UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return UTC  # The time stays exact. Only "tomorrow" may be a day off.
