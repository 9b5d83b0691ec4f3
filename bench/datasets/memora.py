"""Memora, weekly (geniesinc/Memora): synthetic sessions that add, update or delete a fact, or hold none."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from bench.datasets.common import Half, Turn, read_json_lines

REPORTED = {"business_executive", "creative_designer", "management_consultant", "sales_manager", "startup_founder"}
ROLES = {"user_agent": "user", "ai_agent": "assistant"}


@dataclass(frozen=True, slots=True)
class Session:
    id: str
    type: str
    """activity, preference, goal or no_memory"""
    operation: str | None
    """add, update or delete"""
    details: dict[str, Any]
    turns: list[Turn]


@dataclass(frozen=True, slots=True)
class Persona:
    id: str
    sessions: list[Session]
    questions: dict[str, list[dict[str, Any]]]
    """By task, as published: their evidence has a different shape for each kind of question."""


def load(data: Path, half: Half) -> list[Persona]:
    sessions = sorted(read_json_lines(data, "memora_weekly_sessions.jsonl"), key=lambda entry: entry["session_id"])
    return [
        Persona(name, [_session(session) for session in sessions if session["persona"] == name], entry["questions"])
        for entry in read_json_lines(data, "memora_weekly_questions.jsonl")
        if ((name := entry["persona"]) in REPORTED) == (half == "report")
    ]


def _session(entry: dict[str, Any]) -> Session:
    session_id = str(entry["session_id"])
    # The set gives only the day. A minute for each session keeps their order within it.
    start = datetime.fromisoformat(entry["date"]).replace(tzinfo=UTC) + timedelta(minutes=entry["session_id"])
    turns = [_turn(turn, session_id, start + timedelta(seconds=n)) for n, turn in enumerate(entry["conversation"])]
    return Session(session_id, entry["session_type"], entry["operation"], entry["operation_details"], turns)


def _turn(entry: dict[str, Any], session_id: str, time: datetime) -> Turn:
    turn_id, role = f"{session_id}:{entry['turn']}", ROLES[entry["speaker"]]
    return Turn(turn_id, entry["message"], role, session_id, time, states_fact=entry["share_memory"])
