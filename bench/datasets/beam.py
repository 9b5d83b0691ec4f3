"""BEAM (Tavakoli et al. 2025): one long chat with an assistant, and 20 questions on ten abilities."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from bench.datasets.common import Chat, Half, Question, Turn, half_of, read_json_lines

_GENERATOR_MARK = re.compile(r"\s*->->.*$")
_LONGEST_TURN = 50_000


def load(data: Path, half: Half) -> list[Chat]:
    return [_chat(sample) for sample in read_json_lines(data, "beam_*.jsonl") if half_of(str(sample["id"])) == half]


def _chat(sample: dict[str, Any]) -> Chat:
    turns = list(_turns(sample["chat"]))
    questions = [
        Question(
            entry["question"],
            _ids(sources := entry.get("source_chat_ids")),
            ability,
            turns[-1].occurred_at + timedelta(days=1),
            outdated=_ids(sources.get("original_info")) if isinstance(sources, dict) else frozenset(),
        )
        for ability, entries in sample["probing_questions"].items()
        for entry in entries
    ]
    unanswerable = tuple(each for each in questions if each.category == "abstention")
    return Chat(f"beam-{sample['id']}", turns, [each for each in questions if each.evidence], unanswerable)


def _turns(batches: list[dict[str, Any]]) -> Iterator[Turn]:
    """Only a batch's first message has a date."""
    time = datetime(2024, 1, 1, tzinfo=UTC)
    for batch in batches:
        for message in (each for exchange in batch["turns"] for each in exchange):
            if anchor := message.get("time_anchor"):
                time = max(time, datetime.strptime(anchor, "%B-%d-%Y").replace(hour=9, tzinfo=UTC))
            time += timedelta(minutes=1)
            if text := _GENERATOR_MARK.sub("", message["content"][:_LONGEST_TURN]).strip():
                yield Turn(str(message["id"]), text, message["role"], str(batch["batch_number"]), time)


def _ids(sources: Any) -> frozenset[str]:
    """They come as a list, as lists in a list, or as lists under names."""
    if isinstance(sources, dict | list):
        return frozenset().union(*map(_ids, sources.values() if isinstance(sources, dict) else sources))
    return frozenset() if sources is None else frozenset({str(sources)})
