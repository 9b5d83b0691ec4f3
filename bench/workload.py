"""A client that writes, asks and erases at random, and remembers what the service acknowledged.

Every record holds a mark, a word that occurs nowhere else, by which it is known in replies, exports and files.
"""

import random
import re
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from bench.client import Client, RefusedError
from bench.facts import WORDS

MARK = re.compile(rb"qzx[a-z]{9}k", re.IGNORECASE)
FORMS = [
    "My friend {mark} lives in {city}.",
    "I work at {mark} as a {job}.",
    "I have a cat called {mark}.",
    "Did you see {mark} on {day}? It was all about {hobby}.",
    "The parcel for {mark} came back. " + "We talked about {food} and {hobby} for a long while. " * 3,
]
ROUTES = {"event": "/v1/events", "memory": "/v1/memories", "document": "/v1/documents"}


@dataclass(frozen=True, slots=True)
class Written:
    kind: str
    id: str
    mark: str
    session_id: str | None = None

    @property
    def path(self) -> str:
        return f"{ROUTES[self.kind]}/{self.id}"


def marks_in(data: bytes) -> set[str]:
    return {mark.decode().lower() for mark in MARK.findall(data)}


class Worker:
    """Each has an owner of its own. A request that gets no reply leaves its records in neither list."""

    def __init__(self, owner: str, seed: int) -> None:
        self.owner, self.chance = owner, random.Random(f"{owner}:{seed}")
        self.kept: list[Written] = []
        self.erased: list[Written] = []
        self.most_messages = 4
        self.writes = self.requests = 0
        self.faults: list[str] = []
        self.weights: dict[Callable[[Client], Any], float] = {
            self.say: 24, self.remember: 12, self.upload: 2, self.edit: 3, self.confirm: 5, self.ask: 20,
            self.ask_for_context: 8, self.browse: 4, self.consolidate: 1, self.erase_one: 12, self.erase_chat: 2,
            self.erase_owner: 0.5, self.scrub: 0.2,
        }  # fmt: skip

    def step(self, client: Client) -> None:
        action = self.chance.choices(list(self.weights), list(self.weights.values()))[0] if self.kept else self.say
        self.requests += 1
        try:
            action(client)
        except RefusedError as error:
            self.faults.append(str(error))

    def say(self, client: Client) -> None:
        marks = [self._mark() for _ in range(self.chance.randint(1, self.most_messages))]
        session_id = f"s{self.chance.randrange(12)}"
        messages = [{"role": "user", "content": self._text(mark)} for mark in marks]
        events = client.post("/v1/events", {"user_id": self.owner, "session_id": session_id, "messages": messages})
        self._keep(
            Written("event", event["id"], mark, session_id) for event, mark in zip(events["events"], marks, strict=True)
        )

    def remember(self, client: Client) -> None:
        mark, key = self._mark(), self.chance.choice([None, None, "address", "phone"])
        body = {"user_id": self.owner, "text": f"Order {mark} shipped.", "key": key, "metadata": {"note": mark}}
        self._keep([Written("memory", client.post("/v1/memories", body)["id"], mark)])

    def upload(self, client: Client) -> None:
        mark = self._mark()
        body = {"user_id": self.owner, "name": f"{mark}.md", "text": f"# {mark}\n\n" + f"{self._text(mark)}\n\n" * 3}
        self._keep([Written("document", client.post("/v1/documents", body)["id"], mark)])

    def edit(self, client: Client) -> None:
        if (record := self._any()).kind == "memory":
            client.call(
                "PATCH", record.path, {"text": f"Order {record.mark} shipped to {self.chance.choice(WORDS['city'])}."}
            )

    def confirm(self, client: Client) -> None:
        record = self._any()
        answer = client.post("/v1/queries", {"user_id": self.owner, "text": f"What about {record.mark}?"})
        if record.id in (result["id"] for result in answer["results"]):
            client.post("/v1/feedback", {"id": record.id, "signal": 1, "query_id": answer["id"]})

    def ask(self, client: Client) -> None:
        record = self._any()
        results = client.post("/v1/queries", {"user_id": self.owner, "text": record.mark})["results"]
        # A memory may have been superseded.
        if record.kind != "memory" and not any(record.mark in result["text"].lower() for result in results):
            self.faults.append(f"No query finds the acknowledged {record}")

    def ask_for_context(self, client: Client) -> None:
        client.post(
            "/v1/context", {"user_id": self.owner, "text": f"Who lives in {self.chance.choice(WORDS['city'])}?"}
        )

    def browse(self, client: Client) -> None:
        routes = ["/v1/memories", "/v1/events", "/v1/profile", "/v1/summaries", "/v1/entities", "/v1/export"]
        client.send("GET", self.chance.choice(routes), user_id=self.owner)

    def consolidate(self, client: Client) -> None:
        client.post("/v1/consolidations", {"user_id": self.owner})

    def erase_one(self, client: Client, **parameters: str) -> None:
        record = self._any()
        self._erase(client, [record], record.path, **parameters)

    def scrub(self, client: Client) -> None:
        self.erase_one(client, scrub="true")

    def erase_chat(self, client: Client) -> None:
        if session_id := self._any().session_id:
            chat = [record for record in self.kept if record.session_id == session_id]
            self._erase(client, chat, "/v1/events", user_id=self.owner, session_id=session_id)

    def erase_owner(self, client: Client) -> None:
        self._erase(client, self.kept, "/v1/owners", user_id=self.owner)

    def check(self, client: Client) -> None:
        """Note a fault for each acknowledged write that is gone, and each erased mark that is back."""
        exported = client.send("GET", "/v1/export", user_id=self.owner)
        present = marks_in(exported)
        lost = [record for record in self.kept if record.mark not in present or record.id.encode() not in exported]
        back = [record for record in self.erased if record.mark in present]
        self.faults += [f"Lost: {record}" for record in lost] + [f"Back: {record}" for record in back]

    def _erase(self, client: Client, going: list[Written], path: str, **parameters: str) -> None:
        ids = {record.id for record in going}
        self.kept = [record for record in self.kept if record.id not in ids]
        client.delete(path, **parameters)
        self.erased += going

    def _keep(self, written: Iterable[Written]) -> None:
        for record in written:
            self.kept.append(record)
            self.writes += 1

    def _any(self) -> Written:
        return self.chance.choice(self.kept)

    def _mark(self) -> str:
        return f"qzx{''.join(self.chance.choices(string.ascii_lowercase, k=9))}k"

    def _text(self, mark: str) -> str:
        words = {slot: self.chance.choice(choices) for slot, choices in WORDS.items()}
        return self.chance.choice(FORMS).format(mark=mark.title(), **words)


def totals(workers: Iterable[Worker]) -> dict[str, int]:
    counts = [(worker.requests, worker.writes, len(worker.erased), len(worker.faults)) for worker in workers]
    return dict(
        zip(["steps", "records acknowledged", "erased", "faults"], map(sum, zip(*counts, strict=True)), strict=True)
    )


def faults_of(workers: Iterable[Worker]) -> list[str]:
    return list(dict.fromkeys(fault for worker in workers for fault in worker.faults))
