"""Tells whose export a file is, and reads another program's."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path, PurePosixPath
from typing import Any

from recalld.errors import Invalid, TooLarge
from recalld.formats import mem0
from recalld.formats.bundles import Bundle, Upload, opened
from recalld.formats.chats import chatgpt, claude, claude_code, librechat, open_webui, slack, telegram, whatsapp
from recalld.formats.chats.common import ChatExport, ExportedChat
from recalld.formats.decoding import decoded
from recalld.formats.foreign import WHAT_IS_READ, Line, parse_json
from recalld.formats.json_lines import numbered_objects

_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json")
_OPENING_BYTES = 2**22
# Each program's conversations have a field that no other's have.
_CHATBOTS: dict[str, tuple[str, Callable[[Any, str], ExportedChat]]] = {
    "mapping": ("chatgpt", chatgpt.read_chat),
    "chat_messages": ("claude", claude.read_chat),
    "chat": ("open-webui", open_webui.read_chat),
    "conversationId": ("librechat", librechat.read_chat),
}


@dataclass(frozen=True, slots=True)
class ImportChoices:
    """What a file may leave open, and where to tell the person about it."""

    warn: Callable[[str], None]
    ask_date_order: whatsapp.AskOrder
    date_order: str | None = None
    zone: tzinfo | None = None


def is_our_own(path: Path, upload: Upload | None = None) -> bool:
    """Whether the path is recalld's own export."""
    if not upload and path.is_dir():
        return False
    # A pipe cannot be read twice.
    if not (upload or path.is_file()):
        return True
    with suppress(Invalid, TooLarge), opened(path, upload) as content, closing(numbered_objects(content)) as objects:
        return "kind" in next(objects, (0, {}))[1]
    # The service names the line that is broken.
    return path.suffix.lower() in {".jsonl", ".ndjson"}


def read_export(
    path: Path, owner: dict[str, str], choices: ImportChoices, upload: Upload | None = None
) -> list[ChatExport] | Iterator[Line]:
    """Return the chats of an export or, if it is mem0's, its memories as lines of recalld's export."""
    with Bundle(path, upload) as bundle:
        if bundle.is_one_file:
            return _of_file(bundle, owner, choices)
        if exports := _of_bundle(bundle, choices):
            return exports
        if bundle.ending_in(".zip"):
            raise Invalid(f"{path} holds further zips. Unpack it, and import the one with the conversations.")
        raise Invalid(f"{path} holds no conversations.json, nor any other export. {WHAT_IS_READ}")


def _of_file(bundle: Bundle, owner: dict[str, str], choices: ImportChoices) -> list[ChatExport] | Iterator[Line]:
    name = bundle.path.name
    if export := _transcript(bundle, name) or _whatsapp(bundle, name, choices):
        return [export]
    try:
        content = parse_json(bundle.read(name), name)
    except Invalid as error:
        raise Invalid(f"{error} {WHAT_IS_READ}") from None
    if export := _of_json(content, name, choices):
        return [export]
    if isinstance(content, dict) and content.get("next"):
        choices.warn(f"{name} is one page of several. Save and import the others too.")
    return mem0.memory_lines(content, owner)


def _of_bundle(bundle: Bundle, choices: ImportChoices) -> list[ChatExport]:
    if slack.day_files(bundle):
        return [slack.read_export(bundle)]
    # An export's other files, such as attachments, may be JSON or text too, and need not be whole.
    known = [name for name in bundle.names if _CONVERSATIONS.fullmatch(PurePosixPath(name).name)]
    if known := known or bundle.named("result.json"):
        found = [_of_json(parse_json(bundle.read(name), name), name, choices) for name in known]
    else:
        found = [_transcript(bundle, name) for name in bundle.ending_in(".jsonl")]
        found += [_whatsapp(bundle, name, choices) for name in bundle.ending_in(".txt")]
        found += [_if_json(bundle, name, choices) for name in bundle.ending_in(".json")]
    return [export for export in found if export]


def _if_json(bundle: Bundle, name: str, choices: ImportChoices) -> ChatExport | None:
    content = bundle.read(name)
    try:
        value = parse_json(content, name)
    except Invalid as error:
        choices.warn(f"{error} It was passed over.")
        return None
    return _of_json(value, name, choices)


def _of_json(content: Any, name: str, choices: ImportChoices) -> ChatExport | None:
    if telegram.is_telegram(content):
        return telegram.read_export(content, choices.zone)
    entries = content if isinstance(content, list) else [content]
    for field, (source, read_chat) in _CHATBOTS.items():
        if any(isinstance(each, dict) and field in each for each in entries):
            return ChatExport(source, [read_chat(each, f"{name}, chat {at}") for at, each in enumerate(entries, 1)])
    return None


def _transcript(bundle: Bundle, name: str) -> ChatExport | None:
    if not claude_code.is_transcript(bundle.read(name, _OPENING_BYTES).splitlines()):
        return None
    # A resumed session repeats the earlier one's messages under their ids.
    return ChatExport("claude-code", [claude_code.read_chat(bundle.read(name), name)], ids_are_global=True)


def _whatsapp(bundle: Bundle, name: str, choices: ImportChoices) -> ChatExport | None:
    # Only digits and punctuation decide, so the opening need not be decoded rightly, in UTF-16 either.
    if not whatsapp.is_whatsapp(bundle.read(name, _OPENING_BYTES).replace(b"\0", b"").decode(errors="ignore")):
        return None
    text, stem = decoded(bundle.read(name), choices.warn), PurePosixPath(name).stem
    title = bundle.path.stem if stem == "_chat" else stem
    return whatsapp.read_export(text, title, choices.zone, choices.date_order, choices.ask_date_order)
