"""The model-labelled cases in labelled/, and a store of its own for each."""

import csv
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from secrets import token_hex
from typing import Any

from bench.client import Client
from bench.datasets.common import Half

LABELLED = Path(__file__).with_name("labelled")
BACKGROUND = (LABELLED / "background.txt").read_text(encoding="utf-8").splitlines()
DAYS_APART = 20


def read_labelled(name: str) -> list[dict[str, str]]:
    with (LABELLED / f"{name}.tsv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval=""))


def load(name: str, half: Half) -> list[dict[str, str]]:
    return read_labelled(f"{name}_{'development' if half == 'fit' else 'held_out'}")


def parts(field: str) -> list[str]:
    return field.split(" | ")


def share(outcomes: Iterable[bool]) -> dict[str, Any]:
    outcomes = list(outcomes)
    return {"cases": len(outcomes), "%": 100 * sum(outcomes) / len(outcomes)}


class Store:
    """A new user with these memories, some weeks apart, after a dozen on other matters."""

    def __init__(self, client: Client, texts: Sequence[str]) -> None:
        self._client, self._user = client, token_hex(8)
        texts, now = [*BACKGROUND, *texts], datetime.now(UTC)
        times = [now - timedelta(days=DAYS_APART * age) for age in range(len(texts), 0, -1)]
        memories = [
            {"user_id": self._user, "text": text, "occurred_at": time.isoformat()}
            for text, time in zip(texts, times, strict=True)
        ]
        client.post("/v1/memories/batch", {"memories": memories})

    def ask(self, text: str) -> dict[str, Any]:
        return self._client.post("/v1/queries", {"user_id": self._user, "text": text, "touch": False})

    def first(self, text: str) -> str:
        return self.ask(text)["results"][0]["text"]

    def context(self, text: str) -> dict[str, Any]:
        return self._client.post("/v1/context", {"user_id": self._user, "text": text, "touch": False})
