"""Bytes and CPU for a turn and for a query, on SQLite and on PostgreSQL, whose own processes are counted in.

LoCoMo's chats are stored a turn a request, with capture on. Bytes are what the database grows by for each turn after
the first chat, with indexes and all that was derived, once it has been vacuumed. They leave out the write-ahead log.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
import psycopg

from bench.datasets import locomo
from bench.datasets.common import Chat
from bench.postgres import Postgres, scratch_postgres
from bench.report import data_parser, print_table
from bench.systems import ours


@dataclass(frozen=True)
class Deployment:
    system: ours.Recalld
    server: Postgres | None

    def size(self) -> int:
        memory = self.system.client.post("/v1/memories", {"user_id": "leaver", "text": "I collect stamps."})
        self.system.client.delete(f"/v1/memories/{memory['id']}", scrub="true")
        if self.server is None:
            return (self.system.service.data_dir / "recalld.db").stat().st_size
        with psycopg.connect(self.server.url) as conn:
            return conn.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]

    def count_records(self, owner: str) -> int:
        return sum(amount["count"] for amount in self.system.client.get("/v1/stats", user_id=owner)["kinds"].values())

    def database_cpu_seconds(self) -> float:
        if self.server is None:
            return 0
        parent = psutil.Process(self.server.pid)
        # The parent's figures include those of the processes that have ended.
        return sum(parent.cpu_times()[:4]) + sum(sum(child.cpu_times()[:2]) for child in parent.children())

    def cpu_ms_each(self, what: str, work: Callable[[], int]) -> dict[str, float]:
        service, database = self.system.cpu_seconds(), self.database_cpu_seconds()
        count = work()
        return {
            f"recalld's CPU ms {what}": 1000 * (self.system.cpu_seconds() - service) / count,
            f"PostgreSQL's CPU ms {what}": 1000 * (self.database_cpu_seconds() - database) / count,
        }

    def store(self, chats: list[Chat]) -> int:
        for chat in chats:
            for turn in chat.turns:
                self.system.store(chat.id, [turn])
            self.system.settle(chat.id)
        return sum(len(chat.turns) for chat in chats)

    def ask(self, chats: list[Chat]) -> int:
        return len([self.system.search(chat.id, question) for chat in chats for question in chat.questions])


@contextmanager
def deployed(database: str) -> Iterator[Deployment]:
    if database == "SQLite":
        with ours.start() as system:
            yield Deployment(system, None)
    else:
        with scratch_postgres() as server, ours.start(postgres=server.url) as system:
            yield Deployment(system, server)


def measure(database: str, first: Chat, chats: list[Chat]) -> dict[str, float]:
    with deployed(database) as deployment:
        deployment.store([first])
        before = deployment.size()
        figures = deployment.cpu_ms_each("a turn", lambda: deployment.store(chats))
        grown = deployment.size() - before
        figures |= deployment.cpu_ms_each("a query", lambda: deployment.ask(chats))
        records = sum(deployment.count_records(chat.id) for chat in chats)
    turns = sum(len(chat.turns) for chat in chats)
    sizes = {"KB a turn": grown / turns / 1e3, "KB a record": grown / records / 1e3}
    return {"records a turn": records / turns} | sizes | figures


def main() -> None:
    arguments = data_parser(__doc__).parse_args()
    first, *chats = locomo.load(arguments.data, arguments.half)
    figures = {database: measure(database, first, chats) for database in ("SQLite", "PostgreSQL")}
    rows = [{"": label} | {name: own[label] for name, own in figures.items()} for label in figures["SQLite"]]
    print_table(f"{sum(len(chat.turns) for chat in chats):,} turns", rows, digits=2)


if __name__ == "__main__":
    main()
