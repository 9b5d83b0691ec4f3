"""Compare the service with a simple model of memories, over random sequences of operations.

Beside the modelled owners, a `Worker` writes marked words in every way that copies them. No erasure may leave one.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from math import isclose
from pathlib import Path
from secrets import token_hex

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from bench.client import Client
from bench.marks import marks_on_disk
from bench.postgres import add_postgres_option, database_settings
from bench.report import print_table
from bench.restoring import restoring
from bench.service import serve
from bench.workload import Worker

OWNERS = [("user_id", "a"), ("user_id", "A"), ("space_id", "a")]
START = datetime.now(UTC).replace(microsecond=0) - timedelta(days=30)
PICK = st.integers(0, 99)
MARKED_WRITES = st.sampled_from([
    Worker.say, Worker.remember, Worker.edit, Worker.correct, Worker.be_corrected_in_space, Worker.quote,
    Worker.hear_repeated, Worker.teach, Worker.remember_with_retry, Worker.import_foreign,
])  # fmt: skip
ERASURES = st.sampled_from([Worker.erase_one, Worker.erase_chat, Worker.erase_owner])
RESTORE_EVERY = 50  # Of the chances to, as a backup and a restore take seconds.

Operation = Callable[[Worker, Client], None]


@dataclass
class Modelled:
    id: str
    owner: tuple[str, str]
    text: str
    key: str | None
    at: datetime
    weight: float = 0.5
    expired: bool = False


class Memories(RuleBasedStateMachine):
    """Each run has a tenant of its own, and moves to another with each export and import."""

    def __init__(self, admin: Client, steps: Iterator[int], restores: Iterator[Path | None]) -> None:
        super().__init__()
        self.admin, self.steps, self.restores = admin, steps, restores
        self.client = self.new_tenant()
        self.model: list[Modelled] = []
        self.numbers = count(1000)
        self.worker = Worker("marked", 0)

    def new_tenant(self) -> Client:
        return Client(self.admin.port, self.admin.post("/v1/keys", {"tenant": token_hex(8)})["key"])

    def teardown(self) -> None:
        self.leave_tenant()

    def leave_tenant(self) -> None:
        # The next tenant has the same marks, and this one's copies would keep them in the files.
        self.client.delete("/v1/owners", user_id=self.worker.owner)
        self.client.close()

    def status(self, memory: Modelled) -> str:
        slot = [other for other in self.model if memory.key and (other.owner, other.key) == (memory.owner, memory.key)]
        if any(other.at > memory.at for other in slot):
            return "superseded"
        return "expired" if memory.expired else "active"

    def active(self) -> list[Modelled]:
        return [memory for memory in self.model if self.status(memory) == "active"]

    def new_text(self) -> str:
        return f"Parcel {next(self.numbers)} arrived."

    @rule(owner=st.sampled_from(OWNERS), key=st.sampled_from(["address", "phone", None]), hour=st.integers(0, 99))
    def write(self, owner: tuple[str, str], key: str | None, hour: int) -> None:
        """A key replaces by the time of the fact, whatever the order of arrival."""
        text, at = self.new_text(), START + timedelta(hours=hour, seconds=next(self.numbers))
        stored = self.client.post("/v1/memories", dict([owner], text=text, key=key, occurred_at=at.isoformat()))
        self.model.append(Modelled(stored["id"], owner, text, key, at))

    @precondition(active)
    @rule(pick=PICK)
    def repeat(self, pick: int) -> None:
        memory = chosen(self.active(), pick)
        body = dict([memory.owner], text=memory.text, key=memory.key, occurred_at=memory.at.isoformat())
        assert self.client.post("/v1/memories", body)["id"] == memory.id
        memory.weight += 0.05 * (1 - memory.weight)

    @precondition(active)
    @rule(pick=PICK)
    def edit(self, pick: int) -> None:
        memory = chosen(self.active(), pick)
        memory.text = self.new_text()
        self.client.call("PATCH", f"/v1/memories/{memory.id}", {"text": memory.text})

    @precondition(active)
    @rule(pick=PICK, signal=st.sampled_from([0, 0.5, 1]))
    def give_feedback(self, pick: int, signal: float) -> None:
        memory = chosen(self.active(), pick)
        self.client.post("/v1/feedback", {"id": memory.id, "signal": signal})
        memory.weight += 0.05 * (signal - memory.weight)

    @precondition(active)
    @rule(pick=PICK)
    def expire(self, pick: int) -> None:
        memory = chosen(self.active(), pick)
        just_now = datetime.now(UTC) - timedelta(seconds=1)
        self.client.call("PATCH", f"/v1/memories/{memory.id}", {"expires_at": just_now.isoformat()})
        memory.expired = True

    @precondition(lambda self: self.model)
    @rule(pick=PICK)
    def erase(self, pick: int) -> None:
        memory = chosen(self.model, pick)
        assert self.client.delete(f"/v1/memories/{memory.id}")["memories"] == 1
        self.model.remove(memory)

    @precondition(lambda self: len(self.model) > 3)
    @rule(owner=st.sampled_from(OWNERS))
    def erase_owner(self, owner: tuple[str, str]) -> None:
        self.client.delete("/v1/owners", **dict([owner]))
        self.model = [memory for memory in self.model if memory.owner != owner]

    @precondition(lambda self: self.model)
    @rule(imports=st.integers(1, 2))
    def export_and_import(self, imports: int) -> None:
        exported = self.client.send("GET", "/v1/export", all="true")
        self.leave_tenant()
        self.client = self.new_tenant()
        self.worker.resendable.clear()  # The new tenant has erased nothing.
        for _ in range(imports):
            self.client.send("POST", "/v1/import", exported, from_tenant=json.loads(exported.splitlines()[0])["tenant"])

    @rule(writes=st.lists(MARKED_WRITES, min_size=1, max_size=4))
    def write_marked(self, writes: list[Operation]) -> None:
        for write in writes:
            write(self.worker, self.client)

    @rule(write=MARKED_WRITES, erase=ERASURES, resend=st.booleans())
    def erase_marked(self, write: Operation, erase: Operation, resend: bool) -> None:
        self.worker.remember(self.client)
        write(self.worker, self.client)
        erase(self.worker, self.client)
        if resend:
            self.worker.resend(self.client)
        self.check_marks()

    @rule(erase=ERASURES)
    def restore_after_erasing(self, erase: Operation) -> None:
        """A restore leaves the model as it is, and after a scrub no erased mark is in the files."""
        if not (self.worker.kept and (data_dir := next(self.restores))):
            return
        with restoring(data_dir, [self.worker]):
            erase(self.worker, self.client)
        self.worker.resend(self.client)
        self.check_marks()
        self.worker.remember(self.client)
        self.worker.scrub(self.client)
        assert marks_on_disk(data_dir).isdisjoint(record.mark for record in self.worker.erased)

    def check_marks(self) -> None:
        self.worker.check(self.client)
        assert not self.worker.faults, self.worker.faults

    @invariant()
    def agrees(self) -> None:
        next(self.steps)
        for owner in OWNERS:
            self.check_listing(owner)
            self.check_query(owner)

    def check_listing(self, owner: tuple[str, str]) -> None:
        items = self.client.get("/v1/memories", status="all", limit=500, **dict([owner]))["items"]
        expected = {memory.id: memory for memory in self.model if memory.owner == owner}
        listed = sorted((item["id"], item["text"], item["status"]) for item in items)
        assert listed == sorted((memory.id, memory.text, self.status(memory)) for memory in expected.values()), listed
        assert all(isclose(item["weight"], expected[item["id"]].weight, abs_tol=1e-3) for item in items), items

    def check_query(self, owner: tuple[str, str]) -> None:
        named = {"user_id": owner[1]} if owner[0] == "user_id" else {"space_ids": [owner[1]]}
        results = self.client.post("/v1/queries", named | {"text": "Which parcel arrived?", "limit": 200})["results"]
        found = sorted((result["id"], result["text"]) for result in results)
        assert found == sorted((memory.id, memory.text) for memory in self.active() if memory.owner == owner), found


def chosen(memories: list[Modelled], pick: int) -> Modelled:
    return memories[pick % len(memories)]


def run(admin: Client, sequences: int, length: int, data_dir: Path | None = None) -> int:
    """Return how many states were compared. A disagreement raises, with the shortest sequence that leads to it.

    Given the `data_dir` of a SQLite store, it also backs up and restores.
    """
    steps, restores = count(), cycle([data_dir, *[None] * (RESTORE_EVERY - 1)])
    limits = {"max_examples": sequences, "stateful_step_count": length}
    chosen_settings = settings(**limits, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: Memories(admin, steps, restores), settings=chosen_settings)
    return next(steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", type=int, default=100)
    parser.add_argument("--length", type=int, default=50)
    add_postgres_option(parser)
    arguments = parser.parse_args()
    with database_settings(arguments.postgres) as database, serve(**database) as service:
        data_dir = None if database else service.data_dir
        states = run(service.client, arguments.sequences, arguments.length, data_dir)
    print_table("State machine", [{"sequences": arguments.sequences, "states that agreed": states}])


if __name__ == "__main__":
    main()
