"""`kill -9` the service at random moments under writes, jobs, erasures and scrubs.

After each start, no acknowledged write may be lost and no erased record back. `recalld doctor` must end up clean.
"""

import argparse
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import trange

from bench.postgres import add_postgres_option, database_settings
from bench.report import exit_with_faults, print_table
from bench.service import Service, environment, serve
from bench.workload import Worker, faults_of, totals

CLIENTS = 4
BUSY_SCHEDULER = {"upkeep_seconds": "0.5", "scrub_seconds": "0.5"}


def run(data_dir: Path, kills: int, seed: int = 0, **settings: str) -> list[Worker]:
    workers, chance = [Worker(f"owner-{number}", seed) for number in range(CLIENTS)], random.Random(seed)
    for kill in trange(kills + 1, desc="Killing", disable=None):
        with serve(data_dir, **BUSY_SCHEDULER, **settings) as service:
            for worker in workers:
                worker.check(service.client)
            if kill < kills:
                kill_under_load(service, workers, chance.uniform(0, 1.2))
    return workers


def kill_under_load(service: Service, workers: list[Worker], seconds: float) -> None:
    with ThreadPoolExecutor(len(workers)) as pool:
        working = [pool.submit(work_until_cut_off, service, worker) for worker in workers]
        time.sleep(seconds)
        service.kill()
    for future in working:
        future.result()
    workers[0].faults += service.logged_errors()


def work_until_cut_off(service: Service, worker: Worker) -> None:
    with closing(service.connect()) as client, suppress(ConnectionError, HTTPException):
        while True:
            worker.step(client)


def doctor_faults(data_dir: Path, **settings: str) -> list[str]:
    command = [sys.executable, "-m", "recalld", "doctor"]
    result = subprocess.run(command, env=environment(data_dir, **settings), capture_output=True, text=True)
    return [f"recalld doctor: {result.stdout}{result.stderr}"] if result.returncode else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    add_postgres_option(parser)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, database_settings(arguments.postgres) as settings:
        workers = run(Path(folder), arguments.kills, arguments.seed, **settings)
        doctor = doctor_faults(Path(folder), **settings)
    print_table("kill -9", [{"kills": arguments.kills} | totals(workers) | {"doctor": "faults" if doctor else "clean"}])
    exit_with_faults(faults_of(workers) + doctor)


if __name__ == "__main__":
    main()
