"""Read and write our marks on public chats, which are kept without the chats' text. See `public/README.md`."""

import argparse
import hashlib
import re
import sys
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

from bench.datasets import longmemeval, memora
from bench.datasets.common import Turn
from training.marks import REFERENCE_REACH, Life, MarkError, read_lines

LABELS = Path(__file__).with_suffix("")
MAX_TURN_LENGTH = 1200  # longer user turns are left out of a life
ELISION = " … "

_OUTER_MARK = re.compile(r"«([^|«»]*)\| ?([^«»]*)»")
_INNER_MARK = re.compile(r"(\{\w+[:=]|\})")
_QUOTED_REFERENCE = re.compile(r'ref="(.+?)"(?=\s|$)')
_PACKED_REFERENCE = re.compile(r" ref=(\d+):(\d+):(\d+)")
_HEADER_OR_LENGTH = re.compile(r"«[^|]*\| |(\d+)")
_LAST_QUESTION = re.compile(r"[^.!?\n]+\?\s*\Z")


def read(data: Path) -> list[Life]:
    """Return the lives of every label file, with their texts from the data folder."""
    paths = sorted(LABELS.glob("*.txt"))
    return [life for path in paths for life in unpack(data, path.read_text(encoding="utf-8"))]


def unpack(data: Path, labels: str) -> list[Life]:
    """Return the lives of one label file."""
    return [_unpack_life(name, lines, _turns(data, name)) for name, lines in _sections(labels)]


def sheet(data: Path, name: str) -> Iterator[str]:
    """Yield a life's user turns, numbered, and the questions with which the assistant's turns end."""
    yield f"=== {name}"
    for _, chat in groupby(enumerate(_turns(data, name)), key=lambda each: each[1].session_id):
        yield "---"
        for number, turn in chat:
            if turn.role == "user":
                yield f"{number} {turn.text}".replace("\n", "\n  ")
            elif question := _LAST_QUESTION.search(turn.text):
                yield f"  A: {question[0].strip()}"


def pack(data: Path, answers: str) -> str:
    """Return the label file for an answer sheet. Raise MarkError if it breaks the rules of the marks."""
    lines = [line for name, marks in _sections(answers) for line in _pack_life(name, marks, _turns(data, name))]
    labels = "\n".join(lines) + "\n"
    unpack(data, labels)
    return labels


@cache
def _sessions(data: Path, dataset: str) -> dict[tuple[str, str], list[Turn]]:
    if dataset == "longmemeval":
        chats = longmemeval.load(data, "fit")
        return {(chat.id, session): turns for chat in chats for session, turns in chat.sessions().items()}
    if dataset == "memora":
        return {(persona.id, each.id): each.turns for persona in memora.load(data, "fit") for each in persona.sessions}
    raise MarkError(f"there is no data set {dataset}")


def _turns(data: Path, name: str) -> list[Turn]:
    """Return the turns of the life named `DATASET/OWNER/SESSION,SESSION`."""
    dataset, _, rest = name.partition("/")
    owner, _, listed = rest.partition("/")
    try:
        turns = [turn for session in listed.split(",") for turn in _sessions(data, dataset)[owner, session]]
    except KeyError:
        raise MarkError(f"{name} is not in the fit half") from None
    return [turn for turn in turns if turn.role != "user" or len(turn.text) <= MAX_TURN_LENGTH]


def _sections(text: str) -> Iterator[tuple[str, list[str]]]:
    for section in re.split(r"^=== ", text, flags=re.MULTILINE)[1:]:
        name, *lines = section.splitlines()
        yield name.strip(), [line for line in lines if line.strip()]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _unpack_life(name: str, lines: list[str], turns: list[Turn]) -> Life:
    # The parser sees filler of the right lengths, so no character of a public text can be taken for a mark.
    [life] = read_lines([(name, f"=== {name}"), *((f"{name} {line[:11]}", _with_filler(line)) for line in lines)])
    texts = {_digest(turn.text): turn.text for turn in turns}
    message_lines = [line for line in lines if not line.startswith("--- ")]
    for index, (message, line) in enumerate(zip(life.messages, message_lines, strict=True)):
        digest = line.split()[1]
        if digest not in texts or len(texts[digest]) != len(message.text):
            raise MarkError(f"{name} has no turn of {len(message.text)} characters with the digest {digest}")
        message.text = texts[digest]
        headers = [header for header, _ in _OUTER_MARK.findall(line) if header[0].isdigit()]
        for fact, header in zip(message.facts, headers, strict=True):
            found = _PACKED_REFERENCE.findall(header)
            fact.references = [(index - int(back), (int(start), int(end))) for back, start, end in found]
    return life


def _with_filler(line: str) -> str:
    if line.startswith("--- "):
        return line
    role, _, marked = _PACKED_REFERENCE.sub("", line).split(" ", 2)
    return f"{role} " + _HEADER_OR_LENGTH.sub(lambda found: "_" * int(found[1]) if found[1] else found[0], marked)


def _pack_life(name: str, lines: list[str], turns: list[Turn]) -> Iterator[str]:
    answers = {number: marks for number, _, marks in (line.partition(" ") for line in lines)}
    user_turns = {str(number) for number, turn in enumerate(turns) if turn.role == "user"}
    if len(answers) < len(lines) or answers.keys() - user_turns:
        raise MarkError(f"{name}: each line must start with the number of a different user turn")
    yield f"=== {name}"
    for _, chat in groupby(enumerate(turns), key=lambda each: each[1].session_id):
        texts: list[str] = []
        for number, turn in chat:
            if not texts and turn.occurred_at:
                yield f"--- {turn.occurred_at.date()}"
            texts.append(turn.text)
            try:
                packed = _pack_message(answers.get(str(number), ""), texts)
            except MarkError as error:
                raise MarkError(f"{name}, turn {number}: {error}") from None
            yield f"{turn.role[0].upper()}: {_digest(turn.text)} {packed}"


def _pack_message(marks: str, texts: list[str]) -> str:
    """Return the last of a chat's texts as marks and lengths."""
    if _OUTER_MARK.sub("", marks).strip():
        raise MarkError("there is text outside the marks")
    packed, position = "", 0
    for header, body in _OUTER_MARK.findall(marks):
        parts = _INNER_MARK.split(body) if header[:1].isdigit() else [body]
        pattern = "".join(f"({'.+?'.join(map(re.escape, run.split(ELISION)))})" for run in parts[::2])
        found = re.compile(pattern, re.DOTALL).search(texts[-1], position)
        if not found:
            raise MarkError(f"«{body}» is not in the turn, or is out of order")
        parts[::2] = [str(len(run) or "") for run in found.groups()]
        options = _pack_references(header, [*texts[:-1], texts[-1][: found.start()]])
        packed += f"{found.start() - position or ''}«{options}| {''.join(parts)}»"
        position = found.end()
    return f"{packed}{len(texts[-1]) - position}"


def _pack_references(header: str, texts: list[str]) -> str:
    def locate(quoted: re.Match[str]) -> str:
        for back, text in enumerate(texts[::-1][: REFERENCE_REACH + 1]):
            if (start := text.rfind(quoted[1])) >= 0:
                return f"ref={back}:{start}:{start + len(quoted[1])}"
        raise MarkError(f"{quoted[0]} is not in the {REFERENCE_REACH} messages before it in this chat")

    return _QUOTED_REFERENCE.sub(locate, header)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    commands = parser.add_subparsers(dest="command", required=True)
    printing = commands.add_parser("sheet", help="print numbered turns to label")
    printing.add_argument("lives", nargs="+", metavar="DATASET/OWNER/SESSION,SESSION")
    packing = commands.add_parser("pack", help="turn an answer sheet into a label file")
    packing.add_argument("answers", type=Path)
    packing.add_argument("labels", type=Path)
    arguments = parser.parse_args()
    try:
        if arguments.command == "sheet":
            print("\n".join(line for name in arguments.lives for line in sheet(arguments.data, name)))
        else:
            labels = pack(arguments.data, arguments.answers.read_text(encoding="utf-8"))
            arguments.labels.write_text(labels, encoding="utf-8")
    except MarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
