"""Marks are words that occur nowhere else, by which a record is known in replies, exports and files."""

import json
import random
import re
import string
from pathlib import Path

from bench.client import Client

MARK = re.compile(rb"qzx[a-z]{9}k", re.IGNORECASE)


def new_mark(chance: random.Random) -> str:
    return f"qzx{''.join(chance.choices(string.ascii_lowercase, k=9))}k"


def marks_in(data: bytes) -> set[str]:
    return {mark.decode().lower() for mark in MARK.findall(data)}


def marks_on_disk(folder: Path) -> set[str]:
    return {mark for path in folder.rglob("*") if path.is_file() for mark in marks_in(path.read_bytes())}


def marks_shown(client: Client, user_id: str, space_id: str, wanted: list[str]) -> dict[str, set[str]]:
    """Return the marks in each place where a user's words can be read. The searches ask for those `wanted`."""
    question = {"user_id": user_id, "space_ids": [space_id], "text": " ".join(wanted), "include_ended": True}
    replies = {
        "the export": client.send("GET", "/v1/export", user_id=user_id),
        "the space's export": client.send("GET", "/v1/export", space_id=space_id),
        "a query": json.dumps(client.post("/v1/queries", question)["results"]).encode(),
        "a context": client.send("POST", "/v1/context", json.dumps(question).encode()),
        "the profile": client.send("GET", "/v1/profile", user_id=user_id),
        "the graph": client.send("GET", "/v1/entities", user_id=user_id, limit=500),
    }
    return {place: marks_in(reply) for place, reply in replies.items()}
