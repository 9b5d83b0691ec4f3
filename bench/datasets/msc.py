"""Multi-Session Chat (Xu et al. 2022): crowdworkers' chats, with the fact that each turn states.

Measure only: fit nothing on it. The `fit` half is there for reading errors.
"""

from pathlib import Path
from typing import Any

from bench.datasets.common import Chat, Half, Turn, half_of, read_json_lines


def load(data: Path, half: Half) -> list[Chat]:
    entries = read_json_lines(data, "msc_personasummary_session2_valid.jsonl")
    return [_chat(entry) for entry in entries if half_of(entry["initial_data_id"]) == half]


def _chat(entry: dict[str, Any]) -> Chat:
    return Chat(entry["initial_data_id"], [_turn(n, turn) for n, turn in enumerate(entry["dialog"])], [])


def _turn(position: int, entry: dict[str, Any]) -> Turn:
    fact = entry.get("persona_text", "").strip() or None
    return Turn(str(position), entry["text"], "user", "2", name=entry["id"], states_fact=fact is not None, fact=fact)
