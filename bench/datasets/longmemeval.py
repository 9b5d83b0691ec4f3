"""LongMemEval-S (Wu et al. 2025): one question for each history of about 500 user and assistant turns."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.datasets.common import Chat, Half, Question, Turn, half_of, read_json


def load(data: Path, half: Half) -> list[Chat]:
    return [_chat(sample) for sample in read_json(data, "longmemeval_s*.json") if _half(sample) == half]


def _half(sample: dict[str, Any]) -> Half:
    # A question and its unanswerable twin are about the same sessions, so they stay together.
    return half_of(sample["question_id"].removeprefix("gpt4_").removesuffix("_abs"))


def _chat(sample: dict[str, Any]) -> Chat:
    turns, evidence, evidence_sessions = [], set(), set()
    sessions = zip(sample["haystack_dates"], sample["haystack_session_ids"], sample["haystack_sessions"], strict=True)
    for number, (date, original_id, messages) in enumerate(sorted(sessions, key=lambda session: _time(session[0]))):
        session_id = f"s{number}"  # The original ids give the evidence away.
        if original_id in sample["answer_session_ids"]:
            evidence_sessions.add(session_id)
        for position, message in enumerate(messages):
            if message["content"].strip():
                turns.append(
                    Turn(f"{session_id}:{position}", message["content"], message["role"], session_id, _time(date))
                )
                if message.get("has_answer"):
                    evidence.add(turns[-1].id)
    question = _question(sample, evidence, evidence_sessions)
    if sample["question_id"].endswith("_abs"):
        return Chat(sample["question_id"], turns, [], (question,))
    return Chat(sample["question_id"], turns, [question] if evidence else [])


def _question(sample: dict[str, Any], evidence: set[str], evidence_sessions: set[str]) -> Question:
    return Question(
        text=sample["question"],
        evidence=frozenset(evidence),
        category=sample["question_type"],
        now=_time(sample["question_date"]),
        answer=str(sample["answer"]),
        evidence_sessions=frozenset(evidence_sessions),
    )


def _time(text: str) -> datetime:
    return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)
