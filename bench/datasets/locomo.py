"""LoCoMo (Maharana et al. 2024): ten long chats of two people."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.datasets.common import Chat, Half, Question, Turn, read_json

REPORTED = {"conv-26", "conv-41", "conv-43", "conv-47", "conv-49"}
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}
# Some evidence ids are malformed ("D:11:26", "D30:05") or come several to a string.
EVIDENCE_ID = re.compile(r"D:?(\d+):0*(\d+)")


def load(data: Path, half: Half) -> list[Chat]:
    samples = read_json(data, "locomo10.json")
    return [_chat(sample) for sample in samples if (sample["sample_id"] in REPORTED) == (half == "report")]


def _chat(sample: dict[str, Any]) -> Chat:
    turns = _turns(sample["conversation"])
    questions = [_question(entry, turns) for entry in sample["qa"]]
    answerable = [question for question in questions if question.evidence and question.category != "adversarial"]
    adversarial = tuple(question for question in questions if question.category == "adversarial")
    return Chat(sample["sample_id"], turns, answerable, adversarial)


def _turns(conversation: dict[str, Any]) -> list[Turn]:
    return [
        Turn(turn["dia_id"], _text(turn), "user", session, _time(conversation[f"{session}_date_time"]), turn["speaker"])
        for session, turns in conversation.items()
        if isinstance(turns, list)
        for turn in turns
    ]


def _text(turn: dict[str, Any]) -> str:
    return f"{turn['text']} [image: {turn['blip_caption']}]" if "blip_caption" in turn else turn["text"]


def _time(text: str) -> datetime:
    return datetime.strptime(text, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)


def _question(entry: dict[str, Any], turns: list[Turn]) -> Question:
    named = {f"D{session}:{number}" for session, number in EVIDENCE_ID.findall(" ".join(entry["evidence"]))}
    evidence = [turn for turn in turns if turn.id in named]
    return Question(
        text=entry["question"],
        evidence=frozenset(turn.id for turn in evidence),
        category=CATEGORIES[entry["category"]],
        now=turns[-1].occurred_at,
        answer=str(entry["answer"]) if "answer" in entry else None,
        evidence_sessions=frozenset(turn.session_id for turn in evidence),
    )
