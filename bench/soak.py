"""Many clients do mixed work while the scheduler runs: no error, no duplicate, and flat memory.

Each client has an owner of its own, and all of them also post the same facts and messages to one space. Memory is the
server's own, without the pages of the database that it has mapped.
"""

import argparse
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from bench.client import Client
from bench.postgres import add_postgres_option, database_settings
from bench.report import exit_with_faults, print_table
from bench.service import Service, serve
from bench.systems.base import family
from bench.workload import Worker, faults_of, totals

SPACE = "shared"
SAMPLES = 10
BUSY_SCHEDULER = {"upkeep_seconds": "20", "scrub_seconds": "30"}


class Rival(Worker):
    def __init__(self, owner: str, seed: int) -> None:
        super().__init__(owner, seed)
        self.weights[self.race] = 10

    def race(self, client: Client) -> None:
        """What the clock picks is sent by several clients at about the same moment."""
        number = int(time.time()) % 200
        client.post("/v1/memories", {"space_id": SPACE, "text": f"Invoice {number} was paid."})
        message = {"role": "user", "content": f"Is ticket {number} closed?", "external_id": str(number)}
        client.post("/v1/events", {"space_id": SPACE, "session_id": "all", "messages": [message]})


def run(service: Service, clients: int, seconds: float, pause: float) -> tuple[list[Worker], list[float]]:
    """The workers with their faults, and the server's megabytes at even intervals."""
    workers, deadline, megabytes = [Rival(f"owner-{n}", 0) for n in range(clients)], time.monotonic() + seconds, []
    with ThreadPoolExecutor(clients) as pool:
        working = [pool.submit(work_until, service, worker, deadline, pause) for worker in workers]
        for _ in range(SAMPLES):
            time.sleep(seconds / SAMPLES)
            megabytes.append(own_megabytes(service))
    for future in working:
        future.result()
    return workers, megabytes


def work_until(service: Service, worker: Worker, deadline: float, pause: float) -> None:
    with closing(service.connect()) as client:
        while time.monotonic() < deadline:
            worker.step(client)
            time.sleep(worker.chance.uniform(0, 2 * pause))
        worker.check(client)


def own_megabytes(service: Service) -> float:
    usage = [process.memory_info() for process in family(service.process.pid)]
    return sum(memory.rss - getattr(memory, "shared", 0) for memory in usage) / 1e6


def duplicates(client: Client) -> list[str]:
    memories = client.get("/v1/memories", space_id=SPACE, status="all", limit=500)["items"]
    events = client.get("/v1/events", space_id=SPACE, limit=500)["items"]
    counts = Counter(record["text"] for record in memories + events)
    return [f"Stored {count} times: {text}" for text, count in counts.items() if count > 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--pause", type=float, default=0.0, help="a client's mean pause between steps, in seconds")
    add_postgres_option(parser)
    arguments = parser.parse_args()
    with (
        database_settings(arguments.postgres) as settings,
        serve(workers=arguments.workers, **BUSY_SCHEDULER, **settings) as service,
    ):
        workers, megabytes = run(service, arguments.clients, arguments.seconds, arguments.pause)
        twice, logged = duplicates(service.client), service.logged_errors()
    memory = {"MB at each tenth": ", ".join(f"{sample:.0f}" for sample in megabytes)}
    title = f"{arguments.clients} clients for {arguments.seconds:.0f} s, {arguments.workers} workers"
    print_table(title, [totals(workers) | {"duplicates": len(twice), "errors logged": len(logged)} | memory])
    exit_with_faults(faults_of(workers) + twice + logged)


if __name__ == "__main__":
    main()
