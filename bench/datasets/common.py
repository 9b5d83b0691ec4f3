"""The types that the loaders return, and how they read and split."""

import hashlib
import json
import lzma
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Literal

Half = Literal["fit", "report"]
"""Fit and tune on `fit`. Published figures come from `report`."""


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    text: str
    role: str
    session_id: str
    occurred_at: datetime | None = None
    name: str | None = None
    states_fact: bool | None = None
    """Whether the set marks this turn as worth keeping; None where it has no such marks."""
    fact: str | None = None
    """The fact in the labeller's words."""

    def message(self) -> dict[str, Any]:
        """The turn as `POST /v1/events` takes it, without its labels."""
        when = self.occurred_at and self.occurred_at.isoformat()
        fields = {"role": self.role, "content": self.text, "name": self.name, "occurred_at": when}
        return {key: value for key, value in fields.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    title: str


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    evidence: frozenset[str]
    """The ids of the turns or documents that answer it."""
    category: str = ""
    now: datetime | None = None
    answer: str | None = None
    evidence_sessions: frozenset[str] = frozenset()
    outdated: frozenset[str] = frozenset()
    """The part of the evidence that the rest of it updates."""

    def recall(self, found: Iterable[str]) -> float:
        """The share of the evidence among these ids, in percent."""
        return 100 * len(self.evidence.intersection(found)) / len(self.evidence)


@dataclass(frozen=True, slots=True)
class Chat:
    """All that one owner said, in time order."""

    id: str
    turns: list[Turn]
    questions: list[Question]
    """Only those with evidence."""
    unanswerable: tuple[Question, ...] = ()

    def sessions(self) -> dict[str, list[Turn]]:
        sessions: dict[str, list[Turn]] = {}
        for turn in self.turns:
            sessions.setdefault(turn.session_id, []).append(turn)
        return sessions


@dataclass(frozen=True, slots=True)
class Collection:
    """Every document of a set, with the questions of one half."""

    id: str
    documents: list[Document]
    questions: list[Question]


def half_of(name: str) -> Half:
    """Split by a hash of the name, so that a part of a set divides as the whole does."""
    return "report" if hashlib.sha256(name.encode()).digest()[0] % 2 else "fit"


def open_text(data: Path, pattern: str) -> IO[str]:
    """Open the file that matches the pattern, plain or packed with xz."""
    paths = sorted(data.glob(pattern)) + sorted(data.glob(f"{pattern}.xz"))
    if not paths:
        raise SystemExit(f"No {pattern} in {data}. docs/evaluating.md says where to get it.")
    opener = lzma.open if paths[0].suffix == ".xz" else open
    return opener(paths[0], "rt", encoding="utf-8")


def read_json(data: Path, pattern: str) -> Any:
    with open_text(data, pattern) as file:
        return json.load(file)


def read_json_lines(data: Path, pattern: str) -> list[Any]:
    with open_text(data, pattern) as file:
        return [json.loads(line) for line in file]
