"""WhatsApp's "Export chat": a text whose dates and times are written as the phone's region writes them.

[8/15/23, 9:12:43 AM] Ana: on an iPhone
15.08.23, 09:12 - Ana: on Android
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise

from recalld.errors import Invalid
from recalld.formats.chats.common import ChatExport, ExportedChat, ExportedMessage, in_zone
from recalld.formats.foreign import stable_id
from recalld.formats.reading import cleaned

_ORDERS = ("dmy", "mdy", "ymd")
_MARK = "\u200e"
"""An iPhone puts this before whatever the speaker did not type, such as "image omitted"."""
_DIRECTION_MARKS = dict.fromkeys([0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])
_DATE = r"(?P<date>(?P<a>\d{1,4})[./-] ?(?P<b>\d\d?)[./-] ?(?P<c>\d{1,4}))\.?"
_CLOCK = r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
_TIME = r"(?P<before>[^\d\n\]]{0,12}?)" + _CLOCK + r"(?P<after>[^\d\n\]-]{0,16}?)"
_STAMP = re.compile(rf"^{_MARK}?(?P<bracket>\[)?{_DATE}[,، ]{_TIME}(?(bracket)\] | [-–] )", re.MULTILINE)
_TIME_FIRST_STAMP = re.compile(rf"^{_MARK}?(?P<bracket>\[){_TIME}, {_DATE}\] ", re.MULTILINE)
_SPEAKER = re.compile(r'(?P<speaker>[^\n:"“]{1,100}): (?P<text>.*)', re.DOTALL)
_NOT_TYPED = re.compile(
    # Android writes <Media omitted> and IMG-1.jpg (file attached), in the phone's language.
    rf"{_MARK}.*|<[^\W\d]+(?: [^\W\d]+)+>$|\A[A-Z]{{3}}-\S+\.\w{{3,4}} \([^()\n]*\)$"
    r"|\A(?:null|This message was deleted|You deleted this message)\Z",
    re.MULTILINE,
)
_MORNING = {"am", "vorm", "morgens", "fm", "上午", "凌晨", "清晨", "早上", "午前", "오전", "ص", "öö"}
_AFTERNOON = {"pm", "nachm", "mittags", "abends", "em", "下午", "中午", "傍晚", "晚上", "午後", "오후", "م", "ös"}
_TITLE = re.compile(r"(?:WhatsApp Chat (?:with|-) )?(.*?)(?: ?\(\d+\))?")
_OPENING_CHARACTERS = 1000
_BACKWARDS = timedelta(days=2)  # A message can be listed a little late, and a phone can change its zone.

AskOrder = Callable[[str, list[str]], str]
"""Given one of the file's dates and the orders that it may be in, returns the right one."""


def is_whatsapp(text: str) -> bool:
    opening = _plain(text[:_OPENING_CHARACTERS])
    return bool(_STAMP.search(opening) or _TIME_FIRST_STAMP.match(opening))


def read_export(text: str, name: str, zone: tzinfo | None, order: str | None, ask: AskOrder) -> ChatExport:
    text = _plain(text)
    stamps = list((_TIME_FIRST_STAMP if _TIME_FIRST_STAMP.match(text) else _STAMP).finditer(text))
    # A stamp of the other phone's kind was pasted into a message.
    stamps = [stamp for stamp in stamps if stamp["bracket"] == stamps[0]["bracket"]]
    messages = list(_messages(text, stamps, order or _date_order(stamps, ask), zone))
    # The file has no id for the chat, and its name changes. A later export starts with the same message.
    chat_id = f"whatsapp-{messages[0].id[:12]}" if messages else ""
    title = found[1] if (found := _TITLE.fullmatch(name)) else name
    return ChatExport("whatsapp", [ExportedChat(chat_id, title, messages)], ids_are_global=True)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFC", cleaned(text))
    return text.translate(_DIRECTION_MARKS).replace("\u202f", " ").replace("\xa0", " ").lstrip()


def _messages(text: str, stamps: list[re.Match[str]], order: str, zone: tzinfo | None) -> Iterator[ExportedMessage]:
    repeats: Counter[tuple[str, ...]] = Counter()
    for stamp, end in zip(stamps, [*(each.start() for each in stamps[1:]), len(text)], strict=True):
        said = _SPEAKER.match(text[stamp.end() : end].replace(_MARK, "", text.startswith(_MARK, stamp.end())).rstrip())
        if not said or not (typed := _NOT_TYPED.sub("", said["text"]).strip()):
            continue
        day, clock = _day(stamp, order), _clock(stamp)
        if not (day and clock):
            fault = f"is no date in the order {order}" if clock else "has a time that cannot be read"
            raise Invalid(f"line {text.count(chr(10), 0, stamp.start()) + 1}: {stamp[0].strip(' -')} {fault}.")
        local, speaker = datetime.combine(day, clock), said["speaker"].strip("~ ")
        # Without the seconds, which Android does not write.
        key = local.isoformat(timespec="minutes"), speaker, typed
        repeats[key] += 1
        yield ExportedMessage(stable_id(*key, str(repeats[key])), "user", typed, in_zone(local, zone), speaker)


def _date_order(stamps: list[re.Match[str]], ask: AskOrder) -> str:
    """Return the one order in which all the dates exist, or ask."""
    if len(stamps[0]["a"]) == 4:
        return "ymd"
    distinct = list({stamp["date"]: stamp for stamp in stamps}.values())
    readings = {order: [_day(stamp, order) for stamp in distinct] for order in _ORDERS}
    possible = {order: [day for day in days if day] for order, days in readings.items() if all(days)}
    # Few regions put a short year first, so that is considered only if the usual orders run backwards.
    usual = [order for order in possible if order != "ymd"]
    if not any(_runs_forwards(possible[order]) for order in usual) and _runs_forwards(possible.get("ymd", [])):
        usual = list(possible)
    if len({tuple(possible[order]) for order in usual}) < 2:
        return usual[0] if usual else max(readings, key=lambda order: sum(map(bool, readings[order])))
    return ask(next(each["date"] for each in distinct if len({_day(each, order) for order in usual}) > 1), usual)


def _runs_forwards(days: list[date]) -> bool:
    return bool(days) and all(later > earlier - _BACKWARDS for earlier, later in pairwise(days))


def _day(stamp: re.Match[str], order: str) -> date | None:
    parts = dict(zip(order, map(int, stamp.group("a", "b", "c")), strict=True))
    year = parts["y"] + 2000 * (parts["y"] < 100)
    try:
        return date(year, parts["m"], parts["d"]) if 2000 <= year < 2100 else None
    except ValueError:
        return None


def _clock(stamp: re.Match[str]) -> time | None:
    """Return the time of day, or None if a word beside it may mean morning or afternoon but is not known."""
    hour = int(stamp["hour"])
    before, after = (re.sub(r"[\W_]", "", stamp[side]).lower() for side in ("before", "after"))
    if {before, after} & (_MORNING | _AFTERNOON):
        hour = hour % 12 + (12 if {before, after} & _AFTERNOON else 0)
    elif hour <= 12 and (after not in {"", "h", "uhr"} or not before.replace("à", "a").isascii()):
        return None
    try:
        return time(hour, int(stamp["minute"]), int(stamp["second"] or 0))
    except ValueError:
        return None
