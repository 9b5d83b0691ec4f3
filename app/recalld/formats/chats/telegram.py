"""Telegram Desktop's result.json, of one chat or of all: https://core.telegram.org/import-export."""

from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from recalld.formats.chats.common import ChatExport, ExportedChat, ExportedMessage, distinct_names, in_zone
from recalld.formats.foreign import shaped

_FURTHEST_OFFSET = timedelta(hours=15)


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _TextEntity(_Shape):
    text: str = ""


class _TelegramMessage(_Shape):
    id: str
    type: str = "message"
    date: datetime
    date_unixtime: datetime | None = None
    sender: str | None = Field(default=None, alias="from")
    from_id: str | None = None
    text: str | list[str | _TextEntity] = ""
    forwarded_from: str | None = None

    @property
    def person(self) -> str:
        return (self.from_id or self.sender or "unknown").removeprefix("user")


class _TelegramChat(_Shape):
    id: str
    type: str = ""
    name: str | None = None
    messages: list[_TelegramMessage]


class _List(_Shape):
    items: list[_TelegramChat] = Field(default=[], alias="list")


class _Account(_Shape):
    user_id: str | None = None


class _Everything(_Shape):
    personal_information: _Account = _Account()
    chats: _List = _List()
    left_chats: _List = _List()


def is_telegram(content: Any) -> bool:
    if not isinstance(content, dict):
        return False
    return {"id", "type", "messages"} <= content.keys() or (
        isinstance(all := content.get("chats"), dict) and "list" in all
    )


def read_export(content: dict[str, Any], zone: tzinfo | None) -> ChatExport:
    whole = content if "chats" in content else {"chats": {"list": [content]}}
    everything = shaped(_Everything, whole, "Telegram's export")
    chats = everything.chats.items + everything.left_chats.items
    said = [each for chat in chats for each in chat.messages if each.type == "message"]
    names = distinct_names({each.person: each.sender or f"Deleted account {each.person}" for each in said})
    user = everything.personal_information.user_id or next(filter(None, map(_exporter, chats)), None)
    return ChatExport("telegram", [_chat(chat, names, zone) for chat in chats], user=names.get(user or ""))


def _exporter(chat: _TelegramChat) -> str | None:
    """Return whose export it is. A chat of two has the id of the other one."""
    people = {each.person for each in chat.messages if each.type == "message"}
    if chat.type in {"personal_chat", "bot_chat"} and chat.id in people and len(people) == 2:
        return (people - {chat.id}).pop()
    return None


def _chat(chat: _TelegramChat, names: dict[str, str], zone: tzinfo | None) -> ExportedChat:
    messages = [
        ExportedMessage(
            each.id,
            "assistant" if chat.type == "bot_chat" and each.person == chat.id else "user",
            each.text
            if isinstance(each.text, str)
            else "".join(getattr(part, "text", str(part)) for part in each.text),
            _time(each, zone),
            names[each.person],
            is_own_words="forwarded_from" not in each.model_fields_set,
        )
        for each in chat.messages
        if each.type == "message"
    ]
    return ExportedChat(f"telegram-{chat.id}", chat.name, messages)


def _time(message: _TelegramMessage, zone: tzinfo | None) -> datetime:
    """`date` is the local time. Newer exports also give the exact one, and the two together give the offset."""
    if (exact := message.date_unixtime) is None:
        return message.date if message.date.tzinfo else in_zone(message.date, zone)
    offset = message.date.replace(tzinfo=UTC) - exact.replace(tzinfo=exact.tzinfo or UTC)
    is_plausible = abs(offset) < _FURTHEST_OFFSET and not offset.seconds % 900
    return message.date.replace(tzinfo=timezone(offset)) if is_plausible else exact
