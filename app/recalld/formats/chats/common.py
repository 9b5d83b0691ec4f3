"""A chat from any program, and the events that it becomes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from recalld import limits
from recalld.domain.records import to_datetime
from recalld.formats.foreign import Line, stable_id

_TEXT_BLOCKS = ("text", "output_text")


@dataclass(frozen=True, slots=True)
class ExportedMessage:
    id: str
    role: str
    text: str
    time: datetime | None
    speaker: str | None = None
    """Who said it, in a chat among people."""
    is_own_words: bool = True
    """False if it was forwarded, so that it says nothing about its speaker."""


@dataclass(frozen=True, slots=True)
class ExportedChat:
    id: str
    title: str | None
    messages: list[ExportedMessage]
    capture: bool = True


@dataclass(frozen=True, slots=True)
class ChatExport:
    source: str
    chats: list[ExportedChat]
    user: str | None = None
    """The speaker whose export it is, if the file says so."""
    ids_are_global: bool = False
    """Whether a message's id identifies it without its chat's."""

    @property
    def speakers(self) -> Counter[str]:
        """How many messages each person wrote."""
        messages = (each for chat in self.chats for each in chat.messages if each.role == "user" and each.text.strip())
        return Counter(each.speaker for each in messages if each.speaker)


def speakers_in(exports: Iterable[ChatExport]) -> Counter[str]:
    return sum((export.speakers for export in exports), Counter[str]())


def find_speaker(name: str, speakers: Counter[str]) -> str | None:
    """Return the one speaker of this name, in whichever case it was typed."""
    matching = [name] if name in speakers else [each for each in speakers if each.casefold() == name.strip().casefold()]
    return matching[0] if len(matching) == 1 else None


def event_lines(exports: Iterable[ChatExport], owner: dict[str, str], user: str | None = None) -> Iterator[Line]:
    """Yield an event line for each message. The `user`'s have no name, as their facts are the owner's own.

    The oldest chat comes first, so that facts are captured in the order in which they were said.
    """
    seen = set()
    for export, chat in sorted(((each, chat) for each in exports for chat in each.chats), key=lambda p: _start(p[1])):
        for message in chat.messages:
            key = (message.id,) if export.ids_are_global else (chat.id, message.id)
            event_id = stable_id(export.source, *owner, *owner.values(), *key)
            if message.text.strip() and event_id not in seen:
                seen.add(event_id)
                yield {"kind": "event", **owner, "id": event_id} | _fields(export.source, chat, message, user)


def kept_branch(
    nodes: Sequence[tuple[ExportedMessage, str | None]], current: str | None = None
) -> list[ExportedMessage]:
    """Of messages with their parents' ids, return those that lead to the current one, or else to the newest.

    If none names a parent, they are a plain list.
    """
    messages, parents = {each.id: each for each, _ in nodes}, {each.id: parent for each, parent in nodes}
    if not any(parents.values()) and current not in messages:
        return list(messages.values())
    if current not in messages:
        inner = set(parents.values())
        leaves = [each for each in reversed(messages.values()) if each.id not in inner]
        current = max(leaves, key=_seconds).id if leaves else None
    branch = []
    while current is not None and current in parents:
        branch.append(messages[current])
        current = parents.pop(current)
    return branch[::-1]


def text_of(blocks: Iterable[object]) -> str:
    """Return the text among a message's content blocks, without reasoning and the traffic with tools."""
    texts = (block.get("text") for block in blocks if isinstance(block, dict) and block.get("type") in _TEXT_BLOCKS)
    values = (text.get("value") if isinstance(text, dict) else text for text in texts)
    return "\n\n".join(value for value in values if isinstance(value, str) and value)


def distinct_names(names: Mapping[str, str]) -> dict[str, str]:
    """Given people's names by their ids, add the id to any name that two of them share."""
    counts = Counter(names.values())
    return {person: f"{name} ({person})" if counts[name] > 1 else name for person, name in names.items()}


def in_zone(local: datetime, zone: tzinfo | None) -> datetime:
    """Return a time that the file gives without its zone as one in `zone`, or else in this machine's."""
    return local.replace(tzinfo=zone) if zone else local.astimezone()


def _fields(source: str, chat: ExportedChat, message: ExportedMessage, user: str | None) -> Line:
    speaker = message.speaker
    return {
        "session_id": chat.id,
        "external_id": message.id,
        "role": message.role,
        "name": speaker[: limits.NAME_CHARACTERS] if speaker and speaker != user else None,
        "text": message.text,
        "occurred_at": message.time and message.time.isoformat(),
        "metadata": {"source": source, "title": chat.title} | ({"speaker": speaker} if speaker else {}),
        "capture": chat.capture and message.is_own_words,
    }


def _start(chat: ExportedChat) -> float:
    return _seconds(chat.messages[0]) if chat.messages else 0


def _seconds(message: ExportedMessage) -> float:
    if (time := message.time) is None:
        return 0
    # Not `timestamp`, which fails for times near the ends of the calendar.
    return (time.replace(tzinfo=time.tzinfo or UTC) - to_datetime(0)).total_seconds()
