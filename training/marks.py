"""Read the marked lives that `lives/README.md` describes. Run it on a folder to check and count a batch."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import get_args

from recalld.domain.claims import Attribute, FactType

Span = tuple[int, int]

TYPES, ATTRIBUTES = get_args(FactType), get_args(Attribute)
ENTITY_TYPES = {"P": "person", "L": "place", "O": "organisation", "J": "project", "T": "thing"}
RELATIONS = {"=": "same", ">": "replaces", "!": "ends", "~": "updates"}
FLAGS = ("passing", "past", "remember", "if")
PROBE_SORTS = ("fact", "task", "general", "unknown", "profile", "last_chat", "upcoming", "timeline")
REFERENCE_REACH = 4  # earlier messages of the chat in which a `ref` is sought

_ROLES = {"U": "user", "A": "assistant", "M": "memory"}
_MESSAGE = re.compile(r"([UAM])(?: ([^:«]{1,40}))?: ?(.*)", re.DOTALL)
_OUTER_MARK = re.compile(r"«([^|«»]*)\| ?([^«»]*)»")
_INNER_MARK = re.compile(r"\{(\w+)([:=])|[{}]")
_REFERENCE = re.compile(r'ref="(.+?)"(?=\s|$)')


class MarkError(ValueError):
    """A line breaks the rules of the marks."""


@dataclass
class Fact:
    """A marked fact. Its spans are offsets into the text of its message."""

    number: int
    type: str
    message: int
    span: Span
    flags: set[str] = field(default_factory=set)
    subject: Span | None = None
    until: Span | None = None
    labels: list[Span] = field(default_factory=list)
    values: list[tuple[str, Span]] = field(default_factory=list)
    entities: list[tuple[str, Span]] = field(default_factory=list)
    references: list[tuple[int, Span]] = field(default_factory=list)
    """The message and span of each thing that it points to."""
    relations: dict[int, str] = field(default_factory=dict)
    """How it bears on earlier facts, by their numbers, with their repeats. Any other pair is an addition."""
    retired_by: int | None = None
    """The message that replaced, ended or forgot it."""


@dataclass
class Message:
    """A message without its marks, and what they said."""

    role: str
    speaker: str | None
    chat: int
    day: date
    text: str = ""
    facts: list[Fact] = field(default_factory=list)
    traps: list[Span] = field(default_factory=list)
    forgets: list[tuple[Span, list[int]]] = field(default_factory=list)
    forgets_all: bool = False


@dataclass
class Probe:
    """A message sent after the last chat, with the facts that its context needs and may have."""

    sort: str
    text: str
    need: list[int]
    ok: list[int]


@dataclass
class Life:
    """One person's chats, in order."""

    name: str
    messages: list[Message] = field(default_factory=list)
    facts: dict[int, Fact] = field(default_factory=dict)
    probes: list[Probe] = field(default_factory=list)
    days: list[date] = field(default_factory=list)
    language: str = "en"


def read_batch(folder: Path) -> list[Life]:
    """Return the lives of a folder's files. Raise one MarkError that names every faulty line."""
    paths = sorted(folder.glob("*.txt"))
    return read_lines((f"{path}:{number}", line) for path in paths for number, line in _joined_lines(path))


def read_lines(lines: Iterable[tuple[str, str]]) -> list[Life]:
    """Return the lives of (location, line) pairs. Raise one MarkError that names every faulty line's location."""
    lives: list[Life] = []
    faults = []
    for location, line in lines:
        try:
            _read_line(lives, line)
        except ValueError as error:
            faults.append(f"{location}: {error}")
    if faults:
        raise MarkError("\n".join(faults))
    return lives


def _joined_lines(path: Path) -> list[tuple[int, str]]:
    lines: list[tuple[int, str]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if lines and (line.startswith("  ") or not line):
            lines[-1] = (lines[-1][0], f"{lines[-1][1]}\n{line[2:]}")
        elif line:
            lines.append((number, line))
    return [(number, line.rstrip()) for number, line in lines]


def _read_line(lives: list[Life], line: str) -> None:
    if line.startswith("=== "):
        lives.append(Life(line[4:]))
        return
    if not lives:
        raise MarkError("no life has begun")
    life = lives[-1]
    if line.startswith("--- "):
        life.days.append(date.fromisoformat(line[4:]))
        if life.days != sorted(life.days):
            raise MarkError("the day is before the last chat's")
    elif line.startswith("? "):
        life.probes.append(_read_probe(life, line[2:]))
    elif life.days and (found := _MESSAGE.fullmatch(line)):
        life.messages.append(Message(_ROLES[found[1]], found[2], len(life.days), life.days[-1]))
        _read_message(life, found[3])
    else:
        raise MarkError("neither a life, a chat, a message in a chat nor a probe")


def _read_message(life: Life, marked: str) -> None:
    message = life.messages[-1]
    before, *rest = _OUTER_MARK.split(marked)
    message.text = before
    if rest and message.role == "assistant":
        raise MarkError("the assistant's turns have no marks")
    for header, body, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        start, kind = len(message.text), header.partition(" ")[0]
        if kind in ("x", "forget"):
            message.text += body
            _read_other_mark(life, header, (start, len(message.text)))
        else:
            _read_fact(life, header, body)
        message.text += after
    if re.search(r"[«»]|\{(?:[skPLOJT]:|\w+=)\w", before + "".join(rest[2::3])) and "```" not in marked:
        raise MarkError("a mark is unclosed, nested, or outside a fact")


def _read_other_mark(life: Life, header: str, span: Span) -> None:
    message, targets = life.messages[-1], header.removeprefix("forget").strip()
    if header.strip() == "x":
        message.traps.append(span)
        return
    if targets == "all":
        message.forgets_all, forgotten = True, list(life.facts)
    else:
        forgotten = [] if targets == "none" else _with_repeats(life, _numbers(life, targets))
    message.forgets.append((span, forgotten))
    _retire(life, forgotten)


def _read_fact(life: Life, header: str, body: str) -> None:
    message = life.messages[-1]
    words = _REFERENCE.sub("", header).split()
    if len(words) < 2 or not words[0].isdigit() or words[1] not in TYPES:
        raise MarkError(f"«{header}| does not start with a number and a type")
    if int(words[0]) in life.facts:
        raise MarkError(f"there is a fact {words[0]} already")
    fact = Fact(int(words[0]), words[1], len(life.messages) - 1, (0, 0))
    life.facts[fact.number] = fact
    message.facts.append(fact)
    fact.references = [_find_reference(life, quoted) for quoted in _REFERENCE.findall(header)]
    _read_inner_marks(message, fact, body)
    for option in words[2:]:
        if option in FLAGS:
            fact.flags.add(option)
        elif option[0] in RELATIONS:
            _relate(life, fact, RELATIONS[option[0]], _numbers(life, option[1:]))
        else:
            raise MarkError(f"fact {fact.number} has the unknown option {option}")
    _retire(life, [number for number, relation in fact.relations.items() if relation in ("replaces", "ends")])


def _read_inner_marks(message: Message, fact: Fact, body: str) -> None:
    start, position = len(message.text), 0
    open_marks = []
    for mark in _INNER_MARK.finditer(body):
        message.text += body[position : mark.start()]
        position = mark.end()
        if mark[1]:
            open_marks.append((mark[1], mark[2], len(message.text)))
        elif mark[0] == "}" and open_marks:
            name, sign, opened = open_marks.pop()
            _add_inner_mark(fact, name, sign, (opened, len(message.text)))
        else:
            raise MarkError(f"fact {fact.number} has a stray brace")
    if open_marks:
        raise MarkError(f"fact {fact.number} has an unclosed brace")
    message.text += body[position:]
    fact.span = (start, len(message.text))


def _add_inner_mark(fact: Fact, name: str, sign: str, span: Span) -> None:
    if sign == "=" and name in ATTRIBUTES:
        fact.values.append((name, span))
    elif sign == ":" and name in ENTITY_TYPES:
        fact.entities.append((ENTITY_TYPES[name], span))
    elif name + sign == "k:":
        fact.labels.append(span)
    elif name + sign == "until:":
        fact.until = span
    elif name + sign == "s:" and not fact.subject:
        fact.subject = span
    else:
        raise MarkError(f"fact {fact.number} has an unknown or second {{{name}{sign}")


def _find_reference(life: Life, words: str) -> tuple[int, Span]:
    last = len(life.messages) - 1
    for index in range(last, max(last - REFERENCE_REACH, 0) - 1, -1):
        message = life.messages[index]
        if message.chat == len(life.days) and (start := message.text.rfind(words)) >= 0:
            return index, (start, start + len(words))
    raise MarkError(f'ref="{words}" is not in the {REFERENCE_REACH} messages before it in this chat')


def _relate(life: Life, fact: Fact, relation: str, numbers: list[int]) -> None:
    for number in numbers:
        if life.facts[number].retired_by not in (None, fact.message) or number == fact.number:
            raise MarkError(f"fact {fact.number} names {number}, which no longer holds")
    fact.relations |= dict.fromkeys(_with_repeats(life, numbers), relation)


def _with_repeats(life: Life, numbers: list[int]) -> list[int]:
    found = set(numbers)
    for fact in life.facts.values():
        same = {fact.number, *(number for number, relation in fact.relations.items() if relation == "same")}
        if same & found:
            found |= same
    return sorted(found)


def _retire(life: Life, numbers: list[int]) -> None:
    for number in numbers:
        if life.facts[number].retired_by is None:
            life.facts[number].retired_by = len(life.messages) - 1


def _numbers(life: Life, listed: str) -> list[int]:
    numbers = [int(number) for number in listed.split(",")]
    if unknown := [number for number in numbers if number not in life.facts]:
        raise MarkError(f"there is no fact {unknown[0]} yet")
    return numbers


def _read_probe(life: Life, line: str) -> Probe:
    sort, text, *lists = (part.strip() for part in line.split(" | "))
    named = {name: _numbers(life, numbers) for name, _, numbers in (each.partition(" ") for each in lists)}
    if sort not in PROBE_SORTS or named.keys() - {"need", "ok"}:
        raise MarkError("a probe has a known sort, a text, and then `need` and `ok`")
    probe = Probe(sort, text, named.get("need", []), named.get("ok", []))
    if sort != "timeline" and (retired := [each for each in probe.need if life.facts[each].retired_by is not None]):
        raise MarkError(f"the probe needs fact {retired[0]}, which no longer holds")
    return probe


def _counted(life: Life) -> Iterator[str]:
    yield "lives"
    yield from ("probes" for _ in life.probes)
    for message in life.messages:
        yield f"{message.role} messages"
        yield from ("traps" for _ in message.traps)
        yield from ("requests to forget" for _ in message.forgets)
        if message.role == "user" and not message.facts:
            yield "user messages without a fact"
    for fact in life.facts.values():
        yield from ("facts", f"type {fact.type}", *fact.flags, *set(fact.relations.values()))
        yield from ("ref" for _ in fact.references[:1])


if __name__ == "__main__":
    try:
        counts = Counter(
            each for folder in sys.argv[1:] for life in read_batch(Path(folder)) for each in _counted(life)
        )
    except MarkError as error:
        sys.exit(str(error))
    print(", ".join(f"{name}: {count}" for name, count in sorted(counts.items())))
