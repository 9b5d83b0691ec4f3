"""A client that writes, asks and erases at random, and remembers what the service acknowledged.

Every record holds a mark, a word that occurs nowhere else, by which it is known in replies, exports and files.
"""

import json
import random
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from http import HTTPStatus
from typing import Any

from bench.client import Client, RefusedError
from bench.facts import WORDS
from bench.marks import marks_in, marks_shown, new_mark

FORMS = [
    "My friend {mark} lives in {city}.",
    "I work at {mark} as a {job}.",
    "I have a cat called {mark}.",
    "Did you see {mark} on {day}? It was all about {hobby}.",
    "The parcel for {mark} came back. " + "We talked about {food} and {hobby} for a long while. " * 3,
]
QUOTING = [("assistant", "Do you work at {mark}?"), ("user", "Yes.")]
REPEATING = [("user", "I live in {mark}."), ("assistant", "Since you live in {mark}, take a coat.")]
ROUTES = {"event": "/v1/events", "memory": "/v1/memories", "document": "/v1/documents"}
MOST_AT_ONCE = 8  # Of the erased records that one step sends again or searches for.

Action = Callable[[Client], Any]


@dataclass(frozen=True, slots=True)
class Written:
    kind: str
    """A key of `ROUTES`, or "exchange" for a chat of its own that states one fact. That has its first event's id."""
    id: str
    mark: str
    session_id: str | None = None
    external_id: str | None = None
    in_space: bool = False
    edited_marks: tuple[str, ...] = ()
    """The marks of its earlier versions, which must go when it is erased."""
    send_again: Action | None = field(default=None, compare=False, repr=False)
    """Repeats the request that wrote it, which must not bring it back once it is erased."""

    @property
    def path(self) -> str:
        return f"{ROUTES[self.kind]}/{self.id}"


class RetryingClient(Client):
    """Sends every request with one Idempotency-Key."""

    def __init__(self, like: Client, idempotency_key: str) -> None:
        super().__init__(like.port, like.key)
        self._headers["Idempotency-Key"] = idempotency_key


class Worker:
    """Each has an owner of its own. A request that gets no reply leaves its records in neither list."""

    def __init__(self, owner: str, seed: int) -> None:
        self.owner, self.chance = owner, random.Random(f"{owner}:{seed}")
        self.kept: list[Written] = []
        self.erased: list[Written] = []
        self.resendable: list[Written] = []
        self.space = f"{owner}-team"
        self.most_messages = 4
        self.writes = self.requests = 0
        self.faults: list[str] = []
        self.weights: dict[Action, float] = {
            self.say: 24, self.remember: 12, self.upload: 2, self.edit: 3, self.confirm: 5, self.ask: 20,
            self.ask_for_context: 8, self.browse: 4, self.consolidate: 1, self.erase_one: 12, self.erase_chat: 2,
            self.erase_owner: 0.5, self.scrub: 0.2, self.correct: 4, self.be_corrected_in_space: 1, self.quote: 2,
            self.hear_repeated: 2, self.teach: 2, self.remember_with_retry: 1, self.import_foreign: 1, self.resend: 4,
            self.look_for_erased: 1,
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
        self._keep(self._say(client, f"s{self.chance.randrange(12)}", {self._name(): mark for mark in marks}))

    def quote(self, client: Client) -> None:
        """Answer "Yes." to a question, so that the captured memory has the words of another turn."""
        self._exchange(client, QUOTING)

    def hear_repeated(self, client: Client) -> None:
        """State a fact that the reply repeats."""
        self._exchange(client, REPEATING)

    def teach(self, client: Client) -> None:
        """Ask in a chat and vote on another record, whose lesson then holds the question."""
        mark, session_id = self._mark(), f"s{self.chance.randrange(12)}"
        question = f"Which order shipped to {mark.title()}?"
        (event,) = self._post_chat(session_id, [{"role": "user", "content": question}], client)
        self._keep([Written("event", event["id"], mark, session_id)])
        query = {"user_id": self.owner, "text": question, "exclude_ids": [event["id"]], "min_relevance": 0}
        answer = client.post("/v1/queries", query)
        for result in answer["results"][:1]:
            client.post("/v1/feedback", {"id": result["id"], "signal": 1, "query_id": answer["id"]})

    def remember(self, client: Client) -> None:
        mark = self._mark()
        body = self._order(mark) | {"user_id": self.owner, "key": self.chance.choice([None, None, "address", "phone"])}
        self._keep([Written("memory", client.post("/v1/memories", body)["id"], mark)])

    def remember_with_retry(self, client: Client) -> None:
        mark = self._mark()
        send = partial(post_once, self._name(), self._order(mark) | {"user_id": self.owner})
        first, second = send(client), send(client)
        if first is None or first != second:
            self.faults.append(f"A request and its retry gave {first} and {second} for {mark}")
        else:
            self._keep([Written("memory", first, mark, send_again=send)])

    def import_foreign(self, client: Client) -> None:
        """Import a file that has no export's header, and so is no deliberate way back."""
        mark, kind = self._mark(), self.chance.choice(["memory", "event"])
        fields = self._order(mark) if kind == "memory" else {"role": "user", "text": self._text(mark), "capture": True}
        line = {"kind": kind, "user_id": self.owner, "id": self._name(), **fields}
        send = partial(import_line, line)
        send(client)
        self._keep([Written(kind, line["id"], mark, send_again=send)])

    def upload(self, client: Client) -> None:
        mark = self._mark()
        body = {"user_id": self.owner, "name": f"{mark}.md", "text": f"# {mark}\n\n" + f"{self._text(mark)}\n\n" * 3}
        self._keep([Written("document", client.post("/v1/documents", body)["id"], mark)])

    def edit(self, client: Client) -> None:
        """Give a memory or a message a new text, with a new mark."""
        if not (old := self._any(lambda each: each.external_id or (each.kind == "memory" and not each.in_space))):
            return
        mark = self._mark()
        self.kept.remove(old)
        if old.session_id and old.external_id:
            (new,) = self._say(client, old.session_id, {old.external_id: mark})
        else:
            client.call("PATCH", old.path, {"text": f"Order {mark} shipped to {self.chance.choice(WORDS['city'])}."})
            new = replace(old, mark=mark)
        self._keep([replace(new, edited_marks=(*old.edited_marks, old.mark))])

    def correct(self, client: Client) -> None:
        """Correct a memory and, half of the time, the correction. Each inherits words from the one before."""
        if wrong := self._any(lambda each: each.kind == "memory" and not each.in_space):
            for _ in range(self.chance.randint(1, 2)):
                mark = self._mark()
                wrong = Written("memory", post_correction(client, wrong.id, f"No, order {mark}."), mark)
                self._keep([wrong])

    def be_corrected_in_space(self, client: Client) -> None:
        """Post in a space, where two other members correct it in turn. Their corrections outlive its author."""
        mark = self._mark()
        body = {"space_id": self.space, "author": self.owner, "metadata": {"note": mark}}
        memory_id = client.post("/v1/memories", body | {"text": f"My visit to {mark.title()} is on Monday."})["id"]
        self._keep([Written("memory", memory_id, mark, in_space=True)])
        for member in ("second", "third"):
            memory_id = post_correction(client, memory_id, f"No, ticket {self._name()}.", f"{self.owner}-{member}")

    def confirm(self, client: Client) -> None:
        if not (record := self._any(lambda each: each.kind != "exchange")):
            return
        answer = client.post("/v1/queries", {"user_id": self.owner, "text": f"What about {record.mark}?"})
        if record.id in (result["id"] for result in answer["results"]):
            client.post("/v1/feedback", {"id": record.id, "signal": 1, "query_id": answer["id"]})

    def ask(self, client: Client) -> None:
        record = self.chance.choice(self.kept)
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
        record = self.chance.choice(self.kept)
        if record.kind == "exchange":
            self._erase_fact(client, record, **parameters)
        else:
            self._erase(client, [record], record.path, **parameters)

    def scrub(self, client: Client) -> None:
        self.erase_one(client, scrub="true")

    def erase_chat(self, client: Client) -> None:
        if session_id := self.chance.choice(self.kept).session_id:
            chat = [record for record in self.kept if record.session_id == session_id]
            self._erase(client, chat, "/v1/events", user_id=self.owner, session_id=session_id)

    def erase_owner(self, client: Client) -> None:
        # An erased owner may be filled anew, so only the retries of requests are still refused.
        self.resendable = []
        self._erase(client, self.kept, "/v1/owners", user_id=self.owner)
        self.resendable = [record for record in self.resendable if is_retry(record.send_again)]

    def resend(self, client: Client) -> None:
        """Send the latest erased records again: their messages, their requests and their files."""
        going, self.resendable = self.resendable[-MOST_AT_ONCE:], self.resendable[:-MOST_AT_ONCE]
        for send in filter(None, (record.send_again for record in going)):
            send(client)

    def look_for_erased(self, client: Client) -> None:
        """Note a fault for each erased mark that can still be read, and where."""
        if latest := [record.mark for record in self.erased[-MOST_AT_ONCE:]]:
            for place, marks in marks_shown(client, self.owner, self.space, latest).items():
                self.faults += [f"Back in {place}: {record}" for record in self.erased if record.mark in marks]

    def check(self, client: Client) -> None:
        """Note a fault for each acknowledged write that is gone, and each erased mark that is back."""
        exported = client.send("GET", "/v1/export", user_id=self.owner)
        present = marks_in(exported)
        lost = [record for record in self.kept if record.mark not in present or record.id.encode() not in exported]
        self.faults += [f"Lost: {record}" for record in lost]
        self.look_for_erased(client)

    def _say(self, client: Client, session_id: str, marks: dict[str, str]) -> list[Written]:
        """Send a message for each external id, with its mark."""
        messages = [{"role": "user", "content": self._text(mark), "external_id": name} for name, mark in marks.items()]
        events = self._post_chat(session_id, messages, client)
        resends = [partial(self._post_chat, session_id, [message]) for message in messages]
        return [
            Written("event", event["id"], marks[name], session_id, name, send_again=send)
            for event, name, send in zip(events, marks, resends, strict=True)
        ]

    def _exchange(self, client: Client, turns: list[tuple[str, str]]) -> None:
        mark, session_id = self._mark(), self._name()
        messages = [
            {"role": role, "content": text.format(mark=mark.title()), "external_id": role} for role, text in turns
        ]
        send = partial(self._post_chat, session_id, messages)
        self._keep([Written("exchange", send(client)[0]["id"], mark, session_id, send_again=send)])

    def _post_chat(self, session_id: str, messages: list[dict[str, str]], client: Client) -> Any:
        body = {"user_id": self.owner, "session_id": session_id, "messages": messages}
        return client.post("/v1/events", body)["events"]

    def _erase_fact(self, client: Client, exchange: Written, **parameters: str) -> None:
        """Erase the memory that was captured from an exchange or, while there is none, its chat."""
        chat = {"user_id": self.owner, "session_id": exchange.session_id or ""}
        if captured := client.get("/v1/memories", status="all", **chat)["items"]:
            self._erase(client, [exchange], f"/v1/memories/{captured[0]['id']}", **parameters)
        else:
            self._erase(client, [exchange], "/v1/events", **chat, **parameters)

    def _erase(self, client: Client, going: list[Written], path: str, **parameters: str) -> None:
        ids = {record.id for record in going}
        self.kept = [record for record in self.kept if record.id not in ids]
        client.delete(path, **parameters)
        self.erased += [replace(record, mark=mark) for record in going for mark in (*record.edited_marks, record.mark)]
        self.resendable += [record for record in going if record.send_again]

    def _keep(self, written: Iterable[Written]) -> None:
        for record in written:
            self.kept.append(record)
            self.writes += 1

    def _any(self, fits: Callable[[Written], object]) -> Written | None:
        fitting = list(filter(fits, self.kept))
        return self.chance.choice(fitting) if fitting else None

    def _mark(self) -> str:
        return new_mark(self.chance)

    def _name(self) -> str:
        """Return a new id that is no mark, as ids may outlive an erasure."""
        return f"{self.chance.getrandbits(64):016x}"

    def _order(self, mark: str) -> dict[str, Any]:
        return {"text": f"Order {mark} shipped.", "metadata": {"note": mark}}

    def _text(self, mark: str) -> str:
        words = {slot: self.chance.choice(choices) for slot, choices in WORDS.items()}
        return self.chance.choice(FORMS).format(mark=mark.title(), **words)


def post_correction(client: Client, wrong_id: str, text: str, author: str | None = None) -> str:
    """Correct a record, and return the id of the memory that holds the correction."""
    reply = client.post("/v1/feedback", {"id": wrong_id, "correction": text, "author": author})
    return str(reply["correction"]["id"])


def post_once(idempotency_key: str, memory: dict[str, Any], client: Client) -> str | None:
    """Post a memory under this key and return its id, or None if the service refuses it as erased."""
    with closing(RetryingClient(client, idempotency_key)) as retrying:
        try:
            return str(retrying.post("/v1/memories", memory)["id"])
        except RefusedError as error:
            if error.status != HTTPStatus.CONFLICT:
                raise
            return None


def is_retry(send: Action | None) -> bool:
    return isinstance(send, partial) and send.func is post_once


def import_line(line: dict[str, Any], client: Client) -> None:
    client.send("POST", "/v1/import", json.dumps(line).encode())


def totals(workers: Iterable[Worker]) -> dict[str, int]:
    counts = [(worker.requests, worker.writes, len(worker.erased), len(worker.faults)) for worker in workers]
    return dict(
        zip(["steps", "records acknowledged", "erased", "faults"], map(sum, zip(*counts, strict=True)), strict=True)
    )


def faults_of(workers: Iterable[Worker]) -> list[str]:
    return list(dict.fromkeys(fault for worker in workers for fault in worker.faults))
